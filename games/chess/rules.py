"""A game's position, its endings, and the openings that it can start from.

OpenSpiel makes the moves, which are named as in UCI. White is 0.
"""

import re
from collections import Counter
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from games import BadOpening
from games.chess.fen import squares_of
from games.openspiel import import_pyspiel

_pyspiel = import_pyspiel()
_CHESS = _pyspiel.load_game("chess")
_move_of = _pyspiel.chess.action_to_move
_SAN = re.compile(r"O-O(-O)?|[NBRQK][a-h]?[1-8]?x?[a-h][1-8]|([a-h][1-8]?x?)?[a-h][1-8](=[NBRQ])?")

Ending: TypeAlias = Literal["checkmate", "stalemate", "repetition", "fifty_moves", "insufficient_material"]


class ChessPosition:
    """A position with its history. A `fen` must be sound, since OpenSpiel does not check it."""

    def __init__(self, fen: str | None = None) -> None:
        self._state = _CHESS.new_initial_state(fen) if fen else _CHESS.new_initial_state()
        self._seen: Counter[tuple[str, ...]] = Counter()
        self.first_fen = fen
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
        return squares_of(self.fen.partition(" ")[0])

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


class BookLine:
    """Moves in standard algebraic notation, checked one by one. It is much quicker than a `ChessPosition`."""

    def __init__(self, fen: str | None) -> None:
        self.fen = fen
        self.sans: list[str] = []
        self._state = _CHESS.new_initial_state(fen) if fen else _CHESS.new_initial_state()

    @property
    def is_over(self) -> bool:
        return bool(self._state.is_terminal())

    def play(self, written: str) -> int:
        """Returns OpenSpiel's number for the move."""
        san = written.rstrip("+#")
        if not _SAN.fullmatch(san) and not _SAN.fullmatch(san := _respelt(san)):
            raise BadOpening(f"{written!r:.50} is not a move.")
        if self.is_over:
            raise BadOpening(f"The game is already over before {written}.")
        action: int = self._state.parse_move_to_action(san)
        if action < 0:
            raise BadOpening(
                f"{written} is illegal or ambiguous in the position {self._state.board().to_fen()}."
            )
        self._state.apply_action(action)
        self.sans.append(san)
        return action

    def play_and_name(self, written: str) -> str:
        """Like `play`, and returns the move's name in UCI."""
        board = self._state.clone().board()
        return str(_move_of(self.play(written), board).to_lan())


def _respelt(move: str) -> str:
    """A move in the standard's spelling, for the likes of 0-0, e2-e4 and e8Q."""
    if move.startswith(("0-0", "o-o")):
        return move.replace("0", "O").upper()
    return re.sub("(?<=[18])=?([NBRQnbrq])$", lambda found: f"={found[1].upper()}", move.replace("-", ""))


class Opening(NamedTuple):
    """How a game starts: a well-known line from openings.txt, or an entry of a book."""

    name: str
    moves: tuple[str, ...]
    fen: str | None = None  # of the position before the moves, unless that is the usual one


def _read_opening(line: str) -> Opening:
    moves, _, name = line.partition("  ")
    return Opening(name, tuple(moves.split()))


OPENINGS = tuple(
    map(_read_opening, Path(__file__).with_name("openings.txt").read_text(encoding="utf-8").splitlines())
)


def opening_for(seed: int) -> Opening:
    """Formats give a game and its return one seed, so each bot plays an opening from both sides."""
    return OPENINGS[int(Random(seed).random() * len(OPENINGS))]
