"""The solver as Python sees it. Values are for the side to move, and empty squares go to the winner."""

from games.reversi.rules import Position, Shape, name_of, squares_in
from games.reversi.solver import search
from games.reversi.solver.bits import signed
from games.reversi.solver.estimate import INFINITY, look_ahead
from games.reversi.solver.memory import NODE_LIMIT, NODES, UNIT, Memory

_NO_LIMIT = 1 << 62


class OutOfNodes(Exception):
    pass


def _words(position: Position) -> tuple[int, int, int]:
    return signed(position.own), signed(position.other), signed(position.empty)


def perft(position: Position, depth: int) -> int:
    return search.perft(0, *_words(position), depth)


class Engine:
    """A solver that keeps its table from one question to the next."""

    def __init__(self, shape: Shape, table_mb: int = 256) -> None:
        self._memory = Memory(shape, table_mb << 14)
        self._cells = len(shape.squares)
        self.allow(None)

    @property
    def nodes(self) -> int:
        return int(self._memory.words[NODES])

    def allow(self, nodes: int | None) -> None:
        """Sets a budget of nodes, after which questions end in `OutOfNodes`."""
        self._memory.words[NODE_LIMIT] = _NO_LIMIT if nodes is None else self.nodes + nodes

    def estimate(self, position: Position, depth: int) -> float:
        return look_ahead(self._memory.address, *_words(position), depth, -INFINITY, INFINITY) / UNIT

    def bounds(self, position: Position, target: int) -> tuple[int, int]:
        """Enough to tell whether the value is at least `target`."""
        self._memory.use_buckets(max(1 << max(position.empty.bit_count() - 4, 0), self.nodes >> 6))
        found = search.test(self._memory.address, *_words(position), target - 1)
        if self.nodes > self._memory.words[NODE_LIMIT]:
            raise OutOfNodes
        return (found, self._cells) if found >= target else (-self._cells, found)

    def value(self, position: Position) -> int:
        lower, upper = -self._cells, self._cells
        target = 2 * round(self.estimate(position, min(position.empty.bit_count() // 2, 10)) / 2)
        while lower < upper:  # every value is even
            target = min(max(target, lower + 2), upper)
            at_least, at_most = self.bounds(position, target)
            lower, upper = max(lower, at_least), min(upper, at_most)
        return lower

    def line(self, position: Position, value: int) -> list[str]:
        """Best play to the end, given the position's value."""
        line = []
        while position.settled().legal():
            if position.legal():
                square = self.best_square(position, value)
                line.append(name_of(square))
                position = position.after(square)
            else:
                line.append("pass")
                position = position.passed()
            value = -value
        return line

    def best_square(self, position: Position, value: int) -> int:
        """A best move, given the position's value.

        The proof of the value has left the best move in the table, so a small search usually finds it.
        """
        nodes = 1000
        while True:
            for square in squares_in(position.legal()):
                self.allow(nodes)
                try:
                    if self.bounds(position.after(square), -value + 2)[1] <= -value:
                        return square
                except OutOfNodes:
                    continue
                finally:
                    self.allow(None)
            nodes *= 8
