"""Quoridor, for two players."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import as_grid, empty_board, letter
from games.openspiel.guided.quoridor.paths import Square, steps_to_row
from games.referee import RuleOfThumb


class Quoridor(Guide):
    other_names = ("corridor", "quorridor", "walls and pawns", "maze race")
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Walks the shortest way to its goal, and places no walls",
        worth="move.steps_saved",
    )
    fields: ClassVar = {
        "size": "The height and the width of the board",
        "pawns": "By seat, the `[row, column]` of its pawn, from 0 at the top left",
        "goal_rows": "By seat, the row that its pawn must reach",
        "steps_to_goal": "By seat, the length of its shortest way to that row, if no pawn were in the way",
        "walls": "The walls on the board, oldest first. Each has the `seat` that placed it, and a `row`, "
        "a `column` and a `direction`, as in a move",
        "walls_left": "By seat, how many walls it may still place",
        "moves_left": "How many more moves, of both players together, end the game in a draw",
        "last_move": "The `seat`, `row`, `column` and `direction` of the latest move, or `null` at the start",
    }
    move_fields: ClassVar = {
        "row": "The row to which the pawn moves. For a wall, the upper of the two rows that it touches",
        "column": "The column to which the pawn moves. For a wall, the left of the two that it touches",
        "direction": 'For a wall, `"horizontal"` or `"vertical"`. For a move of the pawn, `null`',
        "steps_saved": "How much shorter a move of the pawn makes your shortest way. It is negative if the "
        "way gets longer. For a wall it is always 0, whatever the wall does",
    }
    example_turn = 13

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        game = engine.get_game()
        self.size: int = parameters["board_size"]
        self.wall_count: int = game.get_parameters()["wall_count"]  # its default follows from the size
        self.most_moves: int = game.max_game_length()
        self.pawns = [(self.size - 1, self.size // 2), (0, self.size // 2)]
        self.goal_rows = [0, self.size - 1]
        self.walls: list[dict[str, Any]] = []
        self.walls_left = [max(self.wall_count, 0)] * 2
        self.last_move: dict[str, Any] | None = None
        self.steps = self._measure()

    def facts(self) -> dict[str, Any]:
        starts = [_name(*pawn, None) for pawn in self.pawns]
        return {**self.parameters, "wall_count": self.wall_count, "limit": self.most_moves, "starts": starts}

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        row, column, direction = self._decode(seat, action)
        self.last_move = {"seat": seat, "row": row, "column": column, "direction": direction}
        if direction:
            self.walls.append(self.last_move)
            self.walls_left[seat] -= 1
            self.steps = self._measure()
        else:
            self.pawns[seat] = row, column

    def known_to(self, viewer: Viewer) -> State:
        return {
            "size": self.size,
            "pawns": [list(pawn) for pawn in self.pawns],
            "goal_rows": list(self.goal_rows),
            "steps_to_goal": [self.steps[seat][pawn] for seat, pawn in enumerate(self.pawns)],
            "walls": [dict(wall) for wall in self.walls],
            "walls_left": list(self.walls_left),
            "moves_left": self.most_moves - self.engine.move_number(),
            "last_move": dict(self.last_move) if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        row, column, direction = self._decode(seat, action)
        name = _name(row, column, direction)
        saved = 0 if direction else self.steps[seat][self.pawns[seat]] - self.steps[seat][row, column]
        facts = {"row": row, "column": column, "direction": direction, "steps_saved": saved}
        return NamedMove(name, facts, (name if direction else f"{row},{column}",))

    def picture(self, state: State) -> Frame:
        size, last = state["size"], state["last_move"]
        board = empty_board(size, size)
        for seat, (row, column) in enumerate(state["pawns"]):
            board[row][column] = seat
        walls = [
            {**_groove(wall["row"], wall["column"], wall["direction"], 2), "seat": wall["seat"]}
            for wall in state["walls"]
        ]
        if last and last["direction"]:
            walls[-1]["last"] = True
        return {
            **as_grid(board),
            "columns": [letter(column) for column in range(size)],
            "rows": list(range(1, size + 1)),
            "edges": [["top"], ["bottom"]],
            "last": [last["row"], last["column"]] if last and not last["direction"] else None,
            "lines": [*walls, *_wall_targets(size)] if any(state["walls_left"]) else walls,
            "notes": ["1 wall" if count == 1 else f"{count} walls" for count in state["walls_left"]],
        }

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        row, column, direction = self._decode(seat, action)
        name = _name(row, column, direction)
        if direction:
            return f"{{{seat}}} places a wall at {name}."
        if abs(row - self.pawns[seat][0]) + abs(column - self.pawns[seat][1]) > 1:
            return f"{{{seat}}} jumps to {name}."
        return f"{{{seat}}} moves to {name}."

    def ending(self) -> str:
        returns = self.engine.returns()
        if not any(returns):
            return f"It is a draw, after {self.most_moves} moves."
        return f"{{{returns.index(1)}}} wins by reaching the far side."

    def _measure(self) -> list[dict[Square, int]]:
        return [steps_to_row(goal, self.size, self.walls) for goal in self.goal_rows]

    def _decode(self, seat: int, action: int) -> tuple[int, int, str | None]:
        """A move's row, column and direction. The engine counts both the squares and the grooves between."""
        y, x = divmod(action, 2 * self.size - 1)
        if y % 2 or x % 2:
            return y // 2, x // 2, "horizontal" if y % 2 else "vertical"
        down, right = y // 2 - 1, x // 2 - 1  # the action is that of a pawn on b2
        row, column = self.pawns[seat]
        length = 2 if (row + down, column + right) == self.pawns[1 - seat] else 1
        return row + length * down, column + length * right, None


def _name(row: int, column: int, direction: str | None) -> str:
    return f"{letter(column)}{row + 1}{direction[0] if direction else ''}"


def _groove(row: int, column: int, direction: str, length: int) -> dict[str, Any]:
    """The ends of a line that begins where a wall does."""
    if direction == "horizontal":
        return {"from": (row + 1, column), "to": (row + 1, column + length)}
    return {"from": (row, column + 1), "to": (row + length, column + 1)}


@cache
def _wall_targets(size: int) -> list[dict[str, Any]]:
    """What a person clicks to place a wall: its first half."""
    return [
        {**_groove(row, column, direction, 1), "cell": _name(row, column, direction)}
        for row in range(size - 1)
        for column in range(size - 1)
        for direction in ("horizontal", "vertical")
    ]


GUIDE = Quoridor
