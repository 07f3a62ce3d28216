"""The one interface between a match and whoever answers at one of its seats."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Any, Protocol, cast

from games import Fault
from judge.matches.folders.testing import TesterPrompt
from judge.matches.live_match import LiveMatch
from judge.matches.seats.answers import ANSWERS, AnswerFileSeat
from judge.matches.seats.kept_commands import KeptCommands, KeptSeat, may_be_kept
from judge.matches.seats.programs import ProgramSeat
from judge.matches.seats.stateful import StatefulSeat
from judge.matches.seats.tested import tested_answers
from judge.matches.seats.warm_bots import BotKey, think_bot
from judge.matches.values import Audience, Budget, Match, Result
from sandbox.think import Conversation
from submissions import Workshop


class Seat(Protocol):
    @property
    def charged_s(self) -> float:
        """The CPU time that counts against the seat so far."""

    def answer(self, ask: Any) -> Any | Fault:
        """A move that has passed the question's check, or else a fault, which is in the seat's report too."""

    def finish(self) -> float:
        """Completes the seat's report. Returns the seconds that the bot waited for a core."""


class ThinkSeat:
    """A stateless bot, asked one call at a time. `functions.py` gets the same answers in bulk."""

    def __init__(self, live: LiveMatch, index: int, workshop: Workshop, stack: ExitStack) -> None:
        self._live = live
        self._index = index
        self._report = live.reports[index]
        key = BotKey.at(live.match, index, fast=False)
        self._bot = stack.enter_context(closing(think_bot(workshop, key)))
        self._conversation = Conversation(0, live.match.bot_seed(index), live.log_bytes)

    @property
    def charged_s(self) -> float:
        return self._conversation.cpu_s

    def answer(self, ask: Any) -> Any:
        self._report.moves += 1
        if self.charged_s > self._live.cpu_cap_s:
            return self._live.out_of_cpu(self._index, self._report.moves)
        (move,) = self._bot.ask([self._conversation], [ask])
        move = self._live.judged(ask, self._report.moves, move)
        if not isinstance(move, Fault):
            self._report.legal_moves += 1
        return move

    def skip(self) -> None:
        """Passes over a call that the bot answered in an earlier process."""
        self._conversation.seed += 1

    def finish(self) -> float:
        report = self._report
        talk = self._conversation
        report.cpu_s = talk.cpu_s
        report.wall_s = talk.wall_s
        report.slowest_s = talk.slowest_s
        report.denied = sorted(talk.denied)
        report.keep_log(talk.log.parts(), talk.log.data_lines)
        return talk.starved_s


def seat_for(live: LiveMatch, index: int, workshop: Workshop, stack: ExitStack) -> Seat:
    """Makes the right kind of seat for a bot. The stack ends whatever the seat starts."""
    if live.game.is_stateless:
        return ThinkSeat(live, index, workshop, stack)
    if (source := workshop.source(live.match.programs[index])).language == ANSWERS:
        return AnswerFileSeat(live, index, source)
    kind = StatefulSeat if live.game.stateful else ProgramSeat
    return kind(live, index, source, workshop, stack)


def play_match(
    match: Match,
    audiences: Sequence[Audience],
    workshop: Workshop,
    budget: Budget,
    kept: KeptCommands,
    cut_short_s: float | None = None,
) -> Result | None:
    """Plays a match, in which the seats think one at a time. None means that there was no time for it."""
    with ExitStack() as stack:
        seats: list[Seat] = []
        live = LiveMatch(match, lambda seat: seats[seat].charged_s, cut_short_s)
        stack.callback(live.close)
        for index, program in enumerate(match.programs):
            if may_be_kept(live, program, workshop):
                seats.append(
                    KeptSeat(live, index, workshop.source(program), workshop, stack, kept, audiences[index])
                )
            else:
                seats.append(seat_for(live, index, workshop, stack))
        kept.close()  # the memory of those that do not play now
        asks = live.advance()
        while asks:
            if budget.must_abandon():
                return None
            if isinstance(asks[0], TesterPrompt):
                answers = tested_answers(live, cast(list[ProgramSeat], seats), cast(list[TesterPrompt], asks))
            else:
                answers = [seats[ask.seat].answer(ask) for ask in asks]
            asks = live.advance(answers)
        starved_s = [seat.finish() for seat in seats]
        budget.has_results = True
        return live.result(starved_s)
