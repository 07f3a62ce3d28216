"""From a figure to a game: the matches in which a bot did worst, and a folder of them."""

import html
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import click

from botjudge.cli.output import log_text, printable, write_file
from judge.errors import InputError
from judge.formats import Fixture, Score
from judge.matches.bots.admitting import Bot
from judge.matches.replays import unpack
from judge.matches.values import Match, Result
from judge.text.words import number
from judge.workbench.exporting import occasion_at_home
from judge.workbench.lineup import Lineup

WATCHED = 3  # bots whose losses are reported
NAMED = 3  # matches that are printed for each of those bots
KEPT = 50  # matches in a folder, for all of those bots together
_LINKS = {"html": "Watch", "txt": "Log", "replay": "File"}
_MARK = '<meta name="generator" content="judge">'


def watched_players(lineup: Lineup) -> list[int]:
    """The first few players that are not house bots, since they are most likely one's own."""
    return [player for player, bot in enumerate(lineup.bots) if not bot.is_house_bot][:WATCHED] or [0]


@contextmanager
def loss_report(lineup: Lineup, folder: Path | None, players: Sequence[int]) -> Iterator["LossReport"]:
    """A report whose replays wait in a temporary file, since the worst are known only at the end."""
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            index = folder / "index.html"
            if any(folder.iterdir()) and not (index.exists() and _MARK.encode() in index.read_bytes()):
                raise InputError(f"{folder} has other files in it. Name a new folder for the losses.")
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    with tempfile.TemporaryFile(dir=folder) if folder else tempfile.SpooledTemporaryFile() as spool:
        yield LossReport(lineup, folder, spool, players)


class LossReport:
    def __init__(self, lineup: Lineup, folder: Path | None, spool: IO[bytes], players: Sequence[int]) -> None:
        self._lineup = lineup
        self._folder = folder
        self._spool = spool
        self._players = set(players)
        self._scores: dict[Fixture, Score] = {}
        self._places: dict[Fixture, tuple[int, int]] = {}  # each replay's start and length in the spool

    def note(self, fixture: Fixture, result: Result) -> None:
        if not self._players.isdisjoint(fixture.players):
            self._scores[fixture] = Score(result.scores, result.ranks)
            if self._folder and result.replay:  # one from an interrupted run has none
                packed = unpack(result.replay).copy_for((), dict(enumerate(result.seats))).pack()
                self._places[fixture] = self._spool.tell(), self._spool.write(packed)

    def __contains__(self, fixture: Fixture) -> bool:
        return fixture in self._scores

    def finish(
        self,
        worst: Mapping[int, Sequence[Fixture]],
        bots: Sequence[Bot],
        match_of: Callable[[Fixture], Match],
    ) -> list[dict[str, Any]]:
        """Fills the folder, and returns the few worst of each bot."""

        def described(player: int, fixture: Fixture) -> dict[str, Any]:
            match = match_of(fixture)
            seated = [bots[each] for each in fixture.players]
            return {
                "bot": bots[player].title,
                "seed": match.seed,
                "seat": fixture.players.index(player) + 1,
                "bots": [bot.title for bot in seated],
                "scores": list(map(number, self._scores[fixture].scores)),
                "command": self._lineup.command_for(match, seated),
            }

        if self._folder:
            kept = {
                each: described(player, each)
                for player, own in worst.items()
                for each in own[: KEPT // len(worst)]
            }
            self._write(self._folder, kept)
        return [described(player, each) for player, own in worst.items() for each in own[:NAMED]]

    def _write(self, folder: Path, losses: Mapping[Fixture, dict[str, Any]]) -> None:
        from web.replay.player import page_of  # here, since the site takes long to import

        for old in folder.glob("loss-[0-9][0-9].*"):
            old.unlink()
        rows = []
        for place, (fixture, loss) in enumerate(losses.items(), 1):
            name = f"loss-{place:02}"
            links = "Played before the interruption"
            if fixture in self._places:
                start, length = self._places[fixture]
                self._spool.seek(start)
                replay = unpack(self._spool.read(length))
                replay = replay.copy_for(
                    loss["bots"], replay.reports, occasion_at_home(self._lineup.game.title, "match")
                )
                write_file(folder / f"{name}.replay", replay.pack())
                write_file(folder / f"{name}.html", page_of(replay, self._lineup.game).encode())
                write_file(
                    folder / f"{name}.txt", log_text(replay, loss["seat"] - 1).encode("utf-8-sig", "replace")
                )
                links = " ".join(f'<a href="{name}.{suffix}">{title}</a>' for suffix, title in _LINKS.items())
            cells = (html.escape(text) for text in (loss["bot"], _result_of(loss), loss["command"]))
            rows.append("<tr><td>{}<td>{}<td>{links}<td><code>{}</code>".format(*cells, links=links))
        index = _INDEX.format(mark=_MARK, rows="\n".join(rows) or "<tr><td>There were none.")
        write_file(folder / "index.html", index.encode(errors="replace"))


def _result_of(loss: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {score:,}" for name, score in zip(loss["bots"], loss["scores"], strict=True))


def print_losses(losses: Sequence[Mapping[str, Any]], fillers: Sequence[Bot], folder: Path | None) -> None:
    if fillers:
        click.echo(printable(f"The house bot {fillers[0].name} had the empty seats."))
    for bot, own in groupby(losses, key=lambda loss: loss["bot"]):
        click.echo(printable(f"\nWhere {bot} did worst:"))
        for loss in own:
            click.echo(printable(f"  Seed {loss['seed']}: {_result_of(loss)}\n    {loss['command']}"))
    if folder:
        click.echo(printable(f"\nThe losses are in {folder / 'index.html'}."))


_INDEX = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{mark}
<title>Losses</title>
<style>
:root {{ color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; }}
table {{ border-collapse: collapse; }}
th, td {{ padding: 0.4rem 0.8rem; border-bottom: 1px solid #8886; text-align: start; }}
code {{ font-size: 0.85em; user-select: all; }}
</style>
<h1>Losses, the worst first</h1>
<table>
<tr><th>Bot<th>Result<th>Replay<th>To play it again
{rows}
</table>
</html>
"""
