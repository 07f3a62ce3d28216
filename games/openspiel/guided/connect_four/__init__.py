"""Connect Four."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import as_grid, empty_board, line_through
from games.referee import RuleOfThumb


class ConnectFour(Guide):
    other_names = ("connect 4", "four in a row", "4 in a row", "ConnectX", "four in a line")
    house_bots = ("random", "greedy", "search")
    rule_of_thumb = RuleOfThumb(
        says="Plays as near the middle column as it can",
        worth="-abs(move.column - (state.columns - 1) / 2)",
    )
    fields: ClassVar = {
        "rows": "The height of the board",
        "columns": "The width of the board",
        "in_a_row": "How many discs in a line win",
        "board": "The rows from the top, each from the left. A cell has the seat of its disc, or `null`",
        "last_move": "The `[row, column]` of the latest disc, from 0. It is `null` before the first move",
    }
    move_fields: ClassVar = {
        "column": "The column, from 0 at the left. Its name counts from 1, as people do",
        "row": "The row in which the disc comes to rest, from 0 at the top",
    }
    example_turn = 13

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.board = empty_board(parameters["rows"], parameters["columns"])
        self.free_rows = [parameters["rows"] - 1] * parameters["columns"]  # the lowest in each column
        self.last_move: tuple[int, int] | None = None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, column),) = moves.items()
        row = self.free_rows[column]
        self.board[row][column] = seat
        self.free_rows[column] -= 1
        self.last_move = row, column

    def known_to(self, viewer: Viewer) -> State:
        return {
            "rows": self.parameters["rows"],
            "columns": self.parameters["columns"],
            "in_a_row": self.parameters["x_in_row"],
            "board": [list(row) for row in self.board],
            "last_move": list(self.last_move) if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        facts = {"column": action, "row": self.free_rows[action]}
        return NamedMove(f"column {action + 1}", facts, (str(action),))

    def picture(self, state: State) -> Frame:
        return {
            **as_grid(state["board"]),
            "kind": "holes",
            "columns": list(range(1, state["columns"] + 1)),
            "last": state["last_move"],
            "lines": line_through(state["board"], state["last_move"], state["in_a_row"]),
        }


GUIDE = ConnectFour
