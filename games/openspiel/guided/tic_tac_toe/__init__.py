"""Tic-tac-toe."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import as_grid, empty_board, letter, line_through
from games.referee import RuleOfThumb

_SIZE = 3
_LINES_THROUGH = ((3, 2, 3), (2, 4, 2), (3, 2, 3))


class TicTacToe(Guide):
    other_names = ("tictactoe", "noughts and crosses", "Xs and Os", "three in a row", "3 in a row")
    games = 6
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(says="Marks the cell that lies on the most lines", worth="move.lines")
    fields: ClassVar = {
        "board": "The rows from the top, each from the left. A cell has the seat of its mark, or `null`",
        "last_move": "The `[row, column]` of the latest mark, from 0. It is `null` before the first move",
    }
    move_fields: ClassVar = {
        "row": "The cell's row, from 0 at the top",
        "column": "The cell's column, from 0 at the left",
        "lines": "How many of the 8 lines go through the cell: 4 in the middle, 3 in a corner, and else 2",
    }
    example_turn = 6
    frame_ms = 800

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.board = empty_board(_SIZE, _SIZE)
        self.last_move: tuple[int, int] | None = None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        row, column = divmod(action, _SIZE)
        self.board[row][column] = seat
        self.last_move = row, column

    def known_to(self, viewer: Viewer) -> State:
        return {
            "board": [list(row) for row in self.board],
            "last_move": list(self.last_move) if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        row, column = divmod(action, _SIZE)
        facts = {"row": row, "column": column, "lines": _LINES_THROUGH[row][column]}
        return NamedMove(f"{letter(column)}{row + 1}", facts, (f"{row},{column}",))

    def picture(self, state: State) -> Frame:
        return {
            **as_grid(state["board"]),
            "pieces": "marks",
            "columns": "abc",
            "rows": "123",
            "last": state["last_move"],
            "lines": line_through(state["board"], state["last_move"], _SIZE),
        }


GUIDE = TicTacToe
