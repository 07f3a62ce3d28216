"""Gomoku."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeAlias

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import Board, as_grid, empty_board, letter, line_through
from games.referee import RuleOfThumb

Point: TypeAlias = tuple[int, int]

_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Gomoku(Guide):
    other_names = ("five in a row", "5 in a row", "gobang", "omok", "wuziqi", "caro", "connect five")
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Makes its own line as long as it can, and never blocks",
        worth="move.own_line * state.line_score",
    )
    fields: ClassVar = {
        "size": "How many rows the board has, and how many columns",
        "in_a_row": "How many stones in a line end the game",
        "line_score": "What you score for making such a line: 1, or -1 in a contest where the line loses",
        "wraps": "Whether a line may leave the board at one edge and go on at the opposite edge",
        "board": "The rows from the top, each from the left. A point has the seat of its stone, or `null`",
        "last_move": "The `[row, column]` of the latest stone, from 0. It is `null` before the first move",
    }
    move_fields: ClassVar = {
        "row": "The point's row, from 0 at the top",
        "column": "The point's column, from 0 at the left",
        "own_line": "The length of the longest line that your stone here would be in, from 1 to `in_a_row`",
        "opponent_line": "The same length for a stone of your opponent's on this point",
    }
    example_turn = 40
    frame_ms = 500
    variant_parameters = ("dims",)

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.size: int = parameters["size"]
        self.in_a_row: int = max(1, parameters["connect"])
        self.board = empty_board(self.size, self.size)
        self.longest: list[dict[Point, int]] = [
            {},
            {},
        ]  # by seat, the line that a point would make, if over 1
        self.last_move: Point | None = None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        row, column = self.last_move = divmod(action, self.size)
        self.board[row][column] = seat
        longest = self.longest[seat]
        for down, right in _DIRECTIONS:
            line = self._line(self.board, seat, self.last_move, down, right)
            for end in (self._step(line[0], -down, -right), self._step(line[-1], down, right)):
                if end is not None:
                    length = len(self._line(self.board, seat, end, down, right))
                    longest[end] = max(longest.get(end, 1), min(length, self.in_a_row))

    def known_to(self, viewer: Viewer) -> State:
        return {
            "size": self.size,
            "in_a_row": self.in_a_row,
            "line_score": -1 if self.parameters["anti"] else 1,
            "wraps": self.parameters["wrap"],
            "board": [list(row) for row in self.board],
            "last_move": list(self.last_move) if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        row, column = point = divmod(action, self.size)
        facts = {
            "row": row,
            "column": column,
            "own_line": self.longest[seat].get(point, 1),
            "opponent_line": self.longest[1 - seat].get(point, 1),
        }
        return NamedMove(f"{letter(column)}{self.size - row}", facts, (f"{row},{column}",))

    def ending(self) -> str:
        black, white = self.engine.returns()
        if black == white:
            return "The board is full, so it is a draw."
        winner = 0 if black > white else 1
        if self.parameters["anti"]:
            return f"{{{1 - winner}}} has {self.in_a_row} in a row, so {{{winner}}} wins."
        return f"{{{winner}}} wins with {self.in_a_row} in a row."

    def picture(self, state: State) -> Frame:
        board, last = state["board"], state["last_move"]
        frame = {
            **as_grid(board),
            "kind": "lines",
            "pieces": "stones",
            "columns": [letter(column) for column in range(self.size)],
            "rows": list(range(self.size, 0, -1)),
            "last": last,
            "lines": line_through(board, last, self.in_a_row),
        }
        if last and state["wraps"]:  # a line over the edge cannot be one stroke, so its stones are marked
            row, column = last
            for down, right in _DIRECTIONS:
                line = self._line(board, board[row][column], (row, column), down, right)
                if len(line) >= self.in_a_row:
                    frame["last"] = [list(point) for point in line]
        return frame

    def _line(self, board: Board, seat: int, point: Point, down: int, right: int) -> list[Point]:
        """A point and the seat's stones in line with it, in order. A full ring goes round again."""
        before = self._run(board, seat, point, -down, -right)
        return [*reversed(before), point, *self._run(board, seat, point, down, right)]

    def _run(self, board: Board, seat: int, start: Point, down: int, right: int) -> list[Point]:
        run: list[Point] = []
        point = self._step(start, down, right)
        while point and len(run) < self.in_a_row and (point == start or board[point[0]][point[1]] == seat):
            run.append(point)
            point = self._step(point, down, right)
        return run

    def _step(self, point: Point, down: int, right: int) -> Point | None:
        row, column = point[0] + down, point[1] + right
        if self.parameters["wrap"]:
            return row % self.size, column % self.size
        return (row, column) if 0 <= row < self.size and 0 <= column < self.size else None


GUIDE = Gomoku
