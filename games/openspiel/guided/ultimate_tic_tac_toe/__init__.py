"""Ultimate tic-tac-toe. Small boards, and the cells in each, are numbered from 0 to 8, row by row."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import as_grid, empty_board, letter
from games.referee import RuleOfThumb

_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
_PLACES = (
    *("top left", "top middle", "top right"),
    *("middle left", "centre", "middle right"),
    *("bottom left", "bottom middle", "bottom right"),
)
_BORDERS = [
    *({"from": [at, 0], "to": [at, 9]} for at in (3, 6)),
    *({"from": [0, at], "to": [9, at]} for at in (3, 6)),
]


class UltimateTicTacToe(Guide):
    other_names = ("super tic-tac-toe", "ultimate tictactoe", "ultimate noughts and crosses", "UTTT")
    house_bots = ("random", "greedy", "search")
    rule_of_thumb = RuleOfThumb(
        says="Wins a small board if it can, and else tries not to give its opponent a free choice",
        worth="2 * move.wins_board - move.gives_choice",
    )
    fields: ClassVar = {
        "board": "All 9 rows from the top, each from the left. A cell has the seat of its mark, or `null`",
        "winners": "For each small board, from 0 to 8, the seat that has won it, or `null`",
        "open_boards": "The small boards that are neither won nor full. It is empty when the game is over",
        "current_board": "The small board in which you must mark a cell, or `null` if you must choose one",
        "last_move": "The `[row, column]` of the latest mark, from 0. It is `null` before the first mark",
    }
    move_fields: ClassVar = {
        "small_board": "The small board that you choose, or in which you mark a cell, from 0 to 8",
        "cell": "The cell in that small board, from 0 to 8. It is `null` when you choose a board",
        "row": "The cell's row in `board`, from 0 at the top. It is `null` when you choose a board",
        "column": "The cell's column in `board`, from 0 at the left. It is `null` when you choose a board",
        "wins_board": "1 if the mark wins its small board, and else 0. It is 0 when you choose a board",
        "gives_choice": "1 if the mark sends your opponent to a closed board, and else 0",
    }
    example_turn = 38

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.board = empty_board(9, 9)
        self.small_boards = empty_board(9, 9)  # the same marks, by small board and cell
        self.winners: list[int | None] = [None] * 9
        self.open_boards = list(range(9))
        self.current: int | None = None
        self.last_move: tuple[int, int] | None = None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        if self.current is None:
            self.current = action
            return
        row, column = self.last_move = _square(self.current, action)
        self.board[row][column] = seat
        cells = self.small_boards[self.current]
        cells[action] = seat
        if _lines_in(cells):
            self.winners[self.current] = seat
        if self.winners[self.current] == seat or None not in cells:
            self.open_boards.remove(self.current)
        if _lines_in(self.winners):
            self.open_boards = []
        self.current = action if action in self.open_boards else None

    def known_to(self, viewer: Viewer) -> State:
        return {
            "board": [list(row) for row in self.board],
            "winners": list(self.winners),
            "open_boards": list(self.open_boards),
            "current_board": self.current,
            "last_move": list(self.last_move) if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        if self.current is None:
            no_mark = {"cell": None, "row": None, "column": None, "wins_board": 0, "gives_choice": 0}
            facts = {"small_board": action, **no_mark}
            return NamedMove(f"{_PLACES[action]} board", facts, (f"board-{action}",))
        row, column = _square(self.current, action)
        cells = list(self.small_boards[self.current])
        cells[action] = seat
        wins = bool(_lines_in(cells))
        closes_own_target = action == self.current and (wins or None not in cells)
        facts = {
            "small_board": self.current,
            "cell": action,
            "row": row,
            "column": column,
            "wins_board": int(wins),
            "gives_choice": int(closes_own_target or action not in self.open_boards),
        }
        return NamedMove(f"{letter(column)}{row + 1}", facts, (f"{row},{column}",))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        move = self.move(seat, action)
        place = _PLACES[move.facts["small_board"]]
        if self.current is None:
            return f"{{{seat}}} chooses the {place} board."
        if move.facts["wins_board"]:
            return f"{{{seat}}} takes the {place} board with {move.name}."
        return f"{{{seat}}} plays {move.name}."

    def picture(self, state: State) -> Frame:
        won = [(small, seat) for small, seat in enumerate(state["winners"]) if seat is not None]
        areas = [{**_area(small), "seat": seat, "piece": True} for small, seat in won]
        if state["current_board"] is None:
            areas += [{**_area(small), "cell": f"board-{small}"} for small in state["open_boards"]]
        else:
            areas.append(_area(state["current_board"]))
        winning_lines = [
            {"from": _middle(first), "to": _middle(last), "last": True}
            for first, _, last in _lines_in(state["winners"])
        ]
        return {
            **as_grid(state["board"]),
            "pieces": "marks",
            "columns": "abcdefghi",
            "rows": "123456789",
            "last": state["last_move"],
            "areas": areas,
            "lines": _BORDERS + winning_lines,
        }


def _lines_in(nine: Sequence[int | None]) -> list[tuple[int, int, int]]:
    return [(a, b, c) for a, b, c in _LINES if nine[a] is not None and nine[a] == nine[b] == nine[c]]


def _square(small: int, cell: int) -> tuple[int, int]:
    """The row and column on the whole board."""
    return 3 * (small // 3) + cell // 3, 3 * (small % 3) + cell % 3


def _area(small: int) -> dict[str, Any]:
    row, column = _square(small, 0)
    return {"from": [row, column], "to": [row + 3, column + 3]}


def _middle(small: int) -> list[float]:
    row, column = _square(small, 0)
    return [row + 1.5, column + 1.5]


GUIDE = UltimateTicTacToe
