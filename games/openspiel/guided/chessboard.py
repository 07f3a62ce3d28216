"""What checkers and Breakthrough share: pieces that move between squares named as in chess."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from games.openspiel.guide import Frame, NamedMove, State
from games.openspiel.guided.boards import as_grid, letter

LAST_MOVE_FIELD = (
    "The latest move, `from` one `[row, column]` `to` another. It is `null` before the first move"
)
STEP_FIELDS = {
    "from_row": "The row that the piece leaves, from 0 at the top",
    "from_column": "The column that it leaves, from 0 at the left",
    "to_row": "The row in which it lands",
    "to_column": "The column in which it lands",
    "captures": "1 if the move captures a piece, and 0 if not",
}


class PieceMove(NamedTuple):
    """One move of one piece. A square is its row and column."""

    start: tuple[int, int]
    end: tuple[int, int]
    is_capture: bool

    def as_last_move(self) -> dict[str, list[int]]:
        return {"from": list(self.start), "to": list(self.end)}

    def named(self, rows: int, more_facts: Mapping[str, int]) -> NamedMove:
        sign = "x" if self.is_capture else "-"
        name = square_name(self.start, rows) + sign + square_name(self.end, rows)
        facts = {
            "from_row": self.start[0],
            "from_column": self.start[1],
            "to_row": self.end[0],
            "to_column": self.end[1],
            "captures": int(self.is_capture),
            **more_facts,
        }
        return NamedMove(name, facts, tuple(f"{row},{column}" for row, column in (self.start, self.end)))


def square_name(square: tuple[int, int], rows: int) -> str:
    return f"{letter(square[1])}{rows - square[0]}"


def signs_of(engine: Any, columns: int) -> list[str]:
    """The rows of the engine's text, without its labels."""
    return [line[-columns:] for line in str(engine).split("\n")[:-2]]


def pieces_of(state: State, seat: int) -> int:
    return sum(row.count(seat) for row in state["board"])


def draw_chessboard(state: State) -> Frame:
    counts = [pieces_of(state, seat) for seat in (0, 1)]
    return {
        **as_grid(state["board"]),
        "kind": "checkered",
        "columns": [letter(column) for column in range(state["columns"])],
        "rows": list(range(state["rows"], 0, -1)),
        "last": list(state["last_move"].values()) if state["last_move"] else None,
        "notes": ["1 piece" if count == 1 else f"{count} pieces" for count in counts],
    }
