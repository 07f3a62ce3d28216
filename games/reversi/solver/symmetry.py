"""A position's one form among its rotations and reflections: eight on a square board, and four on another."""

from functools import cache

from games.reversi.rules import Position, Shape, squares_in


@cache
def _mappings(shape: Shape) -> list[dict[int, int]]:
    found = []
    for swap in (False, True) if shape.rows == shape.columns else (False,):
        for columns in (range(shape.columns), range(shape.columns)[::-1]):
            for rows in (range(shape.rows), range(shape.rows)[::-1]):
                images = {each: (columns[each % 8], rows[each // 8]) for each in shape.squares}
                found.append(
                    {each: 1 << (8 * x + y if swap else 8 * y + x) for each, (x, y) in images.items()}
                )
    return found


def canonical(position: Position) -> Position:
    own, other = list(squares_in(position.own)), list(squares_in(position.other))
    images = (
        (sum(map(bits.__getitem__, own)), sum(map(bits.__getitem__, other)))
        for bits in _mappings(position.shape)
    )
    return Position(position.shape, *min(images), position.is_black)
