"""What many games say of a board."""

import math
from typing import Any

from msgspec import Struct

from games.monopoly.board import SEATS, Scenario


class Spreads(Struct, frozen=True):
    """Measures of unfairness, each the largest value less the smallest."""

    win_rate: float
    no_income_rate: float
    bankruptcies_per_game: float


FAIR = Spreads(0.015, 0.0222, 0.0667)


class Summary(Struct, frozen=True):
    games: int
    unfinished: int  # those that reached the round limit, and have no winner
    win_rate: list[float]
    win_rate_interval: list[tuple[float, float]]  # 95%, Wilson's
    rounds_mean: float
    rounds_sd: float
    rounds_max: int
    rounds_histogram: list[int]  # in bins of 10; the last has all from 600 on
    no_income_rate: list[float]
    bankruptcies_per_game: list[float]
    mean_level: list[float]
    mean_upgrade_spent: list[float]
    mean_earned: list[float]
    spreads: Spreads


def _wilson(share: float, count: int, z: float = 1.96) -> tuple[float, float]:
    middle = share + z * z / (2 * count)
    half = z * math.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
    return max((middle - half) / (1 + z * z / count), 0), min((middle + half) / (1 + z * z / count), 1)


def summarize(board: Scenario, totals: Any) -> Summary:
    games = int(totals.wins.sum())
    wins = (totals.wins[:SEATS] / games).tolist()
    no_income, ruins, _, levels, spent, earned = (totals.lands / games).tolist()
    mean, square = (totals.rounds[:2] / games).tolist()
    in_play = [rate for rate, player in zip(wins, board.players, strict=True) if not player.status]
    return Summary(
        games=games,
        unfinished=int(totals.wins[SEATS]),
        win_rate=wins,
        win_rate_interval=[_wilson(rate, games) for rate in wins],
        rounds_mean=mean,
        rounds_sd=math.sqrt(max(square - mean * mean, 0)),
        rounds_max=int(totals.rounds[2]),
        rounds_histogram=list(map(int, totals.lengths)),
        no_income_rate=no_income,
        bankruptcies_per_game=ruins,
        mean_level=levels,
        mean_upgrade_spent=spent,
        mean_earned=earned,
        spreads=Spreads(*(max(each) - min(each) for each in (in_play, no_income, ruins))),
    )


def anomalies(board: Scenario, summary: Summary) -> list[str]:
    """Findings in words: only what is beyond both the limits of fairness and sampling error."""
    found = []
    names = [land.name for land in board.lands]
    noise = 3 / math.sqrt(summary.games)
    seats = sorted(
        (seat for seat in range(SEATS) if not board.players[seat].status), key=summary.win_rate.__getitem__
    )
    if summary.spreads.win_rate > max(FAIR.win_rate, noise):
        low = summary.win_rate[seats[0]]
        high = summary.win_rate[seats[-1]]
        found.append(
            f"Seat {seats[-1] + 1} is favoured: it wins {high:.1%}, and seat {seats[0] + 1} {low:.1%}."
        )
    least = min(summary.no_income_rate)
    idle = [
        f"{name} ({rate:.0%})"
        for name, rate in zip(names, summary.no_income_rate, strict=True)
        if rate - least > max(FAIR.no_income_rate, noise * math.sqrt(rate))
    ]
    if idle:
        found.append(f"Some lands earn nothing in many games: {', '.join(idle)}.")
    if least > 0.5:
        found.append(
            "Every land earns nothing in most games. Check the toll rate, and that lands can be afforded."
        )
    if summary.spreads.bankruptcies_per_game > max(FAIR.bankruptcies_per_game, noise):
        (fewest, safest), *_, (most, worst) = sorted(zip(summary.bankruptcies_per_game, names, strict=True))
        found.append(f"Bankruptcies are uneven: {most:.2f} a game on {worst}, and {fewest:.2f} on {safest}.")
    if summary.unfinished:
        limit = board.rules.max_rounds
        found.append(
            f"{summary.unfinished:,} games reached the limit of {limit:,} rounds, and have no winner."
        )
    return found
