"""Plays matches between `think` bots, many at once.

A pipe's round trip costs more than a typical call, so the matches move in step, and each bot gets the
calls of all its matches in one exchange. Matches with a bot that needs the reference host are set aside,
and then played one by one while the time lasts.
"""

from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

from games import Call, Fault
from judge.matches.live_match import LiveMatch, log_bytes_for
from judge.matches.values import Budget, Match, Result
from sandbox.think import Conversation, ThinkBot

_CALLS_IN_STEP = 500_000  # past this, a late batch may never end, and its matches are played one by one


class _Queue:
    """The calls that wait for one bot."""

    __slots__ = ("bot", "calls", "seats", "slots")

    def __init__(self, bot: ThinkBot) -> None:
        self.bot = bot
        self.seats: list[_Seat] = []
        self.calls: list[Call] = []
        self.slots = 0


class _Seat(Conversation):
    __slots__ = ("faulted", "moves", "play", "position", "queue")

    def __init__(self, play: "_Play", queue: _Queue, seed: int, log_bytes: int) -> None:
        super().__init__(queue.slots, seed, log_bytes)
        queue.slots += 1
        self.play = play
        self.queue = queue
        self.position = self.moves = self.faulted = 0


class _Play:
    __slots__ = ("answers", "live", "seats", "waiting")

    def __init__(self, match: Match, queues: Sequence[_Queue], cut_short_s: float | None) -> None:
        log_bytes = log_bytes_for(cut_short_s)
        self.seats = [
            _Seat(self, queue, match.bot_seed(seat), log_bytes) for seat, queue in enumerate(queues)
        ]
        self.live = LiveMatch(match, lambda seat: self.seats[seat].cpu_s, cut_short_s)
        self.answers: Any = None
        self.waiting = 0
        self.next_turn()

    def next_turn(self) -> None:
        live = self.live
        while not self.waiting:
            calls: Any = live.advance(self.answers)
            if not calls:
                return
            self.answers = [None] * len(calls)
            for position, call in enumerate(calls):
                seat = self.seats[call.seat]
                seat.moves += 1
                if seat.cpu_s > live.cpu_cap_s:
                    seat.faulted += 1
                    self.answers[position] = live.out_of_cpu(call.seat, seat.moves)
                else:
                    seat.position = position
                    seat.queue.seats.append(seat)
                    seat.queue.calls.append(call)
                    self.waiting += 1

    def result(self) -> Result:
        for seat, report in zip(self.seats, self.live.reports, strict=True):
            report.cpu_s = seat.cpu_s
            report.wall_s = seat.wall_s
            report.keep_log(seat.log.parts(), seat.log.data_lines)
            report.moves = seat.moves
            report.legal_moves = seat.moves - seat.faulted
            report.slowest_s = max(seat.slowest_s, seat.cpu_s / max(seat.moves, 1))
            report.denied = sorted(seat.denied)
        return self.live.result([seat.starved_s for seat in self.seats])


def play_functions(
    matches: Sequence[tuple[Match, Sequence[ThinkBot]]],
    budget: Budget,
    on_growth: Callable[[], None],
    cut_short_s: float | None = None,
) -> list[Result | None]:
    """Plays matches, each with its seats' bots, in step. None stands for a match that there was no time for.

    `on_growth` is called whenever a bot has taken more memory.
    """
    queues: dict[ThinkBot, _Queue] = {}
    plays = []
    for match, bots in matches:
        plays.append(_Play(match, [queues.setdefault(bot, _Queue(bot)) for bot in bots], cut_short_s))

    # Matches in step all end late, so stopping when the time is up would waste the whole batch.
    calls = 0
    while not (budget.must_abandon() or (calls > _CALLS_IN_STEP and budget.is_over())) and (
        busy := [queue for queue in queues.values() if queue.calls and queue.bot.fast]
    ):
        for queue in busy:
            calls += len(queue.calls)
            _serve(queue, 0, len(queue.calls), on_growth)
    budget.has_results |= any(play.live.outcome for play in plays)
    last_took_s = 0.0
    for play in plays:
        started = monotonic()
        if play.live.outcome or budget.must_stop(last_took_s):
            continue
        while not play.live.outcome and not budget.must_stop():
            for seat in play.seats:
                if seat in seat.queue.seats:
                    _serve(seat.queue, seat.queue.seats.index(seat), 1, on_growth)
        budget.has_results |= bool(play.live.outcome)
        last_took_s = monotonic() - started
    return [play.result() if play.live.outcome else None for play in plays]


def _serve(queue: _Queue, start: int, count: int, on_growth: Callable[[], None]) -> None:
    seats = queue.seats[start : start + count]
    calls = queue.calls[start : start + count]
    peak_mb = queue.bot.peak_mb
    answers = queue.bot.ask(seats, calls)
    if queue.bot.peak_mb > peak_mb:
        on_growth()
    del queue.seats[start : start + len(answers)], queue.calls[start : start + len(answers)]
    for seat, call, answer in zip(seats, calls, answers, strict=False):
        play = seat.play
        play.answers[seat.position] = answer = play.live.judged(call, seat.moves, answer)
        if type(answer) is Fault:
            seat.faulted += 1
        play.waiting -= 1
        if not play.waiting:
            play.next_turn()
