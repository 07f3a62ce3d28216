"""Makes a bot's input again from a replay, and a marathon's case from its seed. Both run the game's code."""

import dataclasses
import zlib
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from time import monotonic
from typing import cast

import msgspec
from msgspec.structs import replace

from games import Ask, Call, Fault, Prompt
from judge.errors import InputError
from judge.matches.bot_input import (
    MAX_INPUT_MB,
    MAX_PACKED_INPUT_MB,
    TOO_LARGE,
    BotInput,
    Exchange,
    InputForm,
    provided_languages,
    unpack_input,
)
from judge.matches.folders.framing import LineFraming
from judge.matches.folders.game import FolderGame
from judge.matches.folders.testing import TesterPrompt
from judge.matches.live_match import PROGRESS, LiveMatch
from judge.matches.replays import RecordedQuestion, Replay, Replayer
from judge.matches.seats.programs import ProgramSeat
from judge.matches.seats.stateful import line_of
from judge.matches.seats.tested import tested_answers
from judge.matches.values import Match, SeatReport
from judge.matches.verdicts import CUT_SHORT
from submissions import Source, Workshop

_LISTENER = Source("python", "main.py", {"main.py": b"import sys\nsys.stdin.buffer.read()\n"})
_LISTENING_S = 0.5  # the listener's limit. The tester is given up once it has waited a second longer
_SLICE_S = 3.0
_SLICE_BYTES = 4 << 20
_NOT_REPEATED = (
    "The bot's input cannot be made again, since the game's referee does not repeat itself."
    " Please tell the organizer: a referee must take all its chance from the seed."
)


def has_tester(match: Match) -> bool:
    game = match.played_game()
    return isinstance(game, FolderGame) and game.manifest.tester is not None


def text_of(ask: Ask, told: bytes) -> bytes:
    """What a bot reads for one question."""
    return told + ask.text if isinstance(ask, Prompt) else line_of(ask)


def asked_of(replayer: Replayer, seat: int) -> Generator[RecordedQuestion, None, None]:
    """The questions to one seat, up to where a trial was stopped."""
    for question in replayer.questions():
        PROGRESS.turns += 1
        if question.ask.seat == seat:
            if question.answer == Fault(CUT_SHORT):  # the bot was never asked this, nor anything after it
                return
            yield question


def packed_input(replay: Replay, seat: int, workshop: Workshop) -> bytes:
    """A seat's input, for a replay that has that seat's report. A tester's match is played again."""
    report = replay.reports[seat]
    if has_tester(replay.match):
        found = input_from_new_run(replay.match, seat, report, workshop)
    else:
        found = input_from_replay(replay, seat, report)
    if packed := found.pack():
        return packed
    raise InputError(TOO_LARGE)


def input_from_replay(replay: Replay, seat: int, report: SeatReport) -> BotInput:
    """A seat's input, from a referee that is fed the recorded moves. It is not for a game with a tester."""
    replayer = Replayer(replay, live=True)
    exchanges = []
    form: InputForm = "lines"
    room = MAX_INPUT_MB << 20
    with closing(asked_of(replayer, seat)) as questions:
        # A referee may go on asking a program that has ended.
        for ask, told, answer in islice(questions, report.moves):
            exchanges.append(_exchange(ask, text_of(ask, told), answer))
            form = _form_of(ask, replay.match)
            room -= len(exchanges[-1].text)
            if room < 0:
                raise InputError(TOO_LARGE)
        is_running = bool(exchanges) and exchanges[-1].fault in ("", "invalid_move")
        farewell = b""
        if is_running and next(questions, None) is None:
            farewell = replayer.told_at_the_end(seat)
    if report.input_checksum:
        exchanges = _as_far_as_sent(exchanges, report.input_checksum)
    return BotInput(
        form=form,
        exchanges=exchanges,
        bot_seed=replay.match.bot_seed(seat),
        provided=provided_languages(replayer.game),
        farewell=farewell,
    )


