"""What the replay player is given, on the site or in a file of its own."""

import html
import threading
from contextlib import suppress
from typing import Any

import msgspec

from games import Game, UnknownGame, load_game
from games.registry import working_games
from judge.errors import InputError, TooMany
from judge.matches import isolation, replays
from judge.matches.asked import argument_names, questions_to
from judge.matches.frames import Viewpoint
from judge.matches.replays import Replay
from web.replay.viewer_frame import offline_player, script_json, static_text


def player_data(replay: Replay, viewpoint: Viewpoint = "all") -> dict[str, Any]:
    view = replays.watch(replay, viewpoint)
    seats = range(len(replay.match.programs))
    return {
        "game": replay.match.game,
        "is_folder": bool(replay.match.referee),
        "names": replay.names or [f"Seat {seat + 1}" for seat in seats],
        "settings": replay.match.settings,
        "scores": replay.scores,
        "ranks": replay.ranks,
        "frames": view.frames,
        "answered": view.answered if replay.reports else [],
        "arguments": _argument_names(replay),
        "reports": {
            seat: {
                "notes": report.notes,
                "times_ms": report.times_ms,
                "faults": report.faults,
                "numbered_by": report.numbered_by,
                "printed": dict(report.log_parts),
                "asked": _asked(replay, seat) if view.sees(seat) else [],
            }
            for seat, report in replay.reports.items()
        },
    }


def _argument_names(replay: Replay) -> list[str]:
    if replay.match.referee:
        return next((each.argument_names for each in replay.reports.values()), [])
    return argument_names(replay.match.played_game())


def _asked(replay: Replay, seat: int) -> list[Any]:
    report = replay.reports[seat]
    if replay.match.referee or not replay.is_whole:
        return report.asked
    return questions_to(seat, replays.Replayer(replay, live=True).questions(), report.moves)


def _load(game: str) -> None:
    load_game(game)


def prepare_for(game: Game[Any]) -> None:
    """Starts the game's helper, while the match whose replay it will be asked for is still being played."""

    def start() -> None:
        with suppress(InputError, UnknownGame):
            isolation.call(game.name, _load, game.name)

    threading.Thread(target=start, daemon=True).start()


def _player_json(replay: Replay, viewpoint: Viewpoint) -> bytes:
    return msgspec.json.encode(player_data(replay, viewpoint))


def player_json(replay: Replay, viewpoint: Viewpoint) -> bytes:
    """The player's data or, under `unplayable`, why there is none."""
    if not (reason := replays.why_unplayable(replay.match)):
        try:
            return isolation.call(replay.match.game, _player_json, replay, viewpoint)
        except TooMany:
            raise
        except InputError as error:
            reason = f"The replay cannot be shown. {error}"
    return msgspec.json.encode({"unplayable": reason, "frames": []})


def read_any_replay(packed: bytes) -> dict[str, Any]:
    """The player's data for one of our replays, or for one from a game's original engine."""
    try:
        return player_data(replays.unpack(packed))
    except InputError as error:
        try:
            document = msgspec.json.decode(replays.gunzip(packed))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise error from None
        for game in working_games():
            if game.foreign_replay and (data := game.foreign_replay(document)):
                return {"game": game.name, **data}
        raise


def page_of(replay: Replay, game: Game[Any]) -> str:
    return standalone_page(player_data(replay), game)


def standalone_page(data: dict[str, Any], game: Game[Any]) -> str:
    title = html.escape(f"{game.title}: {' v '.join(data['names'])}")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{static_text("core/base.css", "replay/player.css")}</style>
<main class="page">
<h1>{title}</h1>
<div data-player>
<script type="application/json">{script_json(data)}</script>
</div>
</main>
<script type="module">{offline_player(game)}</script>
</html>
"""
