"""Many games, compiled, between players who decide by chance alone. rules.py is the readable twin of `_play`.

Games are played in fixed chunks whose totals are added in order, so the number of cores changes no digit.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from games.monopoly import dice
from games.monopoly.board import CENTS, LANDS, SEATS, Scenario, cents
from games.monopoly.parameters import choices_of

CHUNK = 5000
BIN_ROUNDS, BINS = 10, 61  # of the lengths of games; the last bin has all that are longer

# The columns of a game's row, and of the totals.
ROUNDS, WINNER = 0, 1
CASH, AT, PLAYING = (2 + SEATS * part for part in range(3))
OWNER, LEVEL, SPENT, EARNED, RUINS = (2 + 3 * SEATS + LANDS * part for part in range(5))
_COLUMNS = RUINS + LANDS
_REVERSED, _ROTATING, _RANDOM = 1, 2, 3
_CHEAPEST, _DEAREST = 0, 1
_WHIMS, _NEVER = 2**30, 2**62
_AROUND = np.arange(128) % LANDS
# What follows them while a game is played: by land, and then by seat and land.
_ORDER, _PRICE, _TOLL, _UPGRADE = (_COLUMNS + 16 * part for part in range(4))
_COST, _DUE, _SALE, _WORDS = (_COLUMNS + 64 * part for part in range(1, 5))
_COMPILED: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}
_compiled: Callable[[Callable[..., Any]], Callable[..., Any]] = njit(**_COMPILED)
# Counting references to arrays would take longer than the turns do.
_inner: Callable[[Callable[..., Any]], Callable[..., Any]] = njit(**_COMPILED, _nrt=False)
_GOLDEN, _FIRST, _SECOND, _LOW_63 = map(np.uint64, (dice.GOLDEN, *dice.MULTIPLIERS, dice.LOW_63))


@_inner
def _mix(start: int, steps: int) -> Any:
    """The value of `dice.mix(start + steps * GOLDEN)`. Unsigned: numba takes signed ones not to overflow."""
    word = np.uint64(start) + np.uint64(steps) * _GOLDEN & _LOW_63
    word = (word ^ word >> np.uint64(30)) * _FIRST & _LOW_63
    word = (word ^ word >> np.uint64(27)) * _SECOND & _LOW_63
    return np.int64(word ^ word >> np.uint64(31))


class Totals(NamedTuple):
    wins: Any  # by seat, and then the games that reached the round limit
    lengths: Any
    rounds: Any  # their sum, the sum of their squares, and the most
    lands: Any  # rows: games without income, bankruptcies, their squares, levels, upgrade spending, earnings

    @staticmethod
    def zero() -> "Totals":
        return Totals(np.zeros(SEATS + 1), np.zeros(BINS), np.zeros(3), np.zeros((6, LANDS)))


@_inner
def _post(row: Any, land: int, sell_order: int) -> None:
    """Works out what a land now means to each seat, so that a turn need only look it up."""
    land &= 15
    owner, level, worth = row[OWNER + land], row[LEVEL + land], row[_PRICE + land] + row[SPENT + land]
    cost, toll = (worth, 0) if owner < 0 else (_NEVER, row[_TOLL + land] * level)
    for seat in range(SEATS):
        at = 16 * seat + land
        row[_COST + at], row[_DUE + at], row[_SALE + at] = cost, toll, _NEVER
    if owner >= 0:
        at = 16 * (owner & 3) + land
        row[_COST + at], row[_DUE + at] = row[_UPGRADE + land] * level, 0
        row[_SALE + at] = (
            worth if sell_order == _CHEAPEST else -worth if sell_order == _DEAREST else 0
        ) * 16 + land


@_inner
def _settle_debt(row: Any, seat: int, land: int, toll: int, sell_order: int) -> bool:
    """Sells until the toll can be paid. False if the debtor is bankrupt instead."""
    seat &= 3
    while row[CASH + seat] < toll:
        first = _NEVER
        for each in range(LANDS):
            first = min(first, row[_SALE + 16 * seat + each])
        worth = row[_PRICE + (first & 15)] + row[SPENT + (first & 15)] if first < _NEVER else 0
        if row[CASH + seat] + worth < toll:
            wealth = row[CASH + seat]
            for each in range(LANDS):
                wealth += (row[_PRICE + each] + row[SPENT + each]) * (row[OWNER + each] == seat)
            if wealth < toll:
                creditor = row[OWNER + land]
                row[CASH + creditor] += row[CASH + seat]
                row[CASH + seat] = row[PLAYING + seat] = 0
                row[AT + seat] = land
                row[RUINS + land] += 1
                for each in range(LANDS):
                    if row[OWNER + each] == seat:
                        row[OWNER + each] = creditor
                        _post(row, each, sell_order)
                return False
        row[OWNER + (first & 15)] = -1
        row[CASH + seat] += worth
        _post(row, first, sell_order)
    return True


@_inner
def _play(row: Any, earned: Any, key: int, rules: Any) -> None:
    """Plays one game. Masks on indices tell the compiler that they are not negative."""
    min_step, faces, turn_order, buy_below, upgrade_below, sell_order, max_rounds = rules
    left, rounds = 0, 0
    for seat in range(SEATS):
        left += row[PLAYING + seat]
        row[_ORDER + seat] = SEATS - 1 - seat if turn_order == _REVERSED else seat
        if turn_order == _RANDOM:
            other = _ORDER + ((_mix(key, -1 - seat) >> 31) * (seat + 1) >> 32)
            row[_ORDER + seat], row[other] = row[other], row[_ORDER + seat]
    order = 0  # two bits to a seat, the first lowest
    for turn in range(SEATS - 1, -1, -1):
        order = order << 2 | row[_ORDER + turn]
    while left > 1 and rounds < max_rounds:
        rounds += 1
        luck, waiting = _mix(key, rounds), order
        for _ in range(SEATS):
            seat = waiting & 3
            waiting >>= 2
            if not row[PLAYING + seat]:
                continue
            step = min_step + ((luck >> 15 * seat & 0x7FFF) * faces >> 15)
            land = _AROUND[row[AT + seat] + step & 127] & 15
            row[AT + seat], cash = land, row[CASH + seat]
            cost, due = row[_COST + 16 * seat + land], row[_DUE + 16 * seat + land]
            earned[land] += due
            if cash >= cost:
                is_own = row[OWNER + land] == seat
                if _mix(luck, seat) & _WHIMS - 1 < (upgrade_below if is_own else buy_below):
                    row[CASH + seat], row[OWNER + land] = cash - cost, seat
                    row[SPENT + land] += cost * is_own
                    row[LEVEL + land] += is_own
                    _post(row, land, sell_order)
            elif cash >= due or _settle_debt(row, seat, land, due, sell_order):
                # Also where nothing is due, which saves a branch that no processor can predict.
                row[CASH + seat] -= due
                row[CASH + (row[OWNER + land] & 3)] += due
            else:
                left -= 1
        if turn_order == _ROTATING:
            order = order >> 2 | (order & 3) << 6
    row[ROUNDS], row[WINNER] = rounds, SEATS
    for seat in range(SEATS):
        if left == 1 and row[PLAYING + seat]:
            row[WINNER] = seat


@_compiled
def _play_chunk(start: Any, rules: Any, seed: int, first: int, count: int, totals: Any, kept: Any) -> None:
    wins, lengths, rounds, lands = totals
    row, earned = start.copy(), np.zeros(LANDS)
    for game in range(count):
        for column in range(_COLUMNS):
            row[column] = start[column]
        for land in range(LANDS):
            earned[land] = 0
            _post(row, land, rules[5])
        _play(row, earned, _mix(_mix(seed, 0), first + game), rules)
        wins[row[WINNER]] += 1
        lengths[min(row[ROUNDS] // BIN_ROUNDS, BINS - 1)] += 1
        rounds[0] += row[ROUNDS]
        rounds[1] += row[ROUNDS] ** 2
        rounds[2] = max(rounds[2], row[ROUNDS])
        for land in range(LANDS):
            earned[land] += start[EARNED + land]
            lands[0, land] += earned[land] == 0
            lands[1, land] += row[RUINS + land]
            lands[2, land] += row[RUINS + land] ** 2
            lands[3, land] += row[LEVEL + land]
            lands[4, land] += row[SPENT + land] / CENTS
            lands[5, land] += earned[land] / CENTS
        if len(kept):
            kept[game] = row[:_COLUMNS]
            kept[game, EARNED : EARNED + LANDS] = earned


def _packed(board: Scenario) -> tuple[Any, tuple[int, ...]]:
    """A board as the compiled code takes it: a game's first row, and the rules as numbers."""
    players, lands, rules = board.players, board.lands, board.rules
    start = [
        0,  # ROUNDS
        0,  # WINNER
        *(each.money * CENTS for each in players),  # CASH
        *((each.location - 1) % LANDS for each in players),  # AT
        *(1 - each.status for each in players),  # PLAYING
        *(-1 if each.owner is None else each.owner for each in lands),  # OWNER
        *(each.level for each in lands),  # LEVEL
        *(cents(each.upgradespent) for each in lands),  # SPENT
        *(cents(each.earn) for each in lands),  # EARNED
        *(0 for _ in lands),  # RUINS
    ]
    row = np.zeros(_WORDS, np.int64)
    row[:_COLUMNS] = start
    for place, rate in ((_PRICE, 1), (_TOLL, board.rates.toll), (_UPGRADE, board.rates.upgrade)):
        row[place : place + LANDS] = [cents(rate * each.price) for each in lands]

    def number_of(name: str) -> int:
        return choices_of(name).index(getattr(rules, name))

    chances = (round(chance * _WHIMS) for chance in (rules.buy_chance, rules.upgrade_chance))
    faces = rules.max_step - rules.min_step + 1
    numbers = (
        rules.min_step,
        faces,
        number_of("turn_order"),
        *chances,
        number_of("sell_order"),
        rules.max_rounds,
    )
    return row, numbers


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_chunks(
    boards: list[Scenario], games: int, seed: int, jobs: int | None = None, keep: bool = False, start: int = 0
) -> Iterator[tuple[int, Totals, Any]]:
    """Each chunk's board, totals and, with `keep`, a row per game; in order, and in bounded memory."""

    def play(index: int, packed: Any, first: int) -> tuple[int, Totals, Any]:
        count, totals = min(CHUNK, games - first), Totals.zero()
        kept = np.zeros((count if keep else 0, _COLUMNS))
        _play_chunk(*packed, seed, first, count, tuple(totals), kept)
        return index, totals, kept

    jobs = jobs or usable_cores()
    pending: deque[Future[tuple[int, Totals, Any]]] = deque()
    with ThreadPoolExecutor(jobs) as pool:
        for index, packed in enumerate(map(_packed, boards)):
            for first in range(start, games, CHUNK):
                pending.append(pool.submit(play, index, packed, first))
                if len(pending) > 3 * jobs:
                    yield pending.popleft().result()
        yield from (each.result() for each in pending)


def as_lists(totals: Totals) -> list[Any]:
    return [part.tolist() for part in totals]


def from_lists(parts: list[Any]) -> Totals:
    return Totals(*(np.array(part, float) for part in parts))


def add(totals: Totals, chunk: Totals) -> None:
    longest = max(totals.rounds[2], chunk.rounds[2])
    for whole, part in zip(totals, chunk, strict=True):
        whole += part
    totals.rounds[2] = longest


def simulate(boards: list[Scenario], games: int, seed: int, jobs: int | None = None) -> list[Totals]:
    """Each board's totals, all on the same dice."""
    totals = [Totals.zero() for _ in boards]
    for index, chunk, _ in play_chunks(boards, games, seed, jobs):
        add(totals[index], chunk)
    return totals
