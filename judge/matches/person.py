"""Plays a match in which a person has a seat, from one of that person's moves to the next.

Nothing runs while the person thinks. Each step plays the record again, brings the bots up to date, and goes
on until the person is asked.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import msgspec
from msgspec import Struct

from games import Ask, Choice, Fault, Game, Move, Prompt
from judge.errors import RefereeFault
from judge.matches.asked import arguments_of
from judge.matches.frames import Viewing, Views
from judge.matches.live_match import LiveMatch
from judge.matches.programs import ProgramSeat
from judge.matches.replays import ranks_of
from judge.matches.seats import Seat, ThinkSeat, seat_for
from judge.matches.values import BotFault, Match
from submissions import Workshop

STEP_CPU_S = 30.0  # for one bot, between two of the person's moves
RECALL_S = 1.0  # a stateful bot is asked again as many of its latest calls as took it this long
MAX_CHOICES = 5000
_MAX_VALUE_CHARS = 2000


class GameSoFar(Struct, frozen=True):
    moves: list[Any] = []  # as a replay has these three
    faults: dict[int, str] = {}
    clocks_ms: list[int] = []
    answers: dict[int, int] = {}  # by seat, as are the rest
    charged_s: dict[int, float] = {}
    gone: dict[int, str] = {}  # the verdict that ended a program


class PersonView(Struct, frozen=True):
    """All that the person may know."""

    frames: list[Any] = []
    choices: list[Choice] = []
    asked: str = ""  # what a bot in this seat would be asked
    fault: BotFault | None = None  # a bot's in this step. Only its owner may see it
    scores: tuple[float, ...] = ()  # once it is over
    ranks: tuple[int, ...] = ()


class _WatchedMatch(LiveMatch):
    watched = True

    def __init__(self, match: Match, read_clock: Callable[[int], float], seat: int) -> None:
        super().__init__(match, read_clock, STEP_CPU_S)
        self.viewing = Viewing(seat if self.game.has_hidden_information else "all")

    def show(self, frame: Any, views: Views = None) -> None:
        for each in self.viewing.visible(frame, views):
            self.viewing.add_frame(each, ())


def choices_for(game: Game[Any], ask: Ask) -> list[Choice]:
    listed = (
        ask.choices() if ask.choices else [Choice(move, cells=_cells_of(move)) for move in _listed(game, ask)]
    )
    if not listed:
        raise RefereeFault(f"The game's referee asked seat {ask.seat + 1} without listing its legal moves.")
    return [
        msgspec.structs.replace(each, label=each.label or _text_of(each.move))
        for each in listed[:MAX_CHOICES]
    ]


def _listed(game: Game[Any], ask: Ask) -> Sequence[Move]:
    place = game.question.choices if game.question else ()
    if not isinstance(place, str):
        return place
    found: Any = arguments_of(game, ask)
    for key in place.split("."):
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, list | tuple) else ()


def _cells_of(move: Move) -> tuple[str, ...]:
    """A move that is a cell's name, or its row and column, can be clicked."""
    parts = move if isinstance(move, list | tuple) else [move]
    return (",".join(map(str, parts)),) if all(type(each) in (int, str) for each in parts) else ()


def _text_of(value: Any) -> str:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return text if len(text) <= _MAX_VALUE_CHARS else f"{text[:_MAX_VALUE_CHARS]}…"


class PersonStep:
    def __init__(
        self, match: Match, seat: int, so_far: GameSoFar, workshop: Workshop, stack: ExitStack
    ) -> None:
        self._seat, self._before = seat, so_far
        self._moves, self._faults = so_far.moves.copy(), so_far.faults.copy()
        self._clocks_ms: list[int] = []
        self._answers: Counter[int] = Counter()
        self._charged_s = defaultdict(float, so_far.charged_s)
        self._live = live = _WatchedMatch(match, self._read_clock, seat)
        stack.callback(live.close)
        self._bots: dict[int, Seat] = {
            index: seat_for(live, index, workshop, stack) for index in range(live.seats) if index != seat
        }

    def _read_clock(self, seat: int) -> float:
        recorded, count = self._before.clocks_ms, len(self._clocks_ms)
        self._clocks_ms.append(
            recorded[count] if count < len(recorded) else int(1000 * self._charged_s[seat])
        )
        return (self._clocks_ms[-1] + 0.5) / 1000

    def play(self, given: list[Move]) -> tuple[GameSoFar, PersonView]:
        """`given` has the person's answer to the question at which the last step stopped, if one did."""
        live, asks = self._live, self._catch_up()
        choices: list[Choice] = []
        while asks:
            own = next((ask for ask in asks if ask.seat == self._seat), None)
            choices = choices_for(live.game, own) if own and not given else []
            if choices and not choices[0].is_automatic:
                break  # before any bot is asked in this turn, so that there is nothing to leak
            move = choices[0].move if choices else given.pop() if own else None
            asks, choices = live.advance([self._answer(ask, move) for ask in asks]), []
        return self._record(), self._view(own if choices else None, choices)

    def _catch_up(self) -> Sequence[Ask]:
        live, before, index = self._live, self._before, 0
        asks = live.advance()
        while index < len(before.moves):
            answers = []
            for ask in asks:
                answers.append(Fault(before.faults[index]) if index in before.faults else before.moves[index])
                self._answers[ask.seat] += 1
                self._recall(ask, answers[-1])
                index += 1
            asks = live.advance(answers)
        for report in live.reports:
            report.faults.clear()
        return asks

    def _recall(self, ask: Ask, answer: Any) -> None:
        bot, before = self._bots.get(ask.seat), self._before
        if isinstance(bot, ThinkSeat):
            bot.skip()
        elif not bot or ask.seat in before.gone or isinstance(answer, Fault):
            return
        elif isinstance(ask, Prompt):
            if prompt := ask.recall(answer) if ask.recall else ask:
                bot.answer(prompt)
        else:
            share_to_come = 1 - (self._answers[ask.seat] - 1) / before.answers[ask.seat]
            if share_to_come * before.charged_s.get(ask.seat, 0) <= RECALL_S:
                bot.answer(ask)

    def _answer(self, ask: Ask, persons_move: Move) -> Any:
        if ask.seat == self._seat:
            ask.check(answer := persons_move)
        elif ask.seat in self._before.gone:
            answer = Fault(self._before.gone[ask.seat])
        else:
            spent_s = (bot := self._bots[ask.seat]).charged_s
            answer = bot.answer(ask)
            self._charged_s[ask.seat] += bot.charged_s - spent_s
        if isinstance(answer, Fault):
            self._faults[len(self._moves)] = answer.verdict
        self._moves.append(None if isinstance(answer, Fault) else msgspec.to_builtins(answer))
        self._answers[ask.seat] += 1
        return answer

    def _record(self) -> GameSoFar:
        programs = {seat: bot for seat, bot in self._bots.items() if isinstance(bot, ProgramSeat)}
        gone = self._before.gone | {seat: bot.gone.verdict for seat, bot in programs.items() if bot.gone}
        return GameSoFar(
            self._moves, self._faults, self._clocks_ms, {**self._answers}, {**self._charged_s}, gone
        )

    def _view(self, ask: Ask | None, choices: list[Choice]) -> PersonView:
        live, outcome = self._live, self._live.outcome
        arguments = arguments_of(live.game, ask) if ask else {}
        return PersonView(
            live.viewing.frames,
            choices,
            "\n".join(f"{name} = {_text_of(value)}" for name, value in arguments.items()),
            next((report.faults[0] for report in live.reports if report.faults), None),
            tuple(outcome.scores) if outcome else (),
            ranks_of(outcome) if outcome else (),
        )
