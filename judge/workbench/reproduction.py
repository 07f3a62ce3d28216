"""Feeds a bot exactly what one seat of a replay received, with that seat's own random seed."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from games import Call, Fault, Prompt
from judge.errors import InputError
from judge.matches.live_match import LiveMatch
from judge.matches.programs import ProgramSeat
from judge.matches.replays import RecordedQuestion, Replay, Replayer
from judge.matches.values import SeatReport
from judge.matches.verdicts import CUT_SHORT
from judge.matches.warm_bots import BotKey, think_bot
from sandbox.think import Conversation
from submissions import Source, Workshop


class Difference(Struct):
    move: int  # which of the seat's answers, from 1
    recorded: Any  # a move, or {"fault": VERDICT}
    now: Any


class Reproduction(Struct):
    moves: int  # how many were asked for
    first_difference: Difference | None
    report: SeatReport


def _questions_to(replay: Replay, seat: int) -> Iterator[RecordedQuestion]:
    for question in Replayer(replay, live=True).questions():
        if question.ask.seat == seat:
            if question.answer == Fault(CUT_SHORT):  # the bot was never asked this, nor anything after it
                return
            yield question


def input_at(replay: Replay, seat: int, move: int) -> bytes:
    """A bot's input at a move: `think`'s arguments as JSON, or all of a program's stdin so far."""
    stdin, count = bytearray(), 0
    for count, (ask, told, _) in enumerate(_questions_to(replay, seat), 1):
        if isinstance(ask, Prompt):
            stdin += told + ask.text
        if count == move:
            return (
                bytes(stdin)
                if isinstance(ask, Prompt)
                else msgspec.json.encode([*ask.args, *ask.histories]) + b"\n"
            )
    raise InputError(f"There is no move {move}: seat {seat + 1} was asked {count} times.")


def reproduce(replay: Replay, seat: int, source: Source, workshop: Workshop) -> Reproduction:
    """Replays a bot's input up to its first difference, after which the input belongs to another game."""
    Replayer(replay)  # refuses a replay that cannot be played here
    programs = (workshop.keep(source),) * len(replay.match.programs)
    live = LiveMatch(replace(replay.match, programs=programs), lambda seat: 0.0, None)
    moves, difference = 0, None
    with ExitStack() as stack:
        begin = _begin_function if live.game.style == "function" else _begin_program
        answer = begin(live, seat, workshop, stack)
        for moves, question in enumerate(_questions_to(replay, seat), 1):
            recorded, now = _as_json(question.answer), _as_json(answer(question))
            if recorded != now:
                difference = Difference(moves, recorded, now)
                break
    return Reproduction(moves, difference, live.reports[seat])


def _as_json(answer: Any) -> Any:
    return (
        {"fault": answer.verdict}
        if isinstance(answer, Fault)
        else msgspec.json.decode(msgspec.json.encode(answer))
    )


def _begin_program(
    live: LiveMatch, seat: int, workshop: Workshop, stack: ExitStack
) -> Callable[[RecordedQuestion], Any]:
    program = ProgramSeat(live, seat, workshop, stack.enter_context(ExitStack()))
    stack.callback(program.finish)

    def answer(question: RecordedQuestion) -> Any:
        assert isinstance(question.ask, Prompt)
        live.tell(seat, question.told)
        return program.answer(question.ask)

    return answer


def _begin_function(
    live: LiveMatch, seat: int, workshop: Workshop, stack: ExitStack
) -> Callable[[RecordedQuestion], Any]:
    report = live.reports[seat]
    bot = think_bot(workshop, BotKey(live.match.programs[seat], live.settings.memory_mb, fast=False))
    conversation = Conversation(0, live.match.bot_seed(seat))
    stack.enter_context(closing(bot))
    stack.callback(lambda: setattr(report, "log", conversation.log.text()))

    def answer(question: RecordedQuestion) -> Any:
        assert isinstance(question.ask, Call)
        report.moves += 1
        if conversation.cpu_s > live.cpu_cap_s:
            return live.out_of_cpu(seat, report.moves)
        (move,) = bot.ask([conversation], [question.ask])
        return live.judged(question.ask, report.moves, move)

    return answer