def exchanges_in_order(replay: Replay) -> list[tuple[int, Exchange]]:
    """Like `input_from_replay`, for all seats: each question with its seat, in the order of the match."""
    replayer = Replayer(replay, live=True)
    exchanges = []
    room = replayer.seats * MAX_INPUT_MB << 20
    stopped = set()
    for ask, told, answer in replayer.questions():
        if answer == Fault(CUT_SHORT):
            stopped.add(ask.seat)
        if ask.seat not in stopped:
            text = text_of(ask, told)
            exchanges.append((ask.seat, _exchange(ask, text, answer)))
            room -= len(text)
            if room < 0:
                raise InputError(TOO_LARGE)
    for seat, report in replay.reports.items():
        if report.input_checksum:
            own = [exchange for asked, exchange in exchanges if asked == seat]
            _as_far_as_sent(own[: report.moves], report.input_checksum)
    if tuple(replayer.outcome.scores) != replay.scores:
        raise InputError("The replay's moves do not give its scores, so its bots saw another game.")
    return exchanges


def _exchange(ask: Ask, text: bytes, answer: object) -> Exchange:
    exchange = Exchange(text, ask.limit_s, bank_s=ask.bank_s)
    if isinstance(ask, Prompt) and isinstance(ask.frame, LineFraming):
        exchange = replace(exchange, continues=ask.continues, framing=ask.frame)
    if isinstance(answer, Fault):
        return replace(exchange, fault=answer.verdict)
    return replace(exchange, move=msgspec.json.encode(answer))


def _form_of(ask: Ask, match: Match) -> InputForm:
    if isinstance(ask, Call):
        return "calls"
    if not match.referee:
        return "game's own"
    return "whole run" if ask.whole_run else "lines"


def _as_far_as_sent(exchanges: list[Exchange], checksum_of_sent: int) -> list[Exchange]:
    """Holds the exchanges to what was sent in the match. A bot out of time was not sent its last question."""
    checksum = before_the_last = 0
    for each in exchanges:
        before_the_last = checksum
        checksum = zlib.crc32(each.text, checksum)
    if checksum == checksum_of_sent:
        return exchanges
    if before_the_last == checksum_of_sent and exchanges[-1].fault:
        return exchanges[:-1]
    raise InputError(_NOT_REPEATED)


def input_from_new_run(match: Match, seat: int, report: SeatReport, workshop: Workshop) -> BotInput:
    """What a tester sends a seat when the match is played again. The workshop must have all its programs."""
    with ExitStack() as stack:
        live = LiveMatch(match, lambda seat: 0.0, None)
        stack.callback(live.close)
        found = _test(live, cast(list[TesterPrompt], live.advance()), seat, workshop, stack)
    is_exact = live.reports[seat].input_checksum == report.input_checksum
    return replace(found, is_run_again=True, is_exact=is_exact)


def _test(
    live: LiveMatch, prompts: list[TesterPrompt], seat: int, workshop: Workshop, stack: ExitStack
) -> BotInput:
    live.input_bytes = MAX_PACKED_INPUT_MB << 20
    seats = [
        ProgramSeat(live, index, workshop.source(program), workshop, stack)
        for index, program in enumerate(live.match.programs)
    ]
    tested_answers(live, seats, prompts)
    if any(report.verdict == "build_failed" for report in live.reports):
        raise InputError("A bot of this match did not build, so the tester was not started and sent nothing.")
    if not live.reports[seat].input:
        raise InputError(TOO_LARGE)
    return unpack_input(live.reports[seat].input)


def some_cases(match: Match, seeds: Sequence[int], workshop: Workshop) -> list[bytes]:
    """The cases of the first seeds: at least one, and as many as suit one task."""
    cases: list[bytes] = []
    until = monotonic() + _SLICE_S
    for seed in seeds:
        cases.append(case_of_seed(replace(match, seed=seed), workshop))
        if monotonic() > until or sum(map(len, cases)) > _SLICE_BYTES:
            break
    return cases


def case_of_seed(match: Match, workshop: Workshop | None = None) -> bytes:
    """The case of a match for one seat: its generator's file, or else all that comes before a bot's answer.

    Only a game folder needs the workshop.
    """
    with ExitStack() as stack:
        programs = (workshop.keep(_LISTENER) if workshop else "",)
        live = LiveMatch(replace(match, programs=programs), lambda seat: 0.0, None)
        stack.callback(live.close)
        asks = live.advance()
        if not asks:
            return live.told[0]
        if not isinstance(asks[0], TesterPrompt) or asks[0].text:
            return text_of(asks[0], live.told[0])
        # Only the tester knows the case, so it is run with a bot that reads and never answers.
        assert workshop and isinstance(live.game, FolderGame)
        live.game = dataclasses.replace(live.game, provisions={})
        return _test(live, [replace(asks[0], limit_s=_LISTENING_S)], 0, workshop, stack).text()
