"""judge monopoly"""

import json
import math
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from botjudge.cli.options import data_option, jobs_option, json_option, read_changes, set_option
from botjudge.cli.output import print_json, print_table, printable, progress_bar, write_file
from games.monopoly.board import CENTS, LANDS, SEATS
from games.monopoly.summary import FAIR, Spreads, summarize
from judge.errors import InputError
from judge.labs.monopoly import runs
from judge.labs.monopoly.config import ConfigFile, with_changes
from judge.labs.monopoly.report import sections
from judge.labs.monopoly.runs import Request
from judge.text.validation import read_text

_OUTPUT = click.Path(dir_okay=False, path_type=Path)
_LIMIT = click.FloatRange(0.0001, 3)

games_option = click.option(
    "--games", type=click.IntRange(1, runs.MAX_GAMES), default=100_000, show_default=True
)


@dataclass(frozen=True)
class _Run:
    path: Path
    config: str  # with the changes of --set
    seed: int
    jobs: int | None
    data: Path
    html: Path | None
    as_json: bool

    def check_output(self, path: Path | None) -> None:
        if path and path.exists() and path.samefile(self.path):
            raise InputError(f"{path} is the input, which is never overwritten. Name another file.")
        if path and not path.absolute().parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no such folder.")

    def report(self, request: Request, result: Any) -> None:
        from judge.store import Database, jobs

        found = sections(request, result)
        if self.html:
            from judge.labs.monopoly.charts import to_html

            write_file(self.html, to_html(found).encode())
        if self.as_json:
            print_json({"seed": request.seed, **result})
        else:
            for section in found:
                click.echo(printable("\n".join(["", section.title.upper(), *section.remarks])))
                if section.rows:
                    print_table(section.headings, section.rows, left=section.headings[:1])
        try:
            db = Database(self.data)
            with db.transaction():  # so that no server sees it unfinished
                jobs.finish(db, jobs.start(db, runs.FUNCTION, msgspec.to_builtins(request)), result)
        except InputError as error:
            click.echo(f"The run was not stored. {error}", err=True)


def _reads_config(command: Callable[..., None]) -> Callable[..., None]:
    @click.argument("config", type=click.Path(dir_okay=False, path_type=Path))
    @click.option(
        "--seed", type=click.IntRange(-(2**63), 2**63 - 1), help="The same seed gives the same result."
    )
    @set_option
    @click.option("--html", type=_OUTPUT, help="Also write a report with charts to this file.")
    @jobs_option
    @data_option
    @json_option
    @wraps(command)
    def with_run(config: Path, seed: int | None, changes: tuple[str, ...], **options: Any) -> None:
        text = read_text(config)
        try:
            file = ConfigFile(text)
        except InputError as error:
            raise InputError(f"{config}: {error}") from error
        text = file.text_with(with_changes(file.board, read_changes(changes)))
        shared = (options.pop(name) for name in ("jobs", "data", "html", "as_json"))
        run = _Run(config, text, secrets.randbelow(10**6) if seed is None else seed, *shared)
        run.check_output(run.html)
        command(run, **options)

    return with_run


@click.group()
def monopoly() -> None:
    """Simulate and balance Monopoly boards.

    CONFIG is a config.ini as the original simulator has it. Every run is stored in the data folder.
    """


@monopoly.command()
@games_option
@click.option("--every-game", is_flag=True, help="Store each game too, in the table monopoly_games.")
@_reads_config
def simulate(run: _Run, games: int, every_game: bool) -> None:
    """Play many games, and report on seats and lands.

    \b
    Example:
      judge monopoly simulate config.ini --games 100000 --set turn_order=rotating --html report.html
    """
    from games.monopoly import simulator
    from judge.store import Database, jobs

    request = Request(kind="simulate", config=run.config, seed=run.seed, games=games)
    totals = simulator.Totals.zero()
    if every_game:
        db = Database(run.data)
        with db.transaction():  # as failed until it ends, so that no server takes it up
            job = jobs.start(db, runs.FUNCTION, msgspec.to_builtins(request))
            jobs.fail(db, job, "It has not finished on the command line.")
    with progress_bar(
        f"Chunks of {simulator.CHUNK:,} games", math.ceil(games / simulator.CHUNK)
    ) as count_one:
        for _, chunk, rows in simulator.play_chunks([request.board], games, run.seed, run.jobs, every_game):
            if every_game:
                jobs.add_monopoly_games(db, job, _game_rows(rows.tolist(), int(totals.wins.sum()) + 1))
            simulator.add(totals, chunk)
            count_one()
    run.report(request, msgspec.to_builtins(summarize(request.board, totals)))


