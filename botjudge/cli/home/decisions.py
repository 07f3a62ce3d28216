"""judge decisions"""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import IO, NamedTuple

import click

from botjudge.cli.addresses import client_at, is_address, is_contest_address, replay_from
from botjudge.cli.options import (
    allow_games,
    data_option,
    game_option,
    libraries_option,
    no_sandbox_option,
    playing_setup,
)
from botjudge.cli.output import printable, replacing
from botjudge.connection import ServerRefusal, Unreachable
from judge.errors import InputError
from judge.home_ladder.keeping import HomeLadder, ladder_called
from judge.home_ladder.tables import LadderTables
from judge.matches import replays
from judge.matches.replays import Replay
from judge.text.validation import unknown
from judge.workbench.decisions import json_lines
from judge.workbench.lineup import allow_referee


class _FoundMatch(NamedTuple):
    """A match that is read only when its turn comes."""

    name: str
    read: Callable[[], Replay]


@click.command()
@click.argument("sources", nargs=-1, metavar="[REPLAY_OR_FOLDER_OR_URL]...")
@click.option(
    "--ladder", "ladders", multiple=True, metavar="NAME", help="A ladder at home, by its game or its name."
)
@click.option("--bot", "bots", multiple=True, metavar="NAME", help="Only this bot's decisions.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: stdout]")
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: each line is JSON.")
@game_option
@data_option
@libraries_option
@no_sandbox_option
def decisions(
    sources: tuple[str, ...],
    ladders: tuple[str, ...],
    bots: tuple[str, ...],
    out: Path | None,
    game_paths: tuple[str, ...],
    data: Path,
    libraries: str | None,
    no_sandbox: bool,
) -> None:
    """Write what bots were asked and what they answered, as a line of JSON for each decision.

    A folder gives all its .replay files, and a contest's address all the matches that you may see. A match
    that cannot be used is left out, and named on stderr.

    \b
    Example:
      judge decisions match.replay --out decisions.jsonl
    """
    if not sources and not ladders:
        raise InputError("Name a replay, a folder of replays, a contest's address, or a --ladder.")
    _check_files(sources, out)
    allow_games(game_paths, no_sandbox, libraries)
    at_home = [ladder_called(data, name) for name in ladders]
    for ladder in at_home:
        if ladder.game.digest:
            allow_referee(ladder.game, playing_setup(no_sandbox, libraries))
    with _output(out) as file:
        _write(_matches(sources, at_home), bots, file)


def _check_files(sources: Sequence[str], out: Path | None) -> None:
    for source in sources:
        if not is_address(source) and not os.path.exists(source):  # noqa: PTH110, which takes any name
            raise InputError(printable(f"There is no file or folder {source:.300}."))
    if out and (out.suffix == ".replay" or any(out.resolve() == Path(each).resolve() for each in sources)):
        raise InputError("--out would overwrite a replay. Give it a name such as decisions.jsonl.")


def _output(out: Path | None) -> AbstractContextManager[IO[bytes]]:
    if not out:
        return nullcontext(sys.stdout.buffer)
    return out.open("wb") if out.exists() and not out.is_file() else replacing(out)


def _matches(sources: Sequence[str], ladders: Sequence[HomeLadder]) -> Iterator[_FoundMatch]:
    for source in sources:
        if is_contest_address(source):
            yield from _matches_of_contest(source)
        elif not is_address(source) and Path(source).is_dir():
            for path in sorted(Path(source).rglob("*.replay")):
                yield _FoundMatch(str(path), partial(replay_from, str(path)))
        else:
            yield _FoundMatch(source, partial(replay_from, source))
    for ladder in ladders:
        tables = LadderTables(ladder)
        for match in tables.matches:
            yield _FoundMatch(str(match.key), partial(tables.replay_of, match))


def _matches_of_contest(address: str) -> Iterator[_FoundMatch]:
    """The server decides what this person may see, since it sends nothing else."""
    with client_at(address) as client:

        def read(key: str) -> Replay:
            return replays.unpack(client.packed_replay(key))

        for match in client.matches():
            yield _FoundMatch(match["key"], partial(read, match["key"]))


def _write(matches: Iterator[_FoundMatch], bots: Sequence[str], file: IO[bytes]) -> None:
    left_out: dict[str, list[str]] = defaultdict(list)  # the matches, by the reason
    seen_bots: set[str] = set()
    written = 0
    for match in matches:
        name = printable(match.name)
        try:
            replay = match.read()
            seen_bots.update(replay.names)
            lines = json_lines(replay, name, bots)
        except InputError as error:
            if _stops_all(error):
                raise
            left_out[str(error)].append(name)
            continue
        file.write(lines)
        written += lines.count(b"\n")
    notes = [_note_on(names, reason) for reason, names in left_out.items()]
    if notes and not written:
        raise InputError("\n".join(notes))
    if not seen_bots and not written:
        raise InputError("No match was found there. In a folder, a replay's name must end in .replay.")
    if missing := [bot for bot in bots if bot not in seen_bots]:
        raise InputError(printable(str(unknown("bot", missing[0], sorted(seen_bots)))))
    file.flush()
    for note in notes:
        click.echo(note, err=True)
    click.echo(f"Decisions written: {written:,}.", err=True)


def _stops_all(error: InputError) -> bool:
    """Whether an error is about the server or the login, and not about one match."""
    if isinstance(error, ServerRefusal):
        return error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS)
    return isinstance(error, Unreachable)


def _note_on(names: Sequence[str], reason: str) -> str:
    if len(names) == 1:
        return printable(f"{names[0]} is left out. {reason}")
    return printable(f"{len(names):,} matches are left out, such as {names[0]}. {reason}")
