"""The frames of an OpenSpiel game's replay, for the plain viewer."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeAlias

from games.openspiel.catalogue import catalogue
from games.openspiel.parameters import SpielSettings, is_perfect
from games.openspiel.views import name_of, view_of
from games.referee import Choice, Table

Frame: TypeAlias = dict[str, Any]


def _plain(text: str, **looks: Any) -> Frame:
    return {"grid": text.split(), "seats": "xo", **looks}


def _lettered(grid: Sequence[str]) -> Frame:
    return {"grid": grid, "columns": list(ascii_lowercase[: len(grid[0])]), "rows": _counted(len(grid))}


def _counted(count: int, first: int = 1) -> list[str]:
    return [str(first + each) for each in range(count)]


def _connect_four(text: str) -> Frame:
    return _plain(text, kind="holes", columns=_counted(len(text.split()[0]), 0))


def _hex(text: str) -> Frame:
    grid = ["".join(line.split()) for line in text.splitlines() if line.strip()]
    # Its explicit notation has other letters for the stones that are joined to a side.
    grid = [row.translate(str.maketrans("XyzOpq", "xxxooo")) for row in grid]
    edges = [["top", "bottom"], ["left", "right"]]
    return {**_lettered(grid), "seats": "xo", "kind": "hexes", "edges": edges}


def _go(text: str) -> Frame:
    *rows, (columns,) = (line.split() for line in text.splitlines()[1:] if line.strip())
    grid, numbers = [cells.replace("+", ".") for _, cells in rows], [number for number, _ in rows]
    return {
        "grid": grid,
        "seats": "XO",
        "kind": "lines",
        "pieces": "stones",
        "columns": columns,
        "rows": numbers,
    }


def _gomoku(text: str) -> Frame:
    return {"grid": text.split()[1:], "seats": "bw", "kind": "lines", "pieces": "stones"}


def _othello(text: str) -> Frame:
    rows = (line.split() for line in text.splitlines() if line[:1].isdigit())
    return {
        **_lettered(["".join(row[1:-1]).replace("-", ".") for row in rows]),
        "seats": "xo",
        "pieces": "stones",
    }


def _numbered(text: str, seats: str) -> Frame:
    *rows, columns = text.split()
    width = len(columns)
    grid, numbers = [row[-width:] for row in rows], [row[:-width] for row in rows]
    return {"grid": grid, "seats": seats, "columns": columns, "rows": numbers}


BOARDS: Mapping[str, Callable[[str], Frame]] = {
    "breakthrough": partial(_numbered, seats="bw"),
    "clobber": partial(_numbered, seats="ox"),
    "connect_four": _connect_four,
    "go": _go,
    "gomoku": _gomoku,
    "hex": _hex,
    "mnk": partial(_plain, pieces="marks"),
    "othello": _othello,
    "tic_tac_toe": partial(_plain, pieces="marks"),
}


def _kuhn_poker(text: str) -> str:
    """From "0 2 pb" for the whole table, or "2pb" for one seat."""
    cards = re.findall(r"\d+", text)
    bets = ["pass" if each == "p" else "bet" for each in re.findall("[pb]", text)]
    held = f"{'Cards, by seat' if len(cards) > 1 else 'Your card'}: {', '.join(cards)} (the highest wins)"
    return f"{held}\nSo far: {', '.join(bets) or 'nothing'}"


_IN_WORDS: Mapping[str, Callable[[str], str]] = {"kuhn_poker": _kuhn_poker}


class RawNarrator:
    """The `Narrator` of a game that has no guide."""

    def __init__(self, table: Table[SpielSettings], number: int, game: Any, state: Any) -> None:
        name = table.settings.game
        games = table.settings.games
        self._table = table
        self._state = state
        self._board = BOARDS.get(name)
        self._in_words = _IN_WORDS.get(name, str)
        self._is_perfect = is_perfect(game.get_type())
        self._has_open_moves = self._is_perfect or catalogue().games[name].open_moves
        self._title = f"Game {number + 1} of {games}" if games > 1 else "The game"
        self._has_begun = False
        self._grid: Sequence[str] = ()
        self._names: dict[int, str] = {}  # of the moves that are being made

    def fields(self, seat: int, actions: Sequence[int]) -> dict[str, Any]:
        return {}

    def begin_turn(self, seats: Sequence[int]) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._show(lambda seat: f"{self._title} begins.")
        elif not self._has_open_moves:
            self._show(lambda seat: f"{{{seat}}} is to move." if seat in seats else "", is_whole=False)

    def before(self, moves: Mapping[int, int]) -> None:
        if not self._table.watched:
            return
        legal = {seat: move for seat, move in moves.items() if seat < 0 or self._state.legal_actions(seat)}
        self._names = {seat: _as_caption(name_of(self._state, seat, move)) for seat, move in legal.items()}

    def choices(self, seat: int, actions: Sequence[int]) -> list[Choice]:
        return [
            Choice(each, name_of(self._state, seat, each)[:200], self._cells_of(each)) for each in actions
        ]

    def _cells_of(self, action: int) -> tuple[str, ...]:
        """Where to click for an action: the cell that it would fill, or else the piece's way."""
        if not self._board:
            return ()
        board = self._board(str(self._state.child(action)))
        changes = _changes(self._grid, board["grid"])
        placed = [each for each in changes if each.before == "."]
        left = [each for each in changes if each.after == "."]
        if "pieces" in board or not left:  # there, pieces never move, and any that go are captured
            cells = placed[:1]
        elif len(changes) == 2:
            cells = left + [each for each in changes if each not in left]
        else:
            cells = placed
        if board.get("kind") == "holes":
            return tuple(str(each.column) for each in cells)
        return tuple(f"{each.row},{each.column}" for each in cells)

    def after(self) -> None:
        names = self._names

        def caption(viewer: int | str | None) -> str:
            return " ".join(
                f"Chance: {name}." if seat < 0 else f"{{{seat}}} plays {name}."
                for seat, name in names.items()
                if viewer in ("all", seat) or (self._is_perfect if seat < 0 else self._has_open_moves)
            )

        if self._has_begun and names:
            self._show(caption)

    def fault(self, seat: int, verdict: str) -> None:
        self._show(lambda viewer: f"{{{seat}}} forfeits the game: {verdict.replace('_', ' ')}.")

    def end(self, returns: Sequence[float], scores: Sequence[float]) -> None:
        def listed(amounts: Sequence[float]) -> str:
            return ", ".join(f"{{{seat}}} {amount + 0:g}" for seat, amount in enumerate(amounts))

        totals = f" In all: {listed(scores)}." if self._table.settings.games > 1 else ""
        self._show(lambda viewer: f"{self._title} ends: {listed(returns)}.{totals}")

    def _show(self, caption: Callable[[int | str | None], str], is_whole: bool = True) -> None:
        """Adds a frame. A viewer with no caption gets none, since a frame tells that something happened."""
        if not self._table.watched:
            return
        whole = {**self._picture(), "caption": caption("all")} if is_whole else None

        def views(seat: int | None) -> Frame | None:
            if self._is_perfect:
                return whole
            if not (words := caption(seat)):
                return None
            if seat is None:
                return {"caption": words}
            return {"caption": words, "text": self._in_words(view_of(self._state, seat, False))}

        self._table.show(whole, views)

    def _picture(self) -> Frame:
        text = self._in_words(str(self._state))
        if not self._board:
            # Some games list all their turns, and the latest are the ones to see.
            return {"text": "\n".join(text.splitlines()[-60:]) if text.startswith("Round 0:") else text}
        board = self._board(text)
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


def _as_caption(name: str) -> str:
    return " ".join(name.replace("{", "(").replace("}", ")").split())[:200]