def _game_rows(rows: list[list[float]], first: int) -> Iterator[tuple[object, ...]]:
    """Rows for the table monopoly_games. Seats and squares count from 1, as in the config."""
    from games.monopoly.simulator import AT, CASH, EARNED, LEVEL, OWNER, PLAYING, ROUNDS, SPENT, WINNER

    for number, row in enumerate(rows, first):
        players = [
            {
                "money": row[CASH + at] / CENTS,
                "location": int(row[AT + at]) + 1,
                "status": 1 - int(row[PLAYING + at]),
            }
            for at in range(SEATS)
        ]
        lands = [
            {
                "owner": int(row[OWNER + at]) + 1 or None,
                "level": int(row[LEVEL + at]),
                "upgradespent": row[SPENT + at] / CENTS,
                "earn": row[EARNED + at] / CENTS,
            }
            for at in range(LANDS)
        ]
        yield (
            number,
            int(row[ROUNDS]),
            int(row[WINNER]) + 1 if row[WINNER] < SEATS else None,
            json.dumps(players),
            json.dumps(lands),
        )


@monopoly.command()
@_reads_config
@click.argument("parameter")
@click.option("--values", help="Such as 20,30,70 or 0.1:0.5:0.1. [default: some around the present one]")
@games_option
def sweep(run: _Run, parameter: str, values: str | None, games: int) -> None:
    """Show the effect of one parameter.

    It is toll, upgrade, money1 to money4, start1 to start4, price1 to price15, all of money or prices, or one
    of min_step, max_step, turn_order, buy_chance, upgrade_chance, sell_order and max_rounds.

    \b
    Example:
      judge monopoly sweep config.ini price1 --values 20:70:10 --html sweep.html
    """
    tried = runs.read_values(values) if values else runs.usual_values(ConfigFile(run.config).board, parameter)
    request = Request(
        kind="sweep", config=run.config, seed=run.seed, games=games, parameter=parameter, values=tried
    )
    run.report(request, runs.run(request, run.jobs))


@monopoly.command()
@click.option(
    "--out", type=_OUTPUT, required=True, help="Where to write the new board, in the input's layout."
)
@click.option(
    "--lock",
    multiple=True,
    metavar="NAME",
    help="Keep this as it is: toll, money2, price1, or all of rates, money or prices.",
)
@click.option(
    "--max-win",
    type=_LIMIT,
    default=FAIR.win_rate,
    show_default=True,
    help="The limit on the spread of win rates.",
)
@click.option(
    "--max-no-income",
    type=_LIMIT,
    default=FAIR.no_income_rate,
    show_default=True,
    help="That of no-income rates.",
)
@click.option(
    "--max-bankruptcies",
    type=_LIMIT,
    default=FAIR.bankruptcies_per_game,
    show_default=True,
    help="That of bankruptcies a game.",
)
@click.option(
    "--effort",
    type=click.FloatRange(0.001, 100),
    default=1.0,
    show_default=True,
    help="Scales the number of games played.",
)
@_reads_config
def balance(
    run: _Run,
    out: Path,
    lock: tuple[str, ...],
    max_win: float,
    max_no_income: float,
    max_bankruptcies: float,
    effort: float,
) -> None:
    """Find the smallest change of cash, prices and rates that makes a board fair.

    \b
    Example:
      judge monopoly balance config.ini --out fair.ini --lock rates
    """
    from games.monopoly.balancer import STEPS

    run.check_output(out)
    limits = Spreads(max_win, max_no_income, max_bankruptcies)
    request = Request(
        kind="balance",
        config=run.config,
        seed=run.seed,
        limits=limits,
        locked=runs.read_locks(lock),
        effort=effort,
    )
    with progress_bar("Steps", STEPS) as count_one:
        result = runs.run(request, run.jobs, lambda step: count_one())
    write_file(out, runs.balanced_config(request, result).encode())
    run.report(request, result)
