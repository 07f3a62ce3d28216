"""Hex."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import Board, as_grid, empty_board, letter
from games.referee import RuleOfThumb

_NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


class Hex(Guide):
    other_names = ("Nash", "Polygon", "Con-tac-tix", "connection game")
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Plays as near as it can to the short diagonal, which joins all four sides",
        worth="-abs(move.row + move.column + 1 - (state.rows + state.columns) / 2)",
    )
    fields: ClassVar = {
        "rows": "The height of the board",
        "columns": "The width of the board",
        "board": "The rows from the top, each from the left. A cell has the seat of its stone, or `null`",
        "last_move": "The `[row, column]` of the latest stone, from 0. It is `null` before the first move",
    }
    move_fields: ClassVar = {
        "row": "The row of your new stone, from 0 at the top",
        "column": "The column of your new stone, from 0 at the left",
        "is_swap": "Whether this move is the swap. It is always `false` in a contest without the swap rule",
    }
    example_turn = 40
    frame_ms = 400

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        # The engine knows whether the size comes from `board_size`, or from `num_rows` and `num_cols`.
        super().__init__(engine, {**parameters, **engine.get_game().get_parameters()})
        self.rows: int = self.parameters["num_rows"]
        self.columns: int = self.parameters["num_cols"]
        self.swap_action = self.rows * self.columns
        self.board = empty_board(self.rows, self.columns)
        self.last_move: tuple[int, int] | None = None

    @staticmethod
    def engine_fault(parameters: Mapping[str, Any]) -> str | None:
        # A side that is left at its usual 11 follows `board_size`.
        rows, columns = (
            parameters["board_size"] if parameters[side] == 11 else parameters[side]
            for side in ("num_rows", "num_cols")
        )
        if parameters["swap"] and columns > rows:
            return "With more columns than rows, a swap can put the stone off the board."
        return None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        row, column = self._cell_of(action)
        if action == self.swap_action:
            self.board = empty_board(self.rows, self.columns)
        self.board[row][column] = seat
        self.last_move = row, column

    def known_to(self, viewer: Viewer) -> State:
        return {
            "rows": self.rows,
            "columns": self.columns,
            "board": [list(row) for row in self.board],
            "last_move": list(self.last_move) if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        row, column = self._cell_of(action)
        facts = {"row": row, "column": column, "is_swap": action == self.swap_action}
        if action == self.swap_action:
            return NamedMove("Swap", facts)
        return NamedMove(f"{letter(column)}{row + 1}", facts, (f"{row},{column}",))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        if moves.get(1) == self.swap_action:
            return "{1} swaps, and takes over the first stone."
        return super().caption(moves, viewer)

    def ending(self) -> str:
        if self.engine.returns()[0] > 0:
            return "{0} joins top and bottom, and wins."
        return "{1} joins left and right, and wins."

    def picture(self, state: State) -> Frame:
        return {
            **as_grid(state["board"]),
            "kind": "hexes",
            "columns": [letter(column) for column in range(self.columns)],
            "rows": list(range(1, self.rows + 1)),
            "edges": [["top", "bottom"], ["left", "right"]],
            "last": winning_chain(state["board"]) or state["last_move"],
        }

    def _cell_of(self, action: int) -> tuple[int, int]:
        if action == self.swap_action:
            first_move: int = self.engine.history()[0]
            row, column = divmod(first_move, self.columns)
            return divmod(column * self.columns + row, self.columns)
        return divmod(action, self.columns)


def winning_chain(board: Board) -> list[list[int]]:
    """The cells of a shortest chain that joins a seat's two sides. It is empty if there is none."""
    for seat, last in enumerate((len(board) - 1, len(board[0]) - 1)):
        # Seat 0 crosses the rows and seat 1 the columns, so `cell[seat]` is how far a chain has come.
        stones = [
            (row, column)
            for row, cells in enumerate(board)
            for column, owner in enumerate(cells)
            if owner == seat
        ]
        chains = [[cell] for cell in stones if cell[seat] == 0]
        unreached = {cell for cell in stones if cell[seat] > 0}
        for chain in chains:  # the list grows, with the shortest chains first
            row, column = chain[-1]
            if chain[-1][seat] == last:
                return [list(cell) for cell in chain]
            for down, right in _NEIGHBOURS:
                if (cell := (row + down, column + right)) in unreached:
                    unreached.remove(cell)
                    chains.append([*chain, cell])
    return []


GUIDE = Hex
