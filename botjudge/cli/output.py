"""Tables go to stdout and progress to stderr. Bots' text is never taken for markup or escape codes."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import indent
from typing import IO

import click

from judge.errors import InputError
from judge.formats import Fixture
from judge.matches.replays import Replay
from judge.matches.values import BotFault, Result, SeatReport
from judge.matches.verdicts import VERDICTS, advice_on

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_csv(text: str, is_for_spreadsheets: bool = False) -> None:
    """A file for spreadsheets is UTF-8 with a byte-order mark, without which Excel garbles names."""
    lines = printable(text.replace("\r\n", "\n"))
    click.echo(
        lines.encode("utf-8-sig") if is_for_spreadsheets and not sys.stdout.isatty() else lines, nl=False
    )


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[str] = ("Bot",)
) -> None:
    """Prints a table. Columns are aligned right, except for those whose headings are in `left`."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(
            Text(printable(heading)), justify="left" if heading in left else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def refuse_to_replace(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise InputError(f"{path} is there already. Name another file, or replace it with --force.")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` in one step, and only if it is finished."""
    unfinished = path.with_name(f".{path.name[:200]}.{os.getpid()}")
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


@contextmanager
def progress_bar(title: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Yields the function that counts one step."""
    from rich import progress
    from rich.console import Console

    columns = (
        title,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as bar:
        task = bar.add_task(title, total=total, completed=done)
        yield lambda: bar.advance(task)
        bar.update(task, total=bar.tasks[0].completed)  # the total was only an upper bound


def explain_fault(name: str, fault: BotFault, numbered_by: str = "move") -> str:
    verdict = VERDICTS[fault.verdict]
    detail = indent(f"{fault.detail}\n{advice_on(fault.verdict, fault.move, fault.detail)}", "  ")
    return printable(f"{name}, {numbered_by} {fault.move}: {verdict.title} ({fault.verdict})\n{detail}")


def log_text(replay: Replay, seat: int) -> str:
    """A seat's faults, and then its log by move."""
    report = replay.reports.get(seat, SeatReport())
    faults = (explain_fault(replay.names[seat], each, report.numbered_by) + "\n" for each in report.faults)
    parts = (f"[{report.numbered_by} {move}] {text}" if move else text for move, text in report.log_parts)
    return "".join([*faults, *parts]) or "The log is empty.\n"


class FaultTally:
    """Says on stderr which of the named bots had faults, since a table of results would hide that."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._firsts: dict[int, BotFault] = {}
        self._matches: Counter[int] = Counter()

    def note(self, fixture: Fixture, result: Result) -> None:
        for player, seat in zip(fixture.players, result.seats, strict=True):
            if seat.faults and player < len(self._names):
                self._firsts.setdefault(player, seat.faults[0])
                self._matches[player] += 1

    def tell(self) -> None:
        for player, fault in sorted(self._firsts.items()):
            summary = f"{self._names[player]} had faults in {self._matches[player]} of its matches"
            click.echo(printable(f"{summary}, such as {fault.verdict}: {fault.detail}"), err=True)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made: {error.strerror}.") from error
