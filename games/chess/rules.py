"""A game's position and its endings. OpenSpiel makes the moves, which are named as in UCI. White is 0."""

from collections import Counter
from typing import Literal, TypeAlias

from games.spiel import import_pyspiel

_pyspiel = import_pyspiel()
_CHESS, _move_of = _pyspiel.load_game("chess"), _pyspiel.chess.action_to_move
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
        return (
            move[2:4] == square and self.squares()[8 * (8 - int(move[1])) + ord(move[0]) - ord("a")] in "Pp"
        )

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
        white, black = ([each for each in squares if each in kinds] for kinds in ("PNBRQ", "pnbrq"))
        own, other = ("".join(each).lower() for each in ((black, white) if side else (white, black)))
        if own == "n":  # the king must be hemmed in by its own pieces, and a queen would take the knight
            return bool(set(other) - {"q"})
        if set(own) == {"b"}:  # likewise, and a rook or a queen would step in between
            colours = {(at + at // 8) % 2 for at, each in enumerate(squares) if each in "Bb"}
            return len(colours) == 2 or bool(set(other) & {"p", "n"})
        return bool(own)
