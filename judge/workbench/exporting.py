"""The file of `--export`: every match of a run, in a format of its game or as its decisions."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from judge.errors import InputError
from judge.formats import Fixture, Format
from judge.matches.books import SETTING
from judge.matches.bots.admitting import Bot
from judge.matches.exports import export_text
from judge.matches.replays import Occasion, unpack
from judge.matches.values import Result
from judge.workbench.decisions import json_lines
from judge.workbench.lineup import Lineup, allow_referee

AddMatch: TypeAlias = Callable[[Fixture, Result], None]
_DECISIONS = "jsonl"


def occasion_at_home(game_title: str, kind: str, day: date | None = None) -> Occasion:
    """`kind` is a word such as "league"."""
    return Occasion(f"{game_title} {kind.lower()}", "judge", (day or date.today()).isoformat())


def occasions_in(game_title: str, format: Format) -> Callable[[Fixture], Occasion]:
    def occasion_of(fixture: Fixture) -> Occasion:
        label = fixture.label
        occasion = occasion_at_home(game_title, format.title)
        return replace(occasion, round=format.round_of(label), stage=format.occasion_of(label))

    return occasion_of


def export_suffix(lineup: Lineup, path: Path, is_one_match: bool = False) -> str:
    """The format that a file's name asks for. Refuses a file that is an input of the run."""
    game = lineup.game
    offered = list(game.exports) if is_one_match else [*game.joinable_exports, _DECISIONS]
    suffix = path.suffix[1:].lower()
    if not offered:
        raise InputError(f"{game.title} has no format in which to export a match.")
    if suffix not in offered:
        endings = " or ".join(f".{each}" for each in offered)
        raise InputError(f"The file to export to must end in {endings}, and {path} does not.")
    if lineup.book and path.resolve() == Path(lineup.changes[SETTING]).expanduser().resolve():
        raise InputError(f"That would overwrite the book {path}. Export to another file.")
    return suffix


@contextmanager
def exporting(
    lineup: Lineup, path: Path | None, bots: Sequence[Bot], occasion_of: Callable[[Fixture], Occasion]
) -> Iterator[AddMatch]:
    """Gives a function that adds a match at once, so an interrupted run leaves a whole file."""
    if not path:
        yield lambda fixture, result: None
        return
    suffix = export_suffix(lineup, path)
    names = _distinct_names(bots)
    with _writing(path):
        file = path.open("ab", buffering=0)  # what is there stays until a match has been played
    count = 0

    def add(fixture: Fixture, result: Result) -> None:
        nonlocal count
        seated = [names[player] for player in fixture.players]
        replay = unpack(result.replay).copy_for(seated, dict(enumerate(result.seats)), occasion_of(fixture))
        count += 1
        if suffix in lineup.game.joinable_exports:
            data = export_text(replay, suffix).encode()
        else:
            allow_referee(lineup.game, lineup.setup)
            data = json_lines(replay, str(count))
        with _writing(path):
            if count == 1:
                file.truncate(0)
            file.write(data)

    with file:
        yield add


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _distinct_names(bots: Sequence[Bot]) -> list[str]:
    """A name for each bot that no other has, since rating tools tell players apart only by name."""
    titles = Counter(bot.title for bot in bots)
    seen: Counter[str] = Counter()
    names = []
    for bot in bots:
        name = bot.title if titles[bot.title] == 1 else bot.as_typed
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names
