"""judge fairness"""

import math
import statistics
from collections import defaultdict

import click

from botjudge.cli.options import plays_house_or_given_bots
from botjudge.cli.output import print_json, print_table, progress_bar
from judge.errors import InputError
from judge.formats import Fixture
from judge.formats.noise import student_t
from judge.matches.values import derive_seed
from judge.work.runner import Runner, Seating
from judge.workbench.lineup import Lineup


@click.command()
@click.option(
    "--rounds",
    type=click.IntRange(5, 100_000),
    help="Line-ups, each played through all seats. [default: 100, or 10 for programs]",
)
@plays_house_or_given_bots
def fairness(lineup: Lineup, rounds: int | None) -> None:
    """Find out whether any seat is favoured. Without BOTs, the house bots play.

    A seat's score is the share of its opponents that it finishes ahead of, with ties as halves.

    \b
    Example:
      judge fairness monopoly --set rotate=false --rounds 10
    """
    game, seats, secret = lineup.game, lineup.game.usual_seats, str(lineup.seed).encode()
    if seats < 2:
        raise InputError(f"{game.title} has one seat, so none can be favoured.")
    rounds = rounds or (100 if game.is_stateless else 10)
    fixtures = []
    for number in range(rounds):
        order = sorted(range(len(lineup.names)), key=lambda bot: derive_seed(secret, "line-up", number, bot))
        seated = (order * seats)[:seats]
        fixtures += [
            Fixture((*seated[shift:], *seated[:shift]), f"{number}/{shift}") for shift in range(seats)
        ]

    shares: dict[str, list[float]] = defaultdict(lambda: [0.0] * seats)
    with lineup.executor() as executor, progress_bar("Matches", len(fixtures)) as count_one:
        seating = Seating(game, lineup.settings, lineup.bots)
        for fixture, result in Runner(executor, seating.sources, game).play(
            fixtures, lambda each: seating.match(each, derive_seed(secret, each.label))
        ):
            count_one()
            for seat, rank in enumerate(result.ranks):
                ahead = sum((rank < other) + (rank == other) / 2 for other in result.ranks) - 0.5
                shares[fixture.label.partition("/")[0]][seat] += ahead / (seats - 1) / seats

    # A line-up is one observation, since its rotations share their bots. The intervals hold jointly.
    rows = []
    for seat in range(seats):
        own = sorted(each[seat] for each in shares.values())
        advantage, error = statistics.fmean(own) - 0.5, statistics.stdev(own) / math.sqrt(rounds)
        margin = student_t(1 - 0.025 / (seats if seats > 2 else 1), rounds - 1) * error
        rows.append(
            {"seat": seat + 1, "advantage": advantage, "low": advantage - margin, "high": advantage + margin}
        )
    unfair = [row for row in rows if row["low"] > 1e-9 or row["high"] < -1e-9]
    if lineup.as_json:
        print_json({"seed": lineup.seed, "matches": len(fixtures), "fair": not unfair, "seats": rows})
        return
    cells = [
        (row["seat"], f"{row['advantage']:+.1%}", f"{row['low']:+.1%} to {row['high']:+.1%}") for row in rows
    ]
    print_table(["Seat", "Advantage", "95% interval"], cells)
    verdicts = [
        f"Seat {row['seat']} is {'favoured' if row['low'] > 0 else 'at a disadvantage'}." for row in unfair
    ]
    click.echo(f"\n{' '.join(verdicts) or 'No seat differs by more than chance would explain.'}")
    click.echo(f"Seed {lineup.seed}, {len(fixtures):,} matches.")
