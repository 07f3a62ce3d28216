"""Battleship. Only its owner ever sees a ship. Everyone sees each shot and what is announced of it."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer, result_in_words
from games.openspiel.guided.battleship.picture import cell_of, draw_seas, squares_of
from games.openspiel.guided.boards import letter
from games.referee import RuleOfThumb

_DIRECTIONS = (None, "horizontal", "vertical")  # in the order of the engine's actions. A shot has none


class Battleship(Guide):
    other_names = ("battleships", "sea battle", "naval battle")
    games = 9
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Shoots at a new square: beside a hit if it can, and else near the middle",
        worth="100 * move.hits_beside - 1000 * move.repeats"
        " - abs(move.row - state.rows / 2) - abs(move.column - state.columns / 2)",
    )
    fields: ClassVar = {
        "rows": "The height of each sea",
        "columns": "The width of each sea",
        "ship_lengths": "The length of each ship of a player, in the order in which they are placed",
        "ship_values": "What each of those ships is worth",
        "phase": '`"placing"` until all ships are placed, and then `"shooting"`',
        "ships_placed": "By seat, how many ships it has placed",
        "ships": "By seat, its ships, each with the `row` and `column` of its top left square, "
        "its `direction` and its `length`. In place of your opponent's list there is `null`",
        "seas": "By seat, the shots that fell in its sea: the rows from the top, each from the left. "
        'A square has `null`, or the latest answer for it: `"miss"`, `"hit"` or `"sunk"`. '
        "You shoot at `seas[1 - seat]`",
        "ships_lost": "By seat, how many of its ships have sunk",
        "shots_left": "By seat, how many shots it still has",
        "shots": "All shots of both players, oldest first. Each has the `seat` that shot, a `row`, "
        "a `column` and an `answer`",
    }
    move_fields: ClassVar = {
        "row": "The row of the shot, or of the ship's top left square, from 0 at the top",
        "column": "The column of that square, from 0 at the left",
        "direction": 'For a ship, `"horizontal"` or `"vertical"`. For a shot, `null`',
        "repeats": "1 if you have shot at this square before, and 0 if not. For a ship it is 0",
        "hits_beside": 'How many of the four squares beside this one have `"hit"`. For a ship it is 0',
    }
    example_turn = 39

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.rows: int = parameters["board_height"]
        self.columns: int = parameters["board_width"]
        self.lengths = [int(each) for each in _items(parameters["ship_sizes"])]
        self.values = [float(each) for each in _items(parameters["ship_values"])]
        self.ships: list[list[dict[str, Any]]] = [[], []]
        self.answers: list[dict[tuple[int, int], str]] = [{}, {}]  # by the seat whose sea it is
        self.ships_lost = [0, 0]
        self.shots_left: list[int] = [parameters["num_shots"]] * 2
        self.shots: list[dict[str, Any]] = []

    def facts(self) -> dict[str, Any]:
        return {**self.parameters, "fleet": list(zip(self.lengths, self.values, strict=True))}

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        row, column, direction = self._decode(action)
        if direction:
            self.ships[seat].append(self._next_ship(seat, row, column, direction))
            return
        answer = self._answer(1 - seat, (row, column))
        if answer == "sunk" and (row, column) not in self.answers[1 - seat]:
            self.ships_lost[1 - seat] += 1
        self.answers[1 - seat][row, column] = answer
        self.shots_left[seat] -= 1
        self.shots.append({"seat": seat, "row": row, "column": column, "answer": answer})

    def known_to(self, viewer: Viewer) -> State:
        return {
            "rows": self.rows,
            "columns": self.columns,
            "ship_lengths": list(self.lengths),
            "ship_values": list(self.values),
            "phase": "placing" if len(self.ships[1]) < len(self.lengths) else "shooting",
            "ships_placed": [len(ships) for ships in self.ships],
            "ships": [
                [dict(ship) for ship in ships] if viewer in (seat, "all") else None
                for seat, ships in enumerate(self.ships)
            ],
            "seas": [
                [[answers.get((row, column)) for column in range(self.columns)] for row in range(self.rows)]
                for answers in self.answers
            ],
            "ships_lost": list(self.ships_lost),
            "shots_left": list(self.shots_left),
            "shots": [dict(shot) for shot in self.shots],
        }

    def move(self, seat: int, action: int) -> NamedMove:
        row, column, direction = self._decode(action)
        facts = {"row": row, "column": column, "direction": direction, "repeats": 0, "hits_beside": 0}
        if direction:
            squares = squares_of(self._next_ship(seat, row, column, direction))
            ends = [squares[0], squares[-1]] if len(squares) > 1 else squares
            cells = tuple(cell_of(seat, *end, self.columns) for end in ends)
            return NamedMove("-".join(_name(*end) for end in ends), facts, cells)
        answers = self.answers[1 - seat]
        beside = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        facts["repeats"] = int((row, column) in answers)
        facts["hits_beside"] = [answers.get(square) for square in beside].count("hit")
        return NamedMove(_name(row, column), facts, (cell_of(1 - seat, row, column, self.columns),))

    def picture(self, state: State) -> Frame:
        return draw_seas(state)

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        row, column, direction = self._decode(action)
        if direction and viewer in (seat, "all"):
            return f"{{{seat}}} places a ship on {self.move(seat, action).name}."
        if direction:
            return f"{{{seat}}} places a ship in secret."
        square = _name(row, column)
        if (row, column) in self.answers[1 - seat]:
            return f"{{{seat}}} shoots at {square} again, which does no harm."
        return {
            "miss": f"{{{seat}}} shoots at {square} and misses.",
            "hit": f"{{{seat}}} shoots at {square} and hits.",
            "sunk": f"{{{seat}}} shoots at {square} and sinks a ship!",
        }[self._answer(1 - seat, (row, column))]

    def ending(self) -> str:
        result = result_in_words(self.engine.returns())
        return f"{result} Ships sunk: {self.ships_lost[1]} by {{0}}, and {self.ships_lost[0]} by {{1}}."

    def _decode(self, action: int) -> tuple[int, int, str | None]:
        kind, square = divmod(action, self.rows * self.columns)
        return *divmod(square, self.columns), _DIRECTIONS[kind]

    def _next_ship(self, seat: int, row: int, column: int, direction: str) -> dict[str, Any]:
        length = self.lengths[len(self.ships[seat])]
        return {"row": row, "column": column, "direction": direction, "length": length}

    def _answer(self, owner: int, square: tuple[int, int]) -> str:
        for ship in self.ships[owner]:
            squares = squares_of(ship)
            if square in squares:
                is_sunk = all(each == square or each in self.answers[owner] for each in squares)
                return "sunk" if is_sunk else "hit"
        return "miss"


def _items(text: str) -> list[str]:
    """Of a parameter such as "[2;3;3]"."""
    return text.strip().strip("[]").split(";")


def _name(row: int, column: int) -> str:
    return f"{letter(column).upper()}{row + 1}"


GUIDE = Battleship
