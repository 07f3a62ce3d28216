"""The `state` and the frames of a guided game, as its `Guide` gives them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from games.openspiel.guide import DRAW, Frame, Guide, Viewer, result_in_words
from games.openspiel.parameters import SpielSettings, is_cooperative, is_perfect
from games.referee import Choice, Table

_ENDING_MS = 2000
_SHORT_MATCH = 3  # games
_OPENING_MOVES = 60  # a longer match plays about so many moves' worth of games at normal speed, and its last
_MIDDLE_MS = 30_000  # for the endings of all the games between those


class GuidedNarrator:
    def __init__(
        self, table: Table[SpielSettings], number: int, scores: Sequence[float], guide: Guide
    ) -> None:
        """`scores` are those of the match before this game."""
        self._table = table
        self._number = number
        self._scores = scores
        self._guide = guide
        self._kind = guide.engine.get_game().get_type()
        self._viewers: list[Viewer] = ["all", None, *range(table.seats)]
        self._captions: dict[Viewer, str] = {}  # of the step that is being made
        self._behind = set(self._viewers)  # those who have had no frame since the position changed
        self._has_begun = False
        self._has_forfeits = False

    @cached_property
    def _is_skimmed(self) -> bool:
        """Whether playing a replay shows only this game's ending. Stepping through it still shows all."""
        games = self._table.settings.games
        opening_games = max(1, _OPENING_MOVES // self._guide.engine.get_game().max_game_length())
        return games > _SHORT_MATCH and opening_games <= self._number < games - 1

    def fields(self, seat: int, actions: Sequence[int]) -> dict[str, Any]:
        moves = []
        for action in actions:
            move = self._guide.move(seat, action)
            moves.append({"action": action, "name": move.name, **move.facts})
        return {"state": {**self._guide.known_to(seat), "moves": moves}}

    def choices(self, seat: int, actions: Sequence[int]) -> list[Choice]:
        moves = {action: self._guide.move(seat, action) for action in actions}
        return [Choice(action, move.name, move.cells) for action, move in moves.items()]

    def begin_turn(self, seats: Sequence[int]) -> None:
        if not self._table.watched or not self._behind:
            return
        caption = f"{{{seats[0]}}} is to move." if len(seats) == 1 else "All move at once."
        if not self._has_begun:
            games = self._table.settings.games
            caption = f"Game {self._number + 1} begins." if games > 1 else "The game begins."
        self._has_begun = True
        behind = self._behind
        self._behind = set()
        self._show(lambda viewer: caption if viewer in behind else "")

    def before(self, moves: Mapping[int, int]) -> None:
        if self._table.watched:
            self._captions = {viewer: self._guide.caption(moves, viewer) for viewer in self._viewers}
        self._guide.follow(moves)

    def after(self) -> None:
        if self._table.watched:
            self._behind = {viewer for viewer, caption in self._captions.items() if not caption}
            self._show(self._captions.__getitem__)

    def fault(self, seat: int, verdict: str) -> None:
        self._has_forfeits = True
        self._show(lambda viewer: f"{{{seat}}} forfeits the game: {verdict.replace('_', ' ')}.")

    def end(self, returns: Sequence[float], scores: Sequence[float]) -> None:
        if not self._table.watched:
            return
        self._scores = scores
        ending = self._in_words(returns) if self._has_forfeits else self._guide.ending()
        skimmed_ms = min(_ENDING_MS, _MIDDLE_MS // self._table.settings.games)
        self._show(lambda viewer: ending, skimmed_ms if self._is_skimmed else _ENDING_MS)
        if self._number + 1 == self._table.settings.games > 1:
            result = self._in_words(scores)
            if result == DRAW:  # forfeits may still decide the ranks
                result = "The scores are equal."
            self._show(lambda viewer: f"The match is over. {result}", _ENDING_MS)

    def _in_words(self, scores: Sequence[float]) -> str:
        if self._table.seats == 1 or (is_cooperative(self._kind) and len(set(scores)) == 1):
            return f"The score is {_plain(scores[0])}."
        return result_in_words(scores)

    def _show(self, caption: Callable[[Viewer], str], duration_ms: int = 0) -> None:
        """Adds a frame. A viewer with no caption gets none, since a frame tells that something happened."""
        if not self._table.watched:
            return

        def frame_for(viewer: Viewer) -> Frame | None:
            if not (words := caption(viewer)):
                return None
            picture = self._guide.picture(self._guide.known_to(viewer))
            duration = duration_ms or (0 if self._is_skimmed else self._guide.frame_ms)
            return {**picture, "heading": self._heading(), "caption": words, "ms": duration}

        whole = frame_for("all")
        self._table.show(whole, (lambda seat: whole) if is_perfect(self._kind) else frame_for)

    def _heading(self) -> str | None:
        """Where a match of several games stands."""
        games = self._table.settings.games
        if games == 1:
            return None
        if self._table.seats == 1 or is_cooperative(self._kind):
            totals = f"Total: {_plain(max(self._scores))}"
        else:
            totals = " · ".join(f"{{{seat}}}: {_plain(score)}" for seat, score in enumerate(self._scores))
        return f"Game {self._number + 1} of {games} · {totals}"


def _plain(amount: float) -> str:
    return f"{round(amount, 2) + 0:,.10g}".replace("-", "−")  # adding 0 turns -0 into 0
