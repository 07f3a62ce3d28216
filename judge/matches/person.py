"""Plays a match in which a person has a seat, from one of that person's moves to the next.

Nothing runs while the person thinks. Each step first plays the part of the record that this process has not
seen, and asks the bots those questions again, so that they remember all that they would in a match.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from time import monotonic
from typing import Any

import msgspec
from msgspec import Struct

from games import Ask, Choice, Fault, Game, Move, Prompt
from judge.errors import RefereeFault
from judge.matches.asked import arguments_of, listed_moves
from judge.matches.frames import Viewing, Views, hides_something
from judge.matches.live_match import LiveMatch
from judge.matches.replays import ranks_of
from judge.matches.seats.programs import ProgramSeat
from judge.matches.seats.seat import Seat, ThinkSeat, seat_for
from judge.matches.values import BotFault, Match
from judge.matches.verdicts import CUT_SHORT
from submissions import Workshop

STEP_CPU_S = 30.0  # for one bot, between two of the person's moves
MAX_CHOICES = 5000
_MAX_VALUE_CHARS = 2000
_REFEREE_MB = 50.0  # a guess at a referee that is a program


class GameSoFar(Struct, frozen=True):
    moves: list[Any] = []  # as a replay has these three
    faults: dict[int, str] = {}
    clocks_ms: list[int] = []
    charged_s: dict[int, float] = {}  # by seat, as is the next
    gone: dict[int, str] = {}  # the verdict that ended a program


class PersonView(Struct, frozen=True):
    """All that the person may know."""

    frames: list[Any] = []
    choices: list[Choice] = []
    asked: str = ""  # what a bot in this seat would be asked
    fault: BotFault | None = None  # a bot's in this step. Only its owner may see it
    scores: tuple[float, ...] = ()  # once it is over
    ranks: tuple[int, ...] = ()
    note: str = ""  # a bot's latest in this step. Only an exhibition shows it


class _WatchedMatch(LiveMatch):
    watched = True

    def __init__(self, match: Match, read_clock: Callable[[int], float], seat: int) -> None:
        super().__init__(match, read_clock, None)
        self._seat = seat
        self.viewing = Viewing(seat if self.game.has_hidden_information else "all")

    def show(self, frame: Any, views: Views = None) -> None:
        if self.viewing.viewpoint == "all" and hides_something(frame, views, self.seats):
            self.viewing.viewpoint = self._seat
        for each in self.viewing.visible(frame, views):
            self.viewing.add_frame(each, ())


def choices_for(game: Game[Any], ask: Ask) -> list[Choice]:
    listed = (
        ask.choices()
        if ask.choices
        else [Choice(move, cells=_cells_of(move)) for move in listed_moves(game, ask)]
    )
    if not listed:
        raise RefereeFault(f"The game's referee asked seat {ask.seat + 1} without listing its legal moves.")
    return [
        msgspec.structs.replace(each, label=each.label or _text_of(each.move))
        for each in listed[:MAX_CHOICES]
    ]


def _cells_of(move: Move) -> tuple[str, ...]:
    """The cells that a person can click for a move: the move must be a cell's name, or its row and column."""
    parts = move if isinstance(move, list | tuple) else [move]
    return (",".join(map(str, parts)),) if all(type(each) in (int, str) for each in parts) else ()


def _text_of(value: Any) -> str:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return text if len(text) <= _MAX_VALUE_CHARS else f"{text[:_MAX_VALUE_CHARS]}…"


