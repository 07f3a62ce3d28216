"""judge compare"""

from contextlib import suppress
from pathlib import Path

import click
import msgspec

from botjudge.cli.home.losses import loss_report, print_losses
from botjudge.cli.options import against_option, by_option, export_option, keep_losses_option, plays_two_bots
from botjudge.cli.output import FaultTally, print_json, printable, progress_bar
from judge.workbench.comparison import NEW
from judge.workbench.evidence import Measure
from judge.workbench.exporting import exporting
from judge.workbench.lineup import Lineup
from judge.workbench.running import MAX_GAMES, LocalComparison
from judge.workbench.wording import in_words


@click.command()
@against_option
@by_option
@click.option(
    "--max-games",
    type=click.IntRange(2, MAX_GAMES),
    help="When to give up as undecided. [default: 4000, or 600 for programs]",
)
@click.option(
    "--margin",
    type=click.FloatRange(0.1, 50),
    metavar="PERCENT",
    help="An effect within this counts as the same. [default: 10, or 2 for one player or by score]",
)
@keep_losses_option
@export_option
@plays_two_bots
def compare(
    lineup: Lineup,
    against: tuple[str, ...],
    by: Measure,
    max_games: int | None,
    margin: float | None,
    folder: Path | None,
    export: Path | None,
) -> None:
    """Find out whether NEW is better than OLD, on the same seeds and seats.

    It stops as soon as the answer is clear. Ctrl-C gives what is known so far. Equal bots are called better
    or worse at most 5% of the time.

    \b
    Example:
      judge compare duragonball house:predictor house:random --against house:turtle --against house:gambler
    """
    run = LocalComparison.of(lineup, against, by, max_games, None if margin is None else margin / 100)
    faults = FaultTally(lineup.names)
    with loss_report(lineup, folder, [NEW]) as losses:
        with (
            exporting(lineup, export, run.seating.bots, run.occasion_of) as add_to_export,
            lineup.executor() as executor,
            progress_bar("Games", run.comparison.max_games) as count_one,
            suppress(KeyboardInterrupt),
        ):
            for fixture, result in run.play(executor):
                losses.note(fixture, result)
                faults.note(fixture, result)
                add_to_export(fixture, result)
                count_one()
        setbacks = [each for each in run.setbacks() if each in losses]
        worst = losses.finish({NEW: setbacks}, run.seating.bots, run.match_of)
    faults.tell()
    if lineup.as_json:
        more = {"seed": lineup.seed, "worst": worst, "house_bots": [bot.name for bot in run.fillers]}
        print_json(msgspec.structs.asdict(run.finding) | more)
    else:
        new, old = lineup.names if len(set(lineup.names)) == 2 else ("NEW", "OLD")
        click.echo(printable("\n".join(in_words(run.finding, new, old, run.comparison.seats, bool(against)))))
        click.echo(f"Seed {lineup.seed}.")
        print_losses(worst, run.fillers, folder)
