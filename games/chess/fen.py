"""Checks a position in FEN, since OpenSpiel takes whatever it is given."""

import re
from functools import lru_cache

from games import BadOpening

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
POSITION = r"((?:[1-8pnbrqkPNBRQK]{1,8}/){7}[1-8pnbrqkPNBRQK]{1,8})[ \t]+([wb])[ \t]+(-|[A-HKQa-hkq]{1,4})"
POSITION += r"[ \t]+(-|[a-h][36])"
"""The first four fields, which EPD has too: the pieces, the side to move, castling and en passant."""

_FEN = re.compile(POSITION + r"(?:[ \t]+([0-9]{1,4})(?:[ \t]+([0-9]{1,4}))?)?")
_EMPTY_SQUARES = str.maketrans({"/": "", **{str(count): "." * count for count in range(1, 9)}})
_CASTLING = {
    "K": ("e1", "h1", "KR"),
    "Q": ("e1", "a1", "KR"),
    "k": ("e8", "h8", "kr"),
    "q": ("e8", "a8", "kr"),
}
_STRAIGHT = ((0, 1), (0, -1), (1, 0), (-1, 0))  # in rows and columns
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_JUMPS = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))


def squares_of(placement: str) -> str:
    """A letter as in FEN or a dot for each square, from a8 to h1."""
    return placement.translate(_EMPTY_SQUARES)


def checked_fen(text: str) -> str:
    """A sound position with all six fields. The last two may be left out of `text`."""
    if not (found := _FEN.fullmatch(text.strip())):
        raise BadOpening(f"{text!r:.100} is not a position in FEN.")
    placement, side, castling, en_passant, quiet_plies, move_number = found.groups()
    if not all(map(_is_whole_rank, placement.split("/"))):
        raise BadOpening("Each rank must have eight squares.")
    squares = squares_of(placement)
    _check_pieces(squares)
    _check_castling(squares, castling)
    if _is_in_check(squares if side == "b" else _from_blacks_side(squares)):
        raise BadOpening("The side that is not to move is in check.")
    if en_passant != "-":
        _check_en_passant(squares, side, en_passant)
    rights = "".join(each for each in _CASTLING if each in castling) or "-"
    counters = f"{int(quiet_plies or 0)} {max(int(move_number or 1), 1)}"
    return f"{placement} {side} {rights} {en_passant} {counters}"


@lru_cache(maxsize=4096)
def _is_whole_rank(rank: str) -> bool:
    return len(squares_of(rank)) == 8 and not re.search("[1-8]{2}", rank)


def _piece_at(squares: str, name: str) -> str:
    row = 8 - int(name[1])
    column = ord(name[0]) - ord("a")
    return squares[8 * row + column]


def _from_blacks_side(squares: str) -> str:
    return squares[::-1].swapcase()


def _check_pieces(squares: str) -> None:
    if squares.count("K") != 1 or squares.count("k") != 1:
        raise BadOpening("Each side must have one king.")
    if "p" in (squares[:8] + squares[-8:]).lower():
        raise BadOpening("A pawn stands on the first or the last rank.")
    if len(re.findall("[A-Z]", squares)) > 16 or len(re.findall("[a-z]", squares)) > 16:
        raise BadOpening("A side has more than 16 pieces.")


def _check_castling(squares: str, castling: str) -> None:
    for right in castling.strip("-"):
        if right not in _CASTLING:
            raise BadOpening(
                f"The castling rights {castling} are those of Chess960, which is not played here."
            )
        king, rook, pieces = _CASTLING[right]
        if _piece_at(squares, king) + _piece_at(squares, rook) != pieces:
            raise BadOpening(
                f"The castling right {right} needs the king on {king} and a rook on {rook}."
                " Chess960 is not played here."
            )


def _check_en_passant(squares: str, side: str, target: str) -> None:
    ranks, wanted = ("765", "..p") if side == "w" else ("234", "..P")
    found = "".join(_piece_at(squares, target[0] + rank) for rank in ranks)
    if target[1] != ranks[1] or found != wanted:
        raise BadOpening(f"No pawn has just passed {target}, the square for a capture en passant.")


def _is_in_check(squares: str) -> bool:
    """Whether White's king is attacked."""
    king_row, king_column = divmod(squares.index("K"), 8)

    def first_piece(step: tuple[int, int], reach: int) -> str:
        for distance in range(1, reach + 1):
            row = king_row + distance * step[0]
            column = king_column + distance * step[1]
            if not (0 <= row < 8 and 0 <= column < 8):
                break
            if (piece := squares[8 * row + column]) != ".":
                return piece
        return "."

    attacks = (
        ("rq", _STRAIGHT, 7),
        ("bq", _DIAGONAL, 7),
        ("n", _JUMPS, 1),
        ("k", _STRAIGHT + _DIAGONAL, 1),
        ("p", ((-1, -1), (-1, 1)), 1),
    )
    return any(first_piece(step, reach) in pieces for pieces, steps, reach in attacks for step in steps)
