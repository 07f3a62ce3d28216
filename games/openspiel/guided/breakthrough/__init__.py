"""Breakthrough."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.chessboard import (
    LAST_MOVE_FIELD,
    STEP_FIELDS,
    PieceMove,
    draw_chessboard,
    pieces_of,
    signs_of,
    square_name,
)
from games.referee import RuleOfThumb

_DIRECTIONS = ((1, -1), (1, 0), (1, 1), (-1, -1), (-1, 0), (-1, 1))  # in the order of the engine's actions
_SEATS = {"b": 0, "w": 1, ".": None}  # by the engine's signs


class Breakthrough(Guide):
    other_names = ("break through", "pawn race")
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Moves the piece that is nearest to the far row, and likes to capture",
        worth="3 * move.captures - 2 * move.rows_left",
    )
    fields: ClassVar = {
        "rows": "The height of the board",
        "columns": "The width of the board",
        "board": "The rows from the top, each from the left. A square has the seat of its piece, or `null`",
        "last_move": LAST_MOVE_FIELD,
    }
    move_fields: ClassVar = {
        **STEP_FIELDS,
        "rows_left": "How many more moves the piece then needs to reach the far row. A move with 0 wins",
    }
    example_turn = 31

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.rows: int = parameters["rows"]
        self.columns: int = parameters["columns"]
        self.board = [[_SEATS[sign] for sign in signs] for signs in signs_of(engine, self.columns)]
        self.last_step: PieceMove | None = None

    def facts(self) -> dict[str, Any]:
        return {**self.parameters, "pieces": pieces_of(self.known_to(None), 0)}

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        step = self._step(action)
        self.board[step.start[0]][step.start[1]] = None
        self.board[step.end[0]][step.end[1]] = seat
        self.last_step = step

    def known_to(self, viewer: Viewer) -> State:
        return {
            "rows": self.rows,
            "columns": self.columns,
            "board": [list(row) for row in self.board],
            "last_move": self.last_step.as_last_move() if self.last_step else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        step = self._step(action)
        return step.named(self.rows, {"rows_left": abs(self._far_row(seat) - step.end[0])})

    def picture(self, state: State) -> Frame:
        return {**draw_chessboard(state), "edges": [["bottom"], ["top"]]}

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        step = self._step(action)
        start, end = square_name(step.start, self.rows), square_name(step.end, self.rows)
        if step.is_capture:
            return f"{{{seat}}} moves from {start} to {end} and captures a piece."
        return f"{{{seat}}} moves from {start} to {end}."

    def ending(self) -> str:
        winner = self.engine.returns().index(1)
        if winner in self.board[self._far_row(winner)]:
            return f"{{{winner}}} wins by reaching the far row."
        return f"{{{winner}}} wins by capturing every piece."

    def _far_row(self, seat: int) -> int:
        return self.rows - 1 if seat == 0 else 0

    def _step(self, action: int) -> PieceMove:
        square, kind = divmod(action, 2 * len(_DIRECTIONS))
        direction, captures = divmod(kind, 2)
        row, column = divmod(square, self.columns)
        down, right = _DIRECTIONS[direction]
        return PieceMove((row, column), (row + down, column + right), bool(captures))


GUIDE = Breakthrough
