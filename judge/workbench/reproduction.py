"""Feeds a bot exactly what one seat of a replay received, with that seat's own random seed."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from games import Fault, Prompt
from judge.errors import InputError
from judge.matches.bots.admitting import Bot
from judge.matches.bots.params import check_params
from judge.matches.live_match import LiveMatch
from judge.matches.replays import RecordedQuestion, Replay, Replayer
from judge.matches.seats.seat import seat_for
from judge.matches.seats.stateful import line_of
from judge.matches.values import SeatReport
from judge.matches.verdicts import CUT_SHORT
from submissions import Workshop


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
    """A bot's input at a move: a stateless bot's arguments as JSON, or all of a program's stdin so far."""
    stdin = bytearray()
    count = 0
    is_stateless = replay.match.played_game().is_stateless
    for count, (ask, told, _) in enumerate(_questions_to(replay, seat), 1):
        text = told + ask.text if isinstance(ask, Prompt) else line_of(ask)
        if count == move:
            return bytes(stdin + text)
        if not is_stateless:
            stdin += text
    raise InputError(f"There is no move {move}: seat {seat + 1} was asked {count} times.")


def reproduce(replay: Replay, seat: int, bot: Bot, workshop: Workshop) -> Reproduction:
    """Replays a bot's input up to its first difference, after which the input belongs to another game."""
    Replayer(replay)  # refuses a replay that cannot be played here
    seats = len(replay.match.programs)
    params = check_params(replay.match.params_of(seat) | bot.params)
    match = replace(replay.match, programs=(workshop.keep(bot.source),) * seats).with_params([params] * seats)
    live = LiveMatch(match, lambda seat: 0.0, None)
    moves = 0
    difference = None
    with ExitStack() as stack:
        player = seat_for(live, seat, workshop, stack)
        for moves, question in enumerate(_questions_to(replay, seat), 1):
            live.tell(seat, question.told)
            recorded = _as_json(question.answer)
            now = _as_json(player.answer(question.ask))
            if recorded != now:
                difference = Difference(moves, recorded, now)
                break
        player.finish()
    return Reproduction(moves, difference, live.reports[seat])


def _as_json(answer: Any) -> Any:
    return (
        {"fault": answer.verdict}
        if isinstance(answer, Fault)
        else msgspec.json.decode(msgspec.json.encode(answer))
    )
