"""judge compare"""

from contextlib import suppress
from functools import partial
from itertools import islice

import click
import msgspec

from judge.cli.options import Lineup, plays_two_bots, read_bots
from judge.cli.output import FaultTally, print_json, printable, progress_bar
from judge.errors import InputError
from judge.formats import Fixture
from judge.matches.bots import house_bot
from judge.matches.values import Match, derive_seed
from judge.work.runner import Runner
from judge.workbench.comparison import Comparison, Finding, GameResult, in_words
from submissions import Source

MAX_FIELD = 100


@click.command()
@click.option("--against", multiple=True, metavar="BOT", help="Play a field of these, instead of each other.")
@click.option(
    "--max-games",
    type=click.IntRange(2, 100_000),
    help="When to give up as undecided. [default: 4000, or 600 for programs]",
)
@click.option(
    "--margin",
    type=click.FloatRange(0.1, 50),
    metavar="PERCENT",
    help="An effect within this counts as the same. [default: 10, or 2 for one player]",
)
@plays_two_bots
def compare(lineup: Lineup, against: tuple[str, ...], max_games: int | None, margin: float | None) -> None:
    """Find out whether NEW is better than OLD, on the same seeds and seats.

    It stops as soon as the answer is clear. Ctrl-C gives what is known so far. Equal bots are called better
    or worse at most 5% of the time.

    \b
    Example:
      judge compare duragonball house:predictor house:random --against house:turtle --against house:gambler
    """
    game = lineup.game
    seats = max(game.usual_seats, 2) if against else game.usual_seats
    if seats not in game.seats:
        raise InputError(f"{game.title} is played alone, so there is nobody to be --against.")
    if len(against) > MAX_FIELD:
        raise InputError(f"The field is too large: the limit is {MAX_FIELD} bots.")
    others = (
        read_bots(game, against, lineup.redis)[1] if against else [house_bot(game, game.sparring_partner)]
    )
    comparison = Comparison(
        seats,
        len(against),
        partial(derive_seed, str(lineup.seed).encode(), "compare"),
        max_games or (4000 if game.is_stateless else 600),
        game.lower_is_better,
        margin and margin / 100,
        is_one_program=lineup.sources[0] == lineup.sources[1],
    )
    finding = _play(lineup, comparison, others)
    if lineup.as_json:
        print_json({**msgspec.structs.asdict(finding), "seed": lineup.seed})
    else:
        new, old = lineup.names if len(set(lineup.names)) == 2 else ("NEW", "OLD")
        click.echo(printable("\n".join(in_words(finding, new, old, seats, bool(against)))))
        click.echo(f"Seed {lineup.seed}.")


def _play(lineup: Lineup, comparison: Comparison, others: list[Source]) -> Finding:
    played: dict[int, GameResult] = {}
    faults = FaultTally(lineup.names)
    with lineup.executor() as executor, progress_bar("Games", comparison.max_games) as count_one:
        runner = Runner(executor, [*lineup.sources, *others], lineup.game)

        def match_of(fixture: Fixture) -> Match:
            programs = (runner.programs[player] for player in fixture.players)
            return Match.of(lineup.game, lineup.settings, programs, comparison.seed_of(fixture))

        def next_wave() -> list[Fixture]:
            """A tenth of what has been played is the most that can turn out to be unneeded."""
            least = 40 if lineup.game.is_stateless else 2 * executor.jobs
            return list(islice(comparison.unplayed(played), max(least, len(played) // 10)))

        with suppress(KeyboardInterrupt):
            while comparison.finding(played).verdict == "undecided" and (wave := next_wave()):
                for fixture, result in runner.play(wave, match_of):
                    played[int(fixture.label)] = GameResult.of(result)
                    faults.note(fixture, result)
                    count_one()
    faults.tell()
    return comparison.finding(played)
