"""The top of a search, as positions with proven bounds. It does no searching and no I/O.

A position's bounds come from its children alone, or from a search of it if it is a leaf. So a parent is never
valued before the children that it needs, whatever order the answers come in, and nothing is ever "claimed".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from games.reversi.notation import read_position
from games.reversi.rules import SQUARES, Position, name_of, squares_in
from games.reversi.solver.symmetry import canonical


def key_of(position: Position) -> tuple[str, int]:
    """The board that stands for a position, and the sign that turns the board's value into its own."""
    settled = position.settled()
    return canonical(settled._replace(is_black=True)).cells(), 1 if settled is position else -1


class Node(Struct):
    """A position in its one form among its symmetries, with X to move. Values are for X."""

    board: str
    lower: int
    upper: int
    children: list[tuple[str, int, float]] | None = None  # board, the sign of its value here, and an estimate


class Tree:
    def __init__(self, start: Position, leaf_empties: int, stored: Iterable[Node]) -> None:
        self.start = start
        self._leaf_empties = leaf_empties
        self._size = str(start.shape)
        self._cells = len(start.shape.squares)
        self.nodes = {node.board: node for node in stored}
        self._parents: dict[str, set[str]] = defaultdict(set)
        for node in self.nodes.values():
            for board, _, _ in node.children or ():
                self._parents[board].add(node.board)
        board, self._sign = key_of(start)
        self.root = self.nodes.get(board) or self._add(board)

    def _position(self, node: Node) -> Position:
        return read_position(self._size, node.board)

    def _add(self, board: str) -> Node:
        node = self.nodes[board] = Node(board, -self._cells, self._cells)
        if not (position := self._position(node)).legal():
            node.lower = node.upper = position.final_value()
        return node

    def is_leaf(self, node: Node) -> bool:
        return node.board.count("-") <= self._leaf_empties

    def _seen_from_above(self, board: str, sign: int) -> tuple[int, int]:
        child = self.nodes[board]
        return (child.lower, child.upper) if sign > 0 else (-child.upper, -child.lower)

    @property
    def bounds(self) -> tuple[int, int]:
        return self._seen_from_above(self.root.board, self._sign)

    def wanted(self) -> Iterator[dict[str, Any]]:
        root = self.root
        if root.lower == root.upper:
            moves, position, value = self.line_so_far()
            side = "X" if position.is_black else "O"
            yield {
                "step": "line",
                "size": self._size,
                "board": position.cells(),
                "side": side,
                "value": value,
                "after": moves,
            }
        else:
            target = 2 * round(root.children[0][2] / 2) if root.children else 0
            yield from self._deciding(root, min(max(target, root.lower + 2), root.upper))

    def _deciding(self, node: Node, target: int) -> Iterator[dict[str, Any]]:
        """The requests that would tell whether a node's value is at least `target`."""
        if not node.lower < target <= node.upper:
            return
        if self.is_leaf(node):
            yield {"step": "bound", "size": self._size, "board": node.board, "target": target}
        elif node.children is None:
            yield {"step": "expand", "size": self._size, "board": node.board}
        for board, sign, estimate in node.children or ():
            if self._seen_from_above(board, sign)[1] >= target:
                yield from self._deciding(self.nodes[board], target if sign > 0 else 2 - target)
                if estimate > target - 2:  # this one may well do, and then the others are never needed
                    break

    def _moves(self, position: Position) -> dict[str, tuple[str, int]]:
        keys = {name_of(square): key_of(position.after(square)) for square in squares_in(position.legal())}
        return {name: (board, -sign) for name, (board, sign) in keys.items()}

    def take_in(self, request: dict[str, Any], answer: dict[str, Any]) -> list[Node]:
        """Applies a worker's answer, and returns the nodes that have changed."""
        node = self.nodes[request["board"]]
        changed = {node.board: node}
        if request["step"] == "bound":
            node.lower = max(node.lower, answer["bounds"][0])
            node.upper = min(node.upper, answer["bounds"][1])
        elif node.children is None:
            children = {
                key: answer["estimates"][name] for name, key in self._moves(self._position(node)).items()
            }
            node.children = sorted(
                ((*key, estimate) for key, estimate in children.items()), key=lambda each: -each[2]
            )
            for board, _ in children:
                changed[board] = self.nodes.get(board) or self._add(board)
                self._parents[board].add(node.board)
        unsettled = [node.board, *self._parents[node.board]]
        while unsettled:
            above = self.nodes[unsettled.pop()]
            if above.children and (bounds := self._from_children(above)) != (above.lower, above.upper):
                above.lower, above.upper = bounds
                changed[above.board] = above
                unsettled += self._parents[above.board]
        return list(changed.values())

    def _from_children(self, node: Node) -> tuple[int, int]:
        lowers, uppers = zip(
            *(self._seen_from_above(board, sign) for board, sign, _ in node.children or ()), strict=True
        )
        return max(lowers), max(uppers)

    def line_so_far(self) -> tuple[list[str], Position, int]:
        """Best play down to a leaf, with the position and value there. The root must be solved."""
        moves = []
        position = self.start
        value = self.bounds[0]
        while self.nodes[key_of(position)[0]].children:
            if position.legal():
                moves.append(
                    next(
                        name
                        for name, key in self._moves(position).items()
                        if self._seen_from_above(*key)[0] == value
                    )
                )
                position = position.after(SQUARES[moves[-1]])
            else:
                moves.append("pass")
                position = position.passed()
            value = -value
        return moves, position, value

    def counts(self) -> list[dict[str, int]]:
        """The numbers of positions by depth: with an exact value, with a bound, and with nothing proven."""
        rows: dict[int, dict[str, int]] = defaultdict(lambda: {"exact": 0, "bounded": 0, "open": 0})
        for node in self.nodes.values():
            gap = node.upper - node.lower
            depth = self.root.board.count("-") - node.board.count("-")
            if gap == 2 * self._cells:
                rows[depth]["open"] += 1
            elif gap:
                rows[depth]["bounded"] += 1
            else:
                rows[depth]["exact"] += 1
        return [{"depth": depth, **rows[depth]} for depth in sorted(rows)]

    def inconsistencies(self) -> Iterator[str]:
        """The flaws in the tree that can be found without searching again."""
        for board, node in self.nodes.items():
            try:
                position = self._position(node)
            except ValueError as error:
                yield f"{board}: {error}"
                continue
            if key_of(position) != (board, 1):
                yield f"{board} is not stored in its one form."
            elif node is not self.root and not self._parents[board]:
                yield f"{board} has no parent."
            elif not -self._cells <= node.lower <= node.upper <= self._cells:
                yield f"{board} has the impossible bounds {node.lower} to {node.upper}."
            elif node.children is None:
                expected = (-self._cells, self._cells) if position.legal() else (position.final_value(),) * 2
                if (node.lower, node.upper) != expected and not (self.is_leaf(node) and position.legal()):
                    yield f"{board} has a value that nothing proves."
            elif {each[:2] for each in node.children} != set(self._moves(position).values()):
                yield f"{board} has children that are not its legal moves."
            elif any(each[0] not in self.nodes for each in node.children):
                yield f"{board} has a child that is missing."
            elif (node.lower, node.upper) != self._from_children(node):
                yield f"{board} has bounds that do not follow from its children."
