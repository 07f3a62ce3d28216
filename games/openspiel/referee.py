"""Plays a match of an OpenSpiel game."""

from collections.abc import Generator, Sequence
from functools import partial
from random import Random
from typing import Any

from games.openspiel.frames import RawNarrator
from games.openspiel.guided import guide_under
from games.openspiel.guided_narrator import GuidedNarrator
from games.openspiel.narrator import Narrator
from games.openspiel.parameters import SpielSettings, all_parameters, is_a_duel, is_perfect, load
from games.openspiel.views import name_of, view_of
from games.referee import Ask, Call, Fault, InvalidMove, Move, Outcome, Referee, Table


def referee(table: Table[SpielSettings]) -> Referee:
    scores = [0.0] * table.seats
    forfeits = [0] * table.seats
    news: list[list[Any]] = [[] for _ in scores]
    for number in range(table.settings.games):
        playing = _OneGame(table, number, list(scores), news)
        returns = yield from playing.play()
        for seat, amount in enumerate(returns):
            scores[seat] += amount
            if seat in playing.failed:
                forfeits[seat] += 1
            if table.live:
                news[seat].append({**playing.known_to(seat, ()), "score": amount})
        playing.narrator.end(returns, scores)
    # Rounded, so that sums in another order still tie.
    rounded = [round(score, 9) for score in scores]
    scores = [int(each) if each == int(each) else each for each in rounded]
    standings = [(score, -count) for score, count in zip(scores, forfeits, strict=True)]
    return Outcome(scores, [1 + sum(other > own for other in standings) for own in standings])


class _OneGame:
    def __init__(
        self, table: Table[SpielSettings], number: int, scores: Sequence[float], news: list[list[Any]]
    ) -> None:
        settings = table.settings
        self._table = table
        self._number = number
        self._news = news
        self._chance = Random(f"{table.seed} {number}")
        self._game = load(settings.game, settings.parameters, table.seats, int(self._chance.random() * 2**31))
        self._is_perfect = is_perfect(self._game.get_type())
        kind = self._game.get_type()
        self._is_fresh = kind.dynamics == kind.Dynamics.SEQUENTIAL  # or else turns share the history's lists
        self._spec = str(self._game)
        self._state = self._game.new_initial_state()
        self._history: list[Any] = []
        self.failed: set[int] = set()
        self.narrator = self._new_narrator(scores)

    def _new_narrator(self, scores: Sequence[float]) -> Narrator:
        table = self._table
        settings = table.settings
        if guide := guide_under(settings):
            return GuidedNarrator(table, self._number, scores, guide(self._state, all_parameters(settings)))
        return RawNarrator(table, self._number, self._game, self._state)

    def play(self) -> Generator[Sequence[Ask], Sequence[Any], list[float]]:
        state = self._state
        seats = range(self._table.seats)
        while not state.is_terminal():
            if state.is_chance_node():
                self._apply({-1: self._drawn(state.chance_outcomes())})
                continue
            movers = seats if state.is_simultaneous_node() else [state.current_player()]
            legal = {seat: state.legal_actions(seat) for seat in movers}
            asked = [seat for seat in movers if legal[seat] and seat not in self.failed]
            self.narrator.begin_turn(asked)
            replies = yield [self._call(seat, legal[seat]) for seat in asked]
            answers = dict(zip(asked, replies, strict=True))
            for seat in asked:
                if isinstance(answers[seat], Fault):
                    self.failed.add(seat)
                    self.narrator.fault(seat, answers.pop(seat).verdict)
            if self.failed and (returns := self._forfeited()):
                return returns
            self._apply({seat: answers.get(seat, self._any_of(legal[seat], seat)) for seat in movers})
        return self._with_forfeits(state.returns())

    def known_to(self, seat: int, actions: Sequence[int]) -> dict[str, Any]:
        view = {"observation": view_of(self._state, seat, self._is_perfect)}
        view |= self.narrator.fields(seat, actions)
        return {**view, "history": list(self._history)} if self._is_perfect else view

    def _call(self, seat: int, actions: list[int]) -> Call:
        turn = None
        if self._table.live:
            turn = {
                "seat": seat,
                "actions": list(actions),
                "names": [name_of(self._state, seat, action) for action in actions],
                **self.known_to(seat, actions),
                **({"spec": self._spec} if self._is_perfect else {}),
                "game": self._number,
                "ended": self._news[seat],
            }
            self._news[seat] = []
        choices = partial(self.narrator.choices, seat, actions)
        check = partial(_check, actions)
        return Call(seat, self._table.settings.think_s, check, (turn,), (), choices, is_fresh=self._is_fresh)

    def _drawn(self, outcomes: Sequence[tuple[int, float]]) -> int:
        left = self._chance.random()
        for action, share in outcomes:
            if (left := left - share) < 0:
                return action
        return outcomes[-1][0]

    def _any_of(self, actions: Sequence[int], seat: int) -> int:
        """A random action for a seat that has failed. Any other is given 0, as OpenSpiel expects."""
        return actions[int(self._chance.random() * len(actions))] if actions and seat in self.failed else 0

    def _apply(self, moves: dict[int, int]) -> None:
        """Makes one turn's moves. They are by seat, and chance's is under -1."""
        state = self._state
        actions = list(moves.values())
        self.narrator.before(moves)
        if state.is_simultaneous_node():
            state.apply_actions(actions)
            self._history.append(actions)
        else:
            state.apply_action(actions[0])
            self._history.append(actions[0])
        self.narrator.after()

    def _forfeited(self) -> list[float] | None:
        """The returns, if the seats that have failed leave nothing to play for."""
        game = self._game
        seats = self._table.seats
        if is_a_duel(game) or len(self.failed) == seats:
            return self._with_forfeits([game.max_utility()] * seats)
        return None

    def _with_forfeits(self, returns: Sequence[float]) -> list[float]:
        least = self._game.min_utility()
        return [min(least, each) if seat in self.failed else each for seat, each in enumerate(returns)]


def _check(actions: list[int], move: Move) -> None:
    if type(move) is not int or move not in actions:
        listed = f"{actions[:20]} and more" if len(actions) > 20 else str(actions)
        raise InvalidMove(
            f"think returned {move!r:.80}, but must return one of the turn's actions: {listed}."
        )
