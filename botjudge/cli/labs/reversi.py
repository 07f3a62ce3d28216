"""judge reversi"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from botjudge.cli.options import data_option, jobs_option, json_option, redis_option
from botjudge.cli.output import print_json, print_table
from games.reversi.notation import BadPosition, read_position
from games.reversi.rules import Position
from judge.errors import InputError
from judge.work.executor import Executor
from judge.work.factory import open_executor
from judge.work.runner import MAX_ATTEMPTS
from judge.work.tasks import Compute, Computed, HostFault
from judge.workbench.lineup import local_setup
from sandbox import SandboxError

if TYPE_CHECKING:
    from judge.store import Database
    from judge.store.reversi import Solve


def _position_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            "--size",
            metavar="N",
            help="4, 6 or 8, or rows by columns such as 4x6. [default: 8, or the board's]",
        ),
        click.option(
            "--board",
            metavar="CELLS",
            help="Row by row from a1: X black, O white, - empty. [default: the start]",
        ),
        click.option("--side", default="X", show_default=True, help="Who moves: X or O."),
    )
    for option in reversed(options):
        command = option(command)
    return json_option(command)


def _read(size: str | None, board: str | None, side: str) -> Position:
    try:
        return read_position(size, board, side)
    except BadPosition as error:
        raise InputError(str(error)) from error


@click.group()
def reversi() -> None:
    """Count and solve Reversi positions."""


@reversi.command()
@click.argument("depth", type=click.IntRange(0))
@_position_options
def perft(depth: int, size: str | None, board: str | None, side: str, as_json: bool) -> None:
    """Count the lines of DEPTH plies. A pass is a ply, and a finished game is a leaf.

    \b
    Example:
      judge reversi perft 9 --size 6
    """
    position = _read(size, board, side)
    most = 200 if position.empty.bit_count() <= 16 else 14
    if depth > most:
        raise InputError(f"That would take days: the limit is a depth of {most} for this board.")
    from games.reversi.solver import engine

    nodes = engine.perft(position, depth)
    if as_json:
        print_json({"nodes": nodes})
    else:
        click.echo(f"{nodes:,}")


@reversi.command()
@_position_options
@click.option(
    "--task-empties",
    type=click.IntRange(4, 30),
    default=24,
    show_default=True,
    help="A position with no more empty squares is one task.",
)
@jobs_option
@redis_option
@data_option
def solve(
    size: str | None,
    board: str | None,
    side: str,
    as_json: bool,
    task_empties: int,
    jobs: int | None,
    redis: str | None,
    data: Path,
) -> None:
    """Find the value for the side to move, with the empty squares going to the winner, and a best line.

    A position too large for one task is stored in the data folder as it goes. Run the same command to resume.

    \b
    Example:
      judge reversi solve --size 4
    """
    position = _read(size, board, side)
    if position.empty.bit_count() > 36:
        raise InputError(
            f"This has {position.empty.bit_count()} empty squares, which would take years: the limit is 36."
        )
    with _spinner() as say:
        if position.empty.bit_count() <= task_empties and not redis:
            from judge.labs.reversi.tasks import work

            say("Solving. The very first run also compiles the solver.")
            found = work(
                {"step": "solve", "size": str(position.shape), "board": position.cells(), "side": side}
            )
        else:
            from judge.scheduler.kinds import solves
            from judge.store import Database

            db = Database(data)
            executor: Executor[Compute] = open_executor(local_setup(), jobs, redis)
            with closing(executor):
                done = _solve_in_tasks(db, solves.begin(db, position, task_empties), executor, say)
            found = {"value": done.value, "line": done.line, "nodes": done.nodes}
    if as_json:
        print_json(found)
    else:
        cells = len(position.shape.squares)
        mover = "Black" if position.is_black else "White"
        score = f"{(cells + found['value']) // 2}-{(cells - found['value']) // 2}"
        click.echo(
            f"Value  {found['value']:+} for {mover} ({score})\n"
            f"Line   {' '.join(found['line'])}\nNodes  {found['nodes']:,}"
        )


@contextmanager
def _spinner() -> Iterator[Callable[[str], None]]:
    from rich.console import Console

    with Console(stderr=True).status("Starting", refresh_per_second=2) as status:
        yield status.update


def _solve_in_tasks(
    db: "Database", solve: "Solve", executor: Executor[Compute], say: Callable[[str], None]
) -> "Solve":
    from judge.scheduler.kinds.solves import Solving
    from judge.store import reversi as stored

    solving = Solving(db, solve)
    faults = 0
    while solve.state != "done":
        for task in solving.wanted():
            if not executor.has_room():
                break
            if task not in executor.in_flight:
                executor.submit(task, task)
        for task, outcome in executor.collect(None):
            if isinstance(outcome, Computed):
                solving.take_in(task, outcome.value)
                faults = 0
            elif isinstance(outcome, HostFault):
                faults += 1
                if faults > MAX_ATTEMPTS * max(executor.jobs, 1):
                    raise SandboxError(outcome.reason)
        solve = stored.by_id(db, solve.id) or solve
        lower, upper = solving.tree.bounds
        say(f"Between {lower:+} and {upper:+}: {solve.nodes:,} nodes, on {executor.jobs} workers")
    return solve


@reversi.command()
@data_option
@json_option
def check(data: Path, as_json: bool) -> None:
    """Check that every stored solve is consistent. It exits with 1 if one is not.

    \b
    Example:
      judge reversi check
    """
    from judge.scheduler.kinds.solves import tree_of
    from judge.store import Database
    from judge.store import reversi as stored

    db = Database(data)
    problems = []
    count = 0
    for each in stored.solves(db):
        tree = tree_of(db, each)
        count += len(tree.nodes)
        problems += [f"Solve {each.id}: {problem}" for problem in tree.inconsistencies()]
        if each.state == "done" and tree.bounds != (each.value, each.value):
            problems.append(f"Solve {each.id}: its value, {each.value}, is not what its tree proves.")
    facts: dict[str, Any] = {"ok": not problems, "positions": count, "problems": problems[:100]}
    if as_json:
        print_json(facts)
    else:
        click.echo("\n".join(problems[:100]) or f"All {count:,} stored positions are consistent.")
    if problems:
        raise SystemExit(1)


@reversi.command("enumerate")
@json_option
def enumerate_4x4(as_json: bool) -> None:
    """Count every position and game of the 4x4 board, by depth.

    \b
    Example:
      judge reversi enumerate
    """
    from games.reversi.census import census

    found = census()
    if as_json:
        print_json(msgspec.to_builtins(found))
        return
    rows = zip(found.positions, found.up_to_symmetry, found.finished, strict=True)
    print_table(
        ["Depth", "Positions", "Up to symmetry", "Finished"],
        [(depth, *row) for depth, row in enumerate(rows)],
    )
    click.echo(f"\n{found.games:,} games: Black wins {found.black_wins:,} and White {found.white_wins:,}.")
