"""judge fairness"""

import math
import statistics
from itertools import cycle, islice

import click

from botjudge.cli.options import plays_house_or_given_bots
from botjudge.cli.output import print_json, print_table, progress_bar
from judge.errors import InputError
from judge.formats import Fixture
from judge.formats.noise import student_t
from judge.matches.values import Match, derive_seed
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
    game = lineup.game
    if game.usual_seats < 2:
        raise InputError(f"{game.title} has one seat, so none can be favoured.")
    rounds = rounds or (100 if game.is_stateless else 10)
    matches = rounds * game.usual_seats
    rows = _advantages(_play_rounds(lineup, rounds))
    unfair = [row for row in rows if row["low"] > 1e-9 or row["high"] < -1e-9]
    if lineup.as_json:
        print_json({"seed": lineup.seed, "matches": matches, "fair": not unfair, "seats": rows})
        return
    cells = [
        (row["seat"], f"{row['advantage']:+.1%}", f"{row['low']:+.1%} to {row['high']:+.1%}") for row in rows
    ]
    print_table(["Seat", "Advantage", "95% interval"], cells)
    verdicts = [
        f"Seat {row['seat']} is {'favoured' if row['low'] > 0 else 'at a disadvantage'}." for row in unfair
    ]
    click.echo(f"\n{' '.join(verdicts) or 'No seat differs by more than chance would explain.'}")
    click.echo(f"Seed {lineup.seed}, {matches:,} matches.")


def _play_rounds(lineup: Lineup, rounds: int) -> list[list[float]]:
    """Each round's mean score by seat. A round is one line-up of bots, moved through all seats."""
    seats = lineup.game.usual_seats
    secret = str(lineup.seed).encode()
    round_of: dict[Fixture, int] = {}
    for number in range(rounds):
        order = sorted(range(len(lineup.names)), key=lambda bot: derive_seed(secret, "line-up", number, bot))
        seated = list(islice(cycle(order), seats))
        for shift in range(seats):
            round_of[Fixture((*seated[shift:], *seated[:shift]), f"{number}/{shift}")] = number

    seating = Seating(lineup.game, lineup.settings, lineup.bots, lineup.book)

    def match_of(fixture: Fixture) -> Match:
        return seating.match(fixture, derive_seed(secret, fixture.label))

    scores = [[0.0] * seats for _ in range(rounds)]
    with lineup.executor() as executor, progress_bar("Matches", len(round_of)) as count_one:
        for fixture, result in Runner(executor, seating.sources, lineup.game).play(list(round_of), match_of):
            count_one()
            for seat, rank in enumerate(result.ranks):
                beaten = sum(rank < other for other in result.ranks)
                tied = result.ranks.count(rank) - 1
                scores[round_of[fixture]][seat] += (beaten + tied / 2) / (seats - 1) / seats
    return scores


def _advantages(rounds: list[list[float]]) -> list[dict[str, float]]:
    """Each seat's advantage, with intervals that hold jointly.

    A round is one observation, since its matches share their bots.
    """
    seats = len(rounds[0])
    comparisons = seats if seats > 2 else 1
    quantile = student_t(1 - 0.025 / comparisons, len(rounds) - 1)
    rows = []
    for seat in range(seats):
        own = sorted(scores[seat] for scores in rounds)
        advantage = statistics.fmean(own) - 0.5
        error = statistics.stdev(own) / math.sqrt(len(rounds))
        margin = quantile * error
        rows.append(
            {"seat": seat + 1, "advantage": advantage, "low": advantage - margin, "high": advantage + margin}
        )
    return rows
