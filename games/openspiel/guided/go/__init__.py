"""Go."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import Board, as_grid
from games.openspiel.guided.go.stones import Point, Stones, territories
from games.referee import RuleOfThumb

_LETTERS = "ABCDEFGHJKLMNOPQRST"  # Go has no column I
_PASS = NamedMove(
    "Pass",
    {
        "is_pass": 1,
        "row": None,
        "column": None,
        "captures": 0,
        "liberties": 0,
        "fills_eye": 0,
        "repeats": 0,
    },
)


class Go(Guide):
    other_names = ("weiqi", "baduk", "igo", "wei-chi")
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Captures what it can, and passes rather than fill its own eyes or repeat a board",
        worth="move.captures - move.is_pass - 2 * move.fills_eye - 10 * move.repeats",
    )
    fields: ClassVar = {
        "size": "How many rows the board has, and how many columns",
        "komi": "The points that White gets at the end, including those for a handicap",
        "board": "The rows from the top, each from the left. A point has the seat of its stone, or `null`",
        "last_move": "The `[row, column]` of the latest move, from 0. It is `null` at first and after a pass",
        "passes": "How many passes in a row were just made. If it is 1, your pass ends the game",
        "ko": "The `[row, column]` where the ko rule forbids the next stone, or `null`",
        "moves_left": "How many more moves the game may have, for both players together",
    }
    move_fields: ClassVar = {
        "is_pass": "1 for the pass, and 0 for a stone",
        "row": "The point's row, from 0 at the top. It is `null` for a pass",
        "column": "The point's column, from 0 at the left. It is `null` for a pass",
        "captures": "How many stones the move captures",
        "liberties": "How many liberties the new stone's group has after the move. It is 0 for a pass",
        "fills_eye": "1 if all the point's neighbours are your own stones, and else 0",
        "repeats": "1 if the move repeats an earlier board, which ends the game as a draw, and else 0",
    }
    example_turn = 36
    cover_parameters: ClassVar = {"board_size": 9}
    frame_ms = 250

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.size: int = parameters["board_size"]
        self.komi: float = parameters["komi"] + (parameters["handicap"] if parameters["handicap"] > 1 else 0)
        self.pass_action = self.size**2
        self.stones = Stones(self.size)
        black = engine.observation_tensor(0)[: self.size**2]
        self.handicap_stones = [self._point_of(action) for action, is_set in enumerate(black) if is_set]
        for point in self.handicap_stones:
            self.stones.place(0, point)
        self.earlier_boards = {self.stones.code}
        self.has_repeated = False
        self.last_move: Point | None = None
        self.ko: Point | None = None
        self.passes = 0
        self.max_moves: int = max(2, engine.get_game().max_game_length())  # the engine always allows 2
        self.moves_left = self.max_moves

    def facts(self) -> dict[str, Any]:
        return {
            **self.parameters,
            "max_game_length": self.max_moves,
            "whole_komi": f"{self.komi:g}",
            "handicap_stones": [self._name_of(point) for point in self.handicap_stones],
            "last_letter": _LETTERS[self.size - 1],
        }

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        self.moves_left -= 1
        self.ko = None
        if action == self.pass_action:
            self.last_move = None
            self.passes += 1
            return
        self.last_move = self._point_of(action)
        self.passes = 0
        group, captured, code = self.stones.place(seat, self.last_move)
        if len(captured) == len(group.stones) == len(group.liberties) == 1:
            (self.ko,) = captured
        self.has_repeated = code in self.earlier_boards
        self.earlier_boards.add(code)

    def known_to(self, viewer: Viewer) -> State:
        return {
            "size": self.size,
            "komi": self.komi,
            "board": [list(row) for row in self.stones.board],
            "last_move": list(self.last_move) if self.last_move else None,
            "passes": self.passes,
            "ko": list(self.ko) if self.ko else None,
            "moves_left": self.moves_left,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        if action == self.pass_action:
            return _PASS
        row, column = point = self._point_of(action)
        group, captured, code = self.stones.placement_of(seat, point)
        facts = {
            "is_pass": 0,
            "row": row,
            "column": column,
            "captures": len(captured),
            "liberties": len(group.liberties),
            "fills_eye": int(self.stones.is_eye(seat, point)),
            "repeats": int(code in self.earlier_boards),
        }
        return NamedMove(self._name_of(point), facts, (f"{row},{column}",))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        if action == self.pass_action:
            return f"{{{seat}}} passes."
        move = self.move(seat, action)
        if move.facts["captures"] > 1:
            return f"{{{seat}}} takes {move.facts['captures']} stones with {move.name}."
        if move.facts["captures"] == 1:
            return f"{{{seat}}} takes a stone with {move.name}."
        return f"{{{seat}}} plays {move.name}."

    def ending(self) -> str:
        if self.has_repeated:
            return "The board is the same as before, so it is a draw."
        black, white = self._points_on(self.stones.board)
        if black == white:
            return "It is a draw."
        winner = 0 if black > white else 1
        return f"{{{winner}}} wins by {_points_in_words(abs(black - white))}."

    def picture(self, state: State) -> Frame:
        frame = {
            **as_grid(state["board"]),
            "kind": "lines",
            "pieces": "stones",
            "columns": _LETTERS[: self.size],
            "rows": list(range(self.size, 0, -1)),
            "last": state["last_move"],
        }
        if state["passes"] == 2 or state["moves_left"] == 0:
            frame["notes"] = [_points_in_words(points) for points in self._points_on(state["board"])]
            frame["areas"] = [
                {
                    "from": [row + 0.3, column + 0.3],
                    "to": [row + 0.7, column + 0.7],
                    "seat": seat,
                    "piece": True,
                }
                for (row, column), seat in sorted(territories(state["board"]).items())
            ]
        return frame

    def _points_on(self, board: Board) -> tuple[float, float]:
        owners = [*territories(board).values(), *(seat for row in board for seat in row)]
        return owners.count(0), owners.count(1) + self.komi

    def _point_of(self, action: int) -> Point:
        from_bottom, column = divmod(action, self.size)
        return self.size - 1 - from_bottom, column

    def _name_of(self, point: Point) -> str:
        return f"{_LETTERS[point[1]]}{self.size - point[0]}"


def _points_in_words(points: float) -> str:
    return "1 point" if points == 1 else f"{points:g} points"


GUIDE = Go
