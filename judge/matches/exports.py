"""A match in one of its game's `exports`, such as PGN."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict

from games import load_game
from judge.matches.replays import Occasion, Replay, watch


def export_text(replay: Replay, suffix: str) -> str:
    """A replay as a file's text. Of the reports that this copy has, the game is given the notes."""
    viewing = watch(replay)
    notes = []
    before = [0] * len(replay.scores)
    for answered in viewing.answered:
        notes.append(
            {
                seat: report.notes[answered[seat]]
                for seat, report in replay.reports.items()
                if seat in range(len(answered)) and answered[seat] > before[seat]
                if answered[seat] in report.notes
            }
        )
        before = answered
    shown = {
        "names": replay.names or [f"Seat {seat + 1}" for seat in range(len(replay.scores))],
        "settings": replay.match.settings,
        "frames": viewing.frames,
        "scores": replay.scores,
    }
    return export_shown(replay.match.game, suffix, shown, replay.occasion or Occasion(), notes)


def export_texts(replays: Sequence[Replay], suffix: str) -> str:
    return "".join(export_text(each, suffix) for each in replays)


def export_shown(
    game: str,
    suffix: str,
    shown: Mapping[str, Any],
    occasion: Occasion,
    notes: Sequence[Mapping[int, str]] = (),
) -> str:
    """Like `export_text`, from what a viewer is given."""
    return load_game(game).exports[suffix](export_input(shown, occasion, notes))


def export_input(
    shown: Mapping[str, Any], occasion: Occasion, notes: Sequence[Mapping[int, str]] = ()
) -> Any:
    given = {key: shown[key] for key in ("names", "settings", "frames", "scores")}
    given |= {**asdict(occasion), "notes": notes or [{} for _ in shown["frames"]]}
    return msgspec.json.decode(
        msgspec.json.encode(given)
    )  # so that it sees the very values that a viewer does