class PersonMatch:
    def __init__(self, match: Match, seat: int, workshop: Workshop) -> None:
        self.match = match
        self.moved_at = monotonic()
        self._seat = seat
        self._record = GameSoFar()  # as it was before this step
        self._moves: list[Any] = []
        self._faults: dict[int, str] = {}
        self._clocks_ms: list[int] = []
        self._charged_s: dict[int, float] = defaultdict(float)
        self._gone: dict[int, str] = {}
        self._asks: Sequence[Ask] | None = None  # the questions of the present turn
        self._live = live = _WatchedMatch(match, self._read_clock, seat)
        self._stack = stack = ExitStack()
        stack.callback(live.close)
        self._bots: dict[int, Seat] = {
            index: seat_for(live, index, workshop, stack) for index in range(live.seats) if index != seat
        }

    @property
    def is_worth_keeping(self) -> bool:
        """Whether the game is unfinished, and has bots that would have to be asked everything again."""
        return not self._live.outcome and not self._live.game.is_stateless

    @property
    def held_mb(self) -> float:
        bots_mb = sum(bot.usage.peak_mb for bot in self._bots.values() if isinstance(bot, ProgramSeat))
        return bots_mb + (_REFEREE_MB if self.match.referee else 0.0)

    def can_reach(self, record: GameSoFar) -> bool:
        """Whether the record begins with all that has been played here."""
        return (
            record.moves[: len(self._moves)] == self._moves
            and record.clocks_ms[: len(self._clocks_ms)] == self._clocks_ms
            and record.faults.items() >= self._faults.items()
        )

    def close(self) -> None:
        self._stack.close()

    def _read_clock(self, seat: int) -> float:
        recorded = self._record.clocks_ms
        count = len(self._clocks_ms)
        self._clocks_ms.append(
            recorded[count] if count < len(recorded) else int(1000 * self._charged_s[seat])
        )
        return (self._clocks_ms[-1] + 0.5) / 1000

    def play(self, record: GameSoFar, given: list[Move]) -> tuple[GameSoFar, PersonView]:
        """Plays on until the person is asked again.

        `given` has the person's answer to the question at which the record stops, if it stops at one.
        """
        live = self._live
        asks = self._catch_up(record)
        choices: list[Choice] = []
        while asks:
            own = next((ask for ask in asks if ask.seat == self._seat), None)
            choices = choices_for(live.game, own) if own and not given else []
            if choices and not choices[0].is_automatic:
                break  # before any bot is asked in this turn, so that there is nothing to leak
            if choices:
                move = choices[0].move
            elif own:
                move = given.pop()
            else:
                move = None
            asks = live.advance([self._answer(ask, move) for ask in asks])
            choices = []
        self._asks = asks
        self.moved_at = monotonic()
        record = GameSoFar(
            list(self._moves),
            dict(self._faults),
            list(self._clocks_ms),
            dict(self._charged_s),
            dict(self._gone),
        )
        return record, self._view(own if choices else None, choices)

    def _catch_up(self, record: GameSoFar) -> Sequence[Ask]:
        self._record = record
        self._charged_s.update(record.charged_s)
        self._gone.update(record.gone)
        asks = self._live.advance() if self._asks is None else self._asks
        while len(self._moves) < len(record.moves):
            asks = self._live.advance([self._recall(ask) for ask in asks])
        for report in self._live.reports:
            report.faults.clear()
            report.notes.clear()
        for seat, bot in self._bots.items():
            if isinstance(bot, ProgramSeat):
                bot.charged_s = self._charged_s[seat]
        return asks

    def _recall(self, ask: Ask) -> Any:
        """The recorded answer. The bot that gave it is asked again, and its new answer is ignored."""
        index = len(self._moves)
        record = self._record
        bot = self._bots.get(ask.seat)
        answer = Fault(record.faults[index]) if index in record.faults else record.moves[index]
        if isinstance(bot, ThinkSeat):
            bot.skip()
        elif isinstance(bot, ProgramSeat) and ask.seat not in self._gone:
            again: Ask | None = ask
            if isinstance(ask, Prompt) and ask.recall:
                again = None if isinstance(answer, Fault) else ask.recall(answer)
            if again:
                bot.charged_s = 0.0  # the bot was charged for this answer before
                bot.answer(again)
        return self._note(answer)

    def _answer(self, ask: Ask, persons_move: Move) -> Any:
        seat = ask.seat
        if seat == self._seat:
            ask.check(persons_move)
            return self._note(persons_move)
        if seat in self._gone:
            return self._note(Fault(self._gone[seat]))
        bot = self._bots[seat]
        if self._charged_s[seat] > self._record.charged_s.get(seat, 0.0) + STEP_CPU_S:
            if isinstance(bot, ProgramSeat):  # a program cannot go on after a question that it has missed
                self._gone[seat] = CUT_SHORT
            return self._note(Fault(CUT_SHORT))
        spent_s = bot.charged_s
        answer = bot.answer(ask)
        self._charged_s[seat] += bot.charged_s - spent_s
        if isinstance(bot, ProgramSeat) and bot.gone:
            self._gone[seat] = bot.gone.verdict
        return self._note(answer)

    def _note(self, answer: Any) -> Any:
        if isinstance(answer, Fault):
            self._faults[len(self._moves)] = answer.verdict
            self._moves.append(None)
        else:  # in the form that it has in a stored record
            self._moves.append(msgspec.json.decode(msgspec.json.encode(answer)))
        return answer

    def _view(self, ask: Ask | None, choices: list[Choice]) -> PersonView:
        live = self._live
        outcome = self._live.outcome
        arguments = arguments_of(live.game, ask) if ask else {}
        return PersonView(
            live.viewing.frames,
            choices,
            "\n".join(f"{name} = {_text_of(value)}" for name, value in arguments.items()),
            next((report.faults[0] for report in live.reports if report.faults), None),
            tuple(outcome.scores) if outcome else (),
            ranks_of(outcome) if outcome else (),
            next((report.notes[max(report.notes)] for report in live.reports if report.notes), ""),
        )
