"""Boards and lines of play as people write them."""

import re

from games.reversi.rules import SQUARES, Position, Shape, squares_in

_SYMBOLS = {**dict.fromkeys("XB*", "X"), **dict.fromkeys("OW", "O"), **dict.fromkeys("-._", "-")}
_SIDES = {"X": True, "B": True, "BLACK": True, "O": False, "W": False, "WHITE": False}


class BadPosition(ValueError):
    pass


def read_shape(text: str) -> Shape:
    if not (found := re.fullmatch(r"([468])(?:[x×]([468]))?", text.strip().lower())):
        raise BadPosition(f"A size is 4, 6 or 8, or rows by columns such as 4x6, not {text!r:.30}.")
    return Shape(int(found[2] or found[1]), int(found[1]))


def read_position(size: str | None, board: str | None, side: str = "X") -> Position:
    """A typed position. Without a board, the start. Without a size, the board must be square."""
    if side.upper() not in _SIDES:
        raise BadPosition(f"The side to move is X (black) or O (white), not {side!r:.30}.")
    is_black = _SIDES[side.upper()]
    if board is None:
        start = Position.start(read_shape(size or "8"))
        return start if is_black else start.passed()
    cells = re.sub(r"[\s/]", "", board[:1000]).upper()
    if strange := next((each for each in cells if each not in _SYMBOLS), None):
        raise BadPosition(f"The board has {strange!r}, but a square is X (black), O (white) or - (empty).")
    shape = read_shape(size or {16: "4", 36: "6"}.get(len(cells), "8"))
    if len(cells) != len(shape.squares):
        wanted = f"{shape} has {len(shape.squares)}" if size else "it takes 16, 36 or 64"
        raise BadPosition(f"The board has {len(cells)} squares, but {wanted}.")
    signs = {square: _SYMBOLS[cell] for square, cell in zip(shape.squares, cells, strict=True)}
    black = sum(1 << square for square, sign in signs.items() if sign == "X")
    white = sum(1 << square for square, sign in signs.items() if sign == "O")
    _check_possible(shape, black | white)
    return Position(shape, black, white) if is_black else Position(shape, white, black, False)


def _check_possible(shape: Shape, discs: int) -> None:
    start = Position.start(shape)
    reached = start.own | start.other
    if reached & ~discs:
        raise BadPosition("No game can reach this board: the four centre squares are never empty.")
    frontier = list(squares_in(reached))
    for square in frontier:
        for other in squares_in(discs & ~reached):
            if abs(other % 8 - square % 8) <= 1 and abs(other // 8 - square // 8) <= 1:
                reached |= 1 << other
                frontier.append(other)
    if reached != discs:
        raise BadPosition("No game can reach this board: some discs are not connected to the centre.")


def read_line(start: Position, text: str) -> list[tuple[str, Position]]:
    """Each move of a line such as `c2b4c5`, with the position after it and any forced pass."""
    position = start.settled()
    line = []
    letters = re.sub(r"pass|[\s,]", "", text[:1000].lower())
    for number, at in enumerate(range(0, len(letters), 2), 1):
        name = letters[at : at + 2]
        if name not in SQUARES or not position.legal() >> SQUARES[name] & 1:
            raise BadPosition(f"Move {number}, {name!r}, is not legal.")
        position = position.after(SQUARES[name]).settled()
        line.append((name, position))
    return line
