"""Dots and boxes."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.boards import as_grid, empty_board, letter
from games.referee import RuleOfThumb


class BoxSide(NamedTuple):
    direction: str  # "horizontal" or "vertical"
    row: int  # of its top or left dot
    column: int

    @property
    def dots(self) -> tuple[list[int], list[int]]:
        if self.direction == "horizontal":
            return [self.row, self.column], [self.row, self.column + 1]
        return [self.row, self.column], [self.row + 1, self.column]

    @property
    def name(self) -> str:
        return "-".join(f"{letter(column)}{row + 1}" for row, column in self.dots)


class DotsAndBoxes(Guide):
    other_names = ("boxes", "squares", "dots", "dots & boxes", "pigs in a pen", "la pipopipette")
    games = 10
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(says="Closes a box whenever it can", worth="move.closes")
    fields: ClassVar = {
        "rows": "How many rows of boxes there are",
        "columns": "How many columns of boxes there are",
        "horizontal": "By a dot's row and column, the seat that drew the line to its right, or `null`",
        "vertical": "By a dot's row and column, the seat that drew the line below it, or `null`",
        "boxes": "The rows from the top, each from the left. A box has the seat that won it, or `null`",
        "sides": "For each box, in the same order, how many of its 4 sides are drawn",
        "scores": "How many boxes each seat has",
        "last_move": "The `direction`, `row` and `column` of the latest line. It is `null` at the start",
    }
    move_fields: ClassVar = {
        "direction": '`"horizontal"` or `"vertical"`',
        "row": "The row of the line's top or left dot, from 0 at the top",
        "column": "The column of that dot, from 0 at the left",
        "boxes": "The `[row, column]` of each box that has the line as a side: one or two",
        "closes": "How many boxes the line closes: 0, 1 or 2",
        "opens": "How many boxes get their third side from the line, so that the next line can close them",
    }
    example_turn = 10

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.rows: int = parameters["num_rows"]
        self.columns: int = parameters["num_cols"]
        self.drawn = {
            "horizontal": empty_board(self.rows + 1, self.columns),
            "vertical": empty_board(self.rows, self.columns + 1),
        }
        self.lines = [  # by action
            BoxSide(direction, row, column)
            for direction, rows in self.drawn.items()
            for row in range(len(rows))
            for column in range(len(rows[row]))
        ]
        self.boxes = empty_board(self.rows, self.columns)
        self.sides = [[0] * self.columns for _ in range(self.rows)]
        self.scores = [0, 0]
        self.last_move: BoxSide | None = None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        line = self.last_move = self.lines[action]
        self.drawn[line.direction][line.row][line.column] = seat
        for row, column in self._boxes_beside(line):
            self.sides[row][column] += 1
            if self.sides[row][column] == 4:
                self.boxes[row][column] = seat
                self.scores[seat] += 1

    def known_to(self, viewer: Viewer) -> State:
        return {
            "rows": self.rows,
            "columns": self.columns,
            "horizontal": [list(row) for row in self.drawn["horizontal"]],
            "vertical": [list(row) for row in self.drawn["vertical"]],
            "boxes": [list(row) for row in self.boxes],
            "sides": [list(row) for row in self.sides],
            "scores": list(self.scores),
            "last_move": self.last_move._asdict() if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        line = self.lines[action]
        boxes = self._boxes_beside(line)
        sides = [self.sides[row][column] for row, column in boxes]
        facts = {**line._asdict(), "boxes": boxes, "closes": sides.count(3), "opens": sides.count(2)}
        return NamedMove(line.name, facts, (line.name,))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        move = self.move(seat, action)
        if move.facts["closes"] == 2:
            return f"{{{seat}}} closes two boxes with {move.name}."
        if move.facts["closes"] == 1:
            return f"{{{seat}}} closes a box with {move.name}."
        return f"{{{seat}}} draws {move.name}."

    def ending(self) -> str:
        fewer, more = sorted(self.scores)
        if fewer == more:
            return f"It is a draw, {more} to {fewer}."
        return f"{{{self.scores.index(more)}}} wins {more} to {fewer}."

    def picture(self, state: State) -> Frame:
        lines = []
        for line in self.lines:
            seat = state[line.direction][line.row][line.column]
            start, end = line.dots
            if seat is None:
                lines.append({"from": start, "to": end, "cell": line.name})
            else:
                lines.append(
                    {"from": start, "to": end, "seat": seat, "last": line._asdict() == state["last_move"]}
                )
        return {
            **as_grid(state["boxes"]),
            "kind": "dots",
            "columns": [letter(column) for column in range(self.columns + 1)],
            "rows": list(range(1, self.rows + 2)),
            "lines": lines,
            "notes": ["1 box" if score == 1 else f"{score} boxes" for score in state["scores"]],
        }

    def _boxes_beside(self, line: BoxSide) -> list[list[int]]:
        direction, row, column = line
        before = [row - 1, column] if direction == "horizontal" else [row, column - 1]
        return [
            box for box in (before, [row, column]) if 0 <= box[0] < self.rows and 0 <= box[1] < self.columns
        ]


GUIDE = DotsAndBoxes
