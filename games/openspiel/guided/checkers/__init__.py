"""Checkers, by the English rules. Each jump of a series is a move of its own."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import empty_board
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

_DIRECTIONS = ((-1, -1), (-1, 1), (1, 1), (1, -1))  # in the order of the engine's actions
_SEATS = {"o": 0, "8": 0, "+": 1, "*": 1}  # by the engine's signs
_KINGS = "8*"
_DRAW_AFTER = 40  # moves without a capture


class Checkers(Guide):
    other_names = ("draughts", "English draughts", "American checkers", "chequers", "dames", "damas")
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Moves to a square where the piece cannot be captured at once, and makes a king if it can",
        worth="move.crowns - 2 * move.exposed",
    )
    fields: ClassVar = {
        "rows": "The height of the board",
        "columns": "The width of the board",
        "board": "The rows from the top, each from the left. A square has the seat of its piece, or `null`",
        "kings": "The `[row, column]` of each piece that is a king, of both seats. Both count from 0",
        "jumping": "The `[row, column]` of the piece that has captured and must jump again, or `null`",
        "moves_without_capture": f"How many moves in a row had no capture. At {_DRAW_AFTER} it is a draw",
        "last_move": LAST_MOVE_FIELD,
    }
    move_fields: ClassVar = {
        **STEP_FIELDS,
        "crowns": "1 if the move makes the piece a king, and 0 if not",
        "exposed": "1 if a piece of your opponent's could jump over it where it lands, and 0 if not",
    }
    example_turn = 13

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.rows: int = parameters["rows"]
        self.columns: int = parameters["columns"]
        self.pieces = {  # the engine's sign for the piece on each square
            (row, column): sign
            for row, signs in enumerate(signs_of(engine, self.columns))
            for column, sign in enumerate(signs)
            if sign in _SEATS
        }
        self.last_step: PieceMove | None = None
        self.last_seat: int | None = None
        self.moves_without_capture = 0

    @staticmethod
    def engine_fault(parameters: Mapping[str, Any]) -> str | None:
        if parameters["columns"] > parameters["rows"]:
            return "With more columns than rows, it gives a second jump to the wrong piece."
        return None

    def facts(self) -> dict[str, Any]:
        state = self.known_to(None)
        counts = [pieces_of(state, seat) for seat in (0, 1)]
        return {**self.parameters, "pieces": counts, "draw_after": _DRAW_AFTER}

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        step = self._step(action)
        self.pieces[step.end] = _KINGS[seat] if self._crowns(seat, step) else self.pieces[step.start]
        for square in _emptied_by(step):
            del self.pieces[square]
        self.moves_without_capture = 0 if step.is_capture else self.moves_without_capture + 1
        self.last_step = step
        self.last_seat = seat

    def known_to(self, viewer: Viewer) -> State:
        board = empty_board(self.rows, self.columns)
        for (row, column), sign in self.pieces.items():
            board[row][column] = _SEATS[sign]
        moves_again = self.engine.current_player() == self.last_seat
        return {
            "rows": self.rows,
            "columns": self.columns,
            "board": board,
            "kings": sorted(list(square) for square, sign in self.pieces.items() if sign in _KINGS),
            "jumping": list(self.last_step.end) if self.last_step and moves_again else None,
            "moves_without_capture": self.moves_without_capture,
            "last_move": self.last_step.as_last_move() if self.last_step else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        step = self._step(action)
        facts = {"crowns": int(self._crowns(seat, step)), "exposed": int(self._is_exposed(seat, step))}
        return step.named(self.rows, facts)

    def picture(self, state: State) -> Frame:
        frame = draw_chessboard(state)
        grid = [list(row) for row in frame["grid"]]
        for row, column in state["kings"]:
            grid[row][column] = grid[row][column].upper()
        return {**frame, "grid": ["".join(row) for row in grid], "kings": "XO"}

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        step = self._step(action)
        start, end = square_name(step.start, self.rows), square_name(step.end, self.rows)
        if step.is_capture:
            words = f"{{{seat}}} jumps from {start} to {end} and captures a piece."
        else:
            words = f"{{{seat}}} moves from {start} to {end}."
        return f"{words} The piece becomes a king." if self._crowns(seat, step) else words

    def ending(self) -> str:
        if self.moves_without_capture == _DRAW_AFTER:
            return f"It is a draw, after {_DRAW_AFTER} moves without a capture."
        if self.last_step is None:
            return "It is a draw: the board is too small for a first move."
        winner = self.engine.returns().index(1)
        if pieces_of(self.known_to(None), 1 - winner):
            return f"{{{winner}}} wins, because {{{1 - winner}}} cannot move."
        return f"{{{winner}}} wins by capturing every piece."

    def _step(self, action: int) -> PieceMove:
        square, kind = divmod(action, 2 * len(_DIRECTIONS))
        direction, jumps = divmod(kind, 2)
        row, column = divmod(square, self.columns)
        down, right = _DIRECTIONS[direction]
        length = 2 if jumps else 1
        return PieceMove((row, column), (row + length * down, column + length * right), bool(jumps))

    def _crowns(self, seat: int, step: PieceMove) -> bool:
        far_row = 0 if seat == 0 else self.rows - 1
        return step.end[0] == far_row and self.pieces[step.start] not in _KINGS

    def _is_exposed(self, seat: int, step: PieceMove) -> bool:
        row, column = step.end
        if row in (0, self.rows - 1) or column in (0, self.columns - 1):
            return False
        emptied = _emptied_by(step)
        for down, right in _DIRECTIONS:
            before, behind = (row - down, column - right), (row + down, column + right)
            sign = self.pieces.get(before)
            if sign is None or _SEATS[sign] == seat or before in emptied:
                continue
            is_forward = down == (1 if seat == 0 else -1)  # for the opponent
            if (is_forward or sign in _KINGS) and (behind not in self.pieces or behind in emptied):
                return True
        return False


def _emptied_by(step: PieceMove) -> list[tuple[int, int]]:
    jumped = (step.start[0] + step.end[0]) // 2, (step.start[1] + step.end[1]) // 2
    return [step.start, jumped] if step.is_capture else [step.start]


GUIDE = Checkers
