"""Draws Battleship's two seas as one grid with a gap. Seat 0's sea is on the left."""

from collections.abc import Mapping
from typing import Any

from games.openspiel.guide import Frame, State
from games.openspiel.guided.boards import letter

# By the seat whose sea it is. A hit is a piece of the seat that shot, and has a crown if it sank a ship.
_SIGNS = (
    {None: ".", "miss": "•", "hit": "o", "sunk": "O"},
    {None: ".", "miss": "•", "hit": "x", "sunk": "X"},
)


def squares_of(ship: Mapping[str, Any]) -> list[tuple[int, int]]:
    row, column = ship["row"], ship["column"]
    if ship["direction"] == "horizontal":
        return [(row, column + at) for at in range(ship["length"])]
    return [(row + at, column) for at in range(ship["length"])]


def cell_of(owner: int, row: int, column: int, columns: int) -> str:
    """The name of what a person clicks for a square of a seat's sea."""
    return f"{row},{_left_edge(owner, columns) + column}"


def draw_seas(state: State) -> Frame:
    columns = state["columns"]
    seas = [
        ["".join(_SIGNS[owner][answer] for answer in row) for row in sea]
        for owner, sea in enumerate(state["seas"])
    ]
    areas = []
    for owner, ships in enumerate(state["ships"]):
        left = _left_edge(owner, columns)
        for ship in ships or ():
            last_row, last_column = squares_of(ship)[-1]
            corners = {
                "from": [ship["row"], left + ship["column"]],
                "to": [last_row + 1, left + last_column + 1],
            }
            areas.append({**corners, "seat": owner})
    letters = "".join(letter(column).upper() for column in range(columns))
    afloat = [placed - lost for placed, lost in zip(state["ships_placed"], state["ships_lost"], strict=True)]
    return {
        "grid": [f"{left} {right}" for left, right in zip(*seas, strict=True)],
        "seats": "xo",
        "kings": "XO",
        "columns": f"{letters} {letters}",
        "rows": list(range(1, state["rows"] + 1)),
        "edges": [["left"], ["right"]],
        "areas": areas,
        "last": [
            [shot["row"], _left_edge(1 - shot["seat"], columns) + shot["column"]]
            for shot in state["shots"][-1:]
        ],
        "notes": [f"Ships {afloat[seat]}, shots {state['shots_left'][seat]}" for seat in (0, 1)],
    }


def _left_edge(owner: int, columns: int) -> int:
    return owner * (columns + 1)
