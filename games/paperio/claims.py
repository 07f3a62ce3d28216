"""What a closed trail captures: the cells inside rings made of the trail and of routes along the land's rim.

A ring's inside is found by the even-odd rule. Each edge flips the cells to the right of its lower end, so
the flips of a whole path are the exclusive-or of its edges', and paths can be joined by exclusive-or too.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import xor

from games.paperio.board import EDGE, EVERYTHING, ROW, SIZE, cells_in, grown, set_of

_SHORTEST_LOOP = 7  # steps; so a curl of seven cells round a single one captures nothing
_SCAN_ORDER = (0, ROW, -1, -ROW, 1, ROW + 1, ROW - 1, 1 - ROW, -1 - ROW)
_SIDE_BY_SIDE = frozenset(_SCAN_ORDER[:5])
_TO_THE_RIGHT = [(1 << cell // ROW * ROW + SIZE) - (2 << cell) for cell in range(SIZE * ROW)]


def claim_of(land: int, trail: Sequence[int]) -> int:
    """The cells that a closed trail captures. The trail's last cell is on the land, and no other is."""
    claim = set_of(trail) & ~land
    # No ring holds more than a flood fill would, and the first ring usually holds all of that.
    if possible := _dry(land | claim):
        for ring in _rings(land, trail):
            claim |= ring & possible
            if claim & possible == possible:
                break
    return claim


def _dry(walls: int) -> int:
    """The free cells that a flood from the board's edge does not reach."""
    free = EVERYTHING ^ walls
    wet, before = free & EDGE, 0
    while wet != before:
        before = wet
        wet = (wet | wet << 1 | wet >> 1 | wet << ROW | wet >> ROW) & free
    return free ^ wet


def _flips(first: int, second: int) -> int:
    return 0 if first // ROW == second // ROW else _TO_THE_RIGHT[min(first, second)]


def _rings(land: int, trail: Sequence[int]) -> Iterator[int]:
    along = [0, *accumulate((_flips(*edge) for edge in pairwise(trail)), xor)]
    rim = land & (EDGE | grown(EVERYTHING ^ land))
    touches = [
        (at, cell + step)
        for at, cell in enumerate(trail)
        for step in _SCAN_ORDER
        if cell + step >= 0 and rim >> cell + step & 1
    ]
    routes: dict[int, _Routes] = {}
    for end_at, end in reversed(touches):
        if end == trail[end_at]:
            continue
        from_end = routes[end] = routes.get(end) or _Routes(rim, end)
        last = None
        for at, start in touches:
            if at > end_at:
                break
            if last is not None and start - last in _SIDE_BY_SIDE:
                last = start
            elif (route := from_end.flips_to(start)) is not None:
                yield (
                    along[end_at] ^ along[at] ^ _flips(trail[end_at], end) ^ route ^ _flips(start, trail[at])
                )
                last = start
    for first, cell in enumerate(trail):
        for last in range(first + _SHORTEST_LOOP, len(trail)):
            if trail[last] - cell in _SCAN_ORDER[1:]:
                yield along[last] ^ along[first] ^ _flips(trail[last], cell)


class _Routes:
    """Shortest routes over the rim from one cell. Of equal ones, that through the lowest cells."""

    def __init__(self, rim: int, origin: int) -> None:
        self._layers = [1 << origin]  # the cells at each distance
        self._unreached = rim ^ 1 << origin

    def flips_to(self, cell: int) -> int | None:
        layers = self._layers
        while self._unreached >> cell & 1:
            if not (further := grown(layers[-1]) & self._unreached):
                return None
            layers.append(further)
            self._unreached ^= further
        distance = next(at for at, layer in enumerate(layers) if layer >> cell & 1)
        flips = 0
        for layer in reversed(layers[:distance]):
            nearer = next(cells_in(grown(1 << cell) & layer))
            flips ^= _flips(cell, nearer)
            cell = nearer
        return flips
