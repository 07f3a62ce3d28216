"""A game's position, its endings, and the openings that it can start from.

OpenSpiel makes the moves, which are named as in UCI. White is 0.
"""

from collections import Counter
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from games.openspiel import import_pyspiel

_pyspiel = import_pyspiel()
_CHESS = _pyspiel.load_game("chess")
_move_of = _pyspiel.chess.action_to_move
_EMPTY_SQUARES = str.maketrans({"/": "", **{str(count): "." * count for count in range(1, 9)}})

Ending: TypeAlias = Literal["checkmate", "stalemate", "repetition", "fifty_moves", "insufficient_material"]


class ChessPosition:
    """A position with its history. A `fen` must be sound, since OpenSpiel does not check it."""

    def __init__(self, fen: str | None = None) -> None:
        self._state = _CHESS.new_initial_state(fen) if fen else _CHESS.new_initial_state()
        self._seen: Counter[tuple[str, ...]] = Counter()
        self.moves: list[str] = []
        self._look()

    def _look(self) -> None:
        board = self._state.board()
        # OpenSpiel's own parser also takes other notations, and prints to stderr what it cannot take.
        self._actions = {_move_of(action, board).to_lan(): action for action in self._state.legal_actions()}
        self.fen: str = board.to_fen()
        placement, side, castling, en_passant, quiet_plies, _ = self.fen.split()
        self.turn = "wb".index(side)
        # OpenSpiel tells positions apart by a capture en passant even if it is illegal. FIDE does not.
        if en_passant != "-" and not any(self._is_pawn_move_to(en_passant, move) for move in self._actions):
            en_passant = "-"
        key = placement, side, castling, en_passant
        self._seen[key] += 1
        self.ending: Ending | None = None
        if self._seen[key] == 3:
            self.ending = "repetition"
        elif not self._actions and not board.has_legal_moves():
            self.ending = "checkmate" if any(self._state.returns()) else "stalemate"
        elif not self._actions:
            self.ending = "fifty_moves" if int(quiet_plies) >= 100 else "insufficient_material"

    def _is_pawn_move_to(self, square: str, move: str) -> bool:
        if move[2:4] != square:
            return False
        row = 8 - int(move[1])
        column = ord(move[0]) - ord("a")
        return self.squares()[8 * row + column] in "Pp"

    def squares(self) -> str:
        """A letter as in FEN or a dot for each square, from a8 to h1."""
        return self.fen.partition(" ")[0].translate(_EMPTY_SQUARES)

    def legal_moves(self) -> list[str]:
        return [] if self.ending else sorted(self._actions)

    def allows(self, move: object) -> bool:
        return isinstance(move, str) and move in self._actions and not self.ending

    def san(self, move: str) -> str:
        """A legal move in standard algebraic notation."""
        return str(self._state.action_to_string(self._actions[move]))

    def play(self, move: str) -> None:
        self._state.apply_action(self._actions[move])
        self.moves.append(move)
        self._look()

    def could_mate(self, side: int) -> bool:
        """Whether a side has the material for a mate, given all possible help from the other."""
        squares = self.squares()
        white = "".join(each.lower() for each in squares if each in "PNBRQ")
        black = "".join(each for each in squares if each in "pnbrq")
        own, other = (black, white) if side else (white, black)
        if own == "n":  # the king must be hemmed in by its own pieces, and a queen would take the knight
            return bool(set(other) - {"q"})
        if set(own) == {"b"}:  # likewise, and a rook or a queen would step in between
            colours = {(at + at // 8) % 2 for at, each in enumerate(squares) if each in "Bb"}
            return len(colours) == 2 or bool(set(other) & {"p", "n"})
        return bool(own)


class Opening(NamedTuple):
    """A well-known line of four moves a side, from openings.txt."""

    name: str
    moves: tuple[str, ...]


def _read_opening(line: str) -> Opening:
    moves, _, name = line.partition("  ")
    return Opening(name, tuple(moves.split()))


OPENINGS = tuple(
    map(_read_opening, Path(__file__).with_name("openings.txt").read_text(encoding="utf-8").splitlines())
)


def opening_for(seed: int) -> Opening:
    """Formats give a game and its return one seed, so each bot plays an opening from both sides."""
    return OPENINGS[int(Random(seed).random() * len(OPENINGS))]
