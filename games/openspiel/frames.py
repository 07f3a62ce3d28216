"""What a game that has no guide tells bots beyond `observation`, and its frames for the plain viewer."""

import re
from collections.abc import Callable, Mapping, Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

from games.openspiel.catalogue import catalogue
from games.openspiel.guide import Frame, Viewer, result_in_words
from games.openspiel.moves import MadeMove, made_move, plain_name
from games.openspiel.parameters import SpielSettings, is_cooperative, is_perfect
from games.openspiel.readable import readable_view, whole_position
from games.referee import Choice, Table


def _clobber(text: str) -> Frame:
    *rows, columns = text.split()
    width = len(columns)
    grid = [row[-width:] for row in rows]
    return {"grid": grid, "seats": "ox", "columns": columns, "rows": [row[:-width] for row in rows]}


def _mnk(text: str) -> Frame:
    return {"grid": text.split(), "seats": "xo", "pieces": "marks"}


def _othello(text: str) -> Frame:
    rows = [line.split() for line in text.splitlines() if line[:1].isdigit()]
    return {
        "grid": ["".join(row[1:-1]).replace("-", ".") for row in rows],
        "seats": "xo",
        "pieces": "stones",
        "columns": list(ascii_lowercase[: len(rows)]),
        "rows": [row[0] for row in rows],
    }


BOARDS: Mapping[str, Callable[[str], Frame]] = {"clobber": _clobber, "mnk": _mnk, "othello": _othello}


class RawNarrator:
    """The `Narrator` of a game that has no guide."""

    def __init__(self, table: Table[SpielSettings], number: int, game: Any, state: Any) -> None:
        name = table.settings.game
        self._table = table
        self._number = number
        self._state = state
        self._listing = catalogue().games[name]
        self._board = BOARDS.get(name)
        self._kind = game.get_type()
        self._is_perfect = is_perfect(self._kind)
        self._has_begun = False
        self._has_forfeits = False
        self._grid: Sequence[str] = ()
        self._moves: list[MadeMove] = []  # those that are being made
        # By seat: the moves that it knows of, from its own latest one on. All of a long game's moves in
        # every turn would cost the square of its length.
        self._recent: list[list[MadeMove]] = [[] for _ in range(table.seats)]
        self._told: set[Viewer] = set()  # those who have had a frame of the latest step

    def fields(self, seat: int, actions: Sequence[int]) -> dict[str, Any]:
        moves = [move.for_bots() for move in self._recent[seat]]
        return {"view": readable_view(self._state, seat), "moves": moves}

    def begin_turn(self, seats: Sequence[int]) -> None:
        if not self._has_begun:
            self._has_begun = True
            games = self._table.settings.games
            self._show(
                lambda _: f"Game {self._number + 1} of {games} begins." if games > 1 else "The game begins."
            )
        elif not self._is_perfect:
            behind = [seat for seat in seats if seat not in self._told]
            self._show(lambda viewer: f"{{{viewer}}} is to move." if viewer in behind else "")

    def before(self, moves: Mapping[int, int]) -> None:
        if not (self._table.live or self._table.watched):
            return
        state = self._state
        made = {seat: action for seat, action in moves.items() if seat < 0 or state.legal_actions(seat)}
        self._moves = [made_move(self._listing, state, seat, action) for seat, action in made.items()]
        for seat, recent in enumerate(self._recent):
            if seat in made:
                recent.clear()
            recent.extend(move for move in self._moves if move.is_known_to(seat))

    def choices(self, seat: int, actions: Sequence[int]) -> list[Choice]:
        return [Choice(each, plain_name(self._state, seat, each), self._cells_of(each)) for each in actions]

    def _cells_of(self, action: int) -> tuple[str, ...]:
        """Where to click for an action: the cell that it would fill, or else the piece's way."""
        if not self._board:
            return ()
        board = self._board(str(self._state.child(action)))
        changes = _changes(self._grid, board["grid"])
        if "pieces" in board:  # there, pieces never move
            cells = [each for each in changes if each.before == "."]
        else:
            cells = sorted(changes, key=lambda each: each.after != ".")
        return tuple(f"{each.row},{each.column}" for each in cells)

    def after(self) -> None:
        if self._has_begun and self._table.watched:
            self._told = {seat for seat in range(self._table.seats) if self._caption(seat)}
            self._show(self._caption)

    def _caption(self, viewer: Viewer) -> str:
        return " ".join(_in_a_sentence(move) for move in self._moves if move.is_known_to(viewer))

    def fault(self, seat: int, verdict: str) -> None:
        self._has_forfeits = True
        self._show(lambda _: f"{{{seat}}} forfeits the game: {verdict.replace('_', ' ')}.")

    def end(self, returns: Sequence[float], scores: Sequence[float]) -> None:
        games = self._table.settings.games
        self._show(lambda _: self._result(returns, self._has_forfeits))
        if self._number + 1 == games > 1:
            self._show(lambda _: f"The match is over. {self._result(scores, may_have_forfeits=True)}")

    def _result(self, scores: Sequence[float], may_have_forfeits: bool) -> str:
        amounts = [f"{round(amount, 4) + 0:g}".replace("-", "−") for amount in scores]  # + 0 turns -0 into 0
        if len(scores) == 1 or (is_cooperative(self._kind) and len(set(scores)) == 1):
            return f"The score is {amounts[0]}."
        if may_have_forfeits and len(set(scores)) == 1:  # then it need not be a draw
            return f"The scores are equal, at {amounts[0]}."
        if sorted(scores) in ([-1, 1], [0, 0]):
            return result_in_words(scores)
        listed = ", ".join(f"{{{seat}}} {amount}" for seat, amount in enumerate(amounts))
        return f"{result_in_words(scores)} Scores: {listed}."

    def _show(self, caption: Callable[[Viewer], str]) -> None:
        """Adds a frame. A viewer with no caption gets none, since a frame tells that something happened."""
        if not self._table.watched:
            return
        whole = {**self._picture(), "caption": words} if (words := caption("all")) else None

        def views(seat: int | None) -> Frame | None:
            if self._is_perfect:
                return whole
            if not (words := caption(seat)):
                return None
            if seat is None:
                return {"caption": words}
            return {"caption": words, "text": readable_view(self._state, seat)}

        self._table.show(whole, views)

    def _picture(self) -> Frame:
        if not self._board:
            return {"text": whole_position(self._state)}
        board = self._board(str(self._state))
        before = self._grid
        self._grid = board["grid"]
        placed = [[each.row, each.column] for each in _changes(before, self._grid) if each.before == "."]
        return {**board, "last": placed or None}


class _Change(NamedTuple):
    row: int
    column: int
    before: str
    after: str


def _changes(before: Sequence[str], after: Sequence[str]) -> list[_Change]:
    """The cells that differ between two grids."""
    return [
        _Change(row, column, was[column], cell)
        for row, (was, now) in enumerate(zip(before, after, strict=False))
        for column, cell in enumerate(now)
        if was[column] != cell
    ]


def _in_a_sentence(move: MadeMove) -> str:
    name = move.name.replace("{", "(").replace("}", ")").rstrip("!")  # braces would stand for a seat's name
    if move.seat < 0:
        return f"Chance: {name}."
    has_words = re.search("[A-Za-z]{4}", name)  # such as "Draw stock", where others are like "e4"
    return f"{{{move.seat}}}: {name}." if has_words else f"{{{move.seat}}} plays {name}."
