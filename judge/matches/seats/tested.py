"""The seats of a match whose tester talks to their programs itself, all at once."""

import zlib
from collections.abc import Sequence
from typing import Any

from judge.matches.bot_input import BotInput, Exchange, provided_languages
from judge.matches.folders.tested_bot import TestedBot
from judge.matches.folders.testing import TestedSeat, TesterPrompt
from judge.matches.live_match import LiveMatch
from judge.matches.seats.programs import ProgramSeat


def tested_answers(
    live: LiveMatch, seats: Sequence[ProgramSeat], prompts: Sequence[TesterPrompt]
) -> list[Any]:
    """Each seat's score, or else a `Fault`. If a bot does not build, there is no test, and it loses."""
    limit_s = min(prompts[0].limit_s, live.settings.match_s or prompts[0].limit_s)
    processes = [seat.hand_over(prompt) for seat, prompt in zip(seats, prompts, strict=True)]
    if not all(processes):
        return [seat.gone or 0 for seat in seats]
    bots = [TestedBot(process, limit_s) for process in processes if process]
    ends = prompts[0].test(bots)
    answers = [_answer(live, index, seats[index], bots[index], ends[index]) for index in range(live.seats)]
    for index, bot in enumerate(bots):
        _record_input(live, index, bot)
    return answers


def _record_input(live: LiveMatch, index: int, bot: TestedBot) -> None:
    """Keeps the talk in the seat's report, unless it is too long. No replay could give it again."""
    report = live.reports[index]
    heard = bot.heard
    talk = BotInput(
        form="tester",
        exchanges=[Exchange(heard, bot.limit_s, fault=report.verdict if report.faults else "")],
        bot_seed=live.match.bot_seed(index),
        provided=provided_languages(live.game),
        output=bot.said,
    )
    report.input = talk.pack(live.input_bytes)
    report.input_checksum = zlib.crc32(heard)


def _answer(live: LiveMatch, index: int, seat: ProgramSeat, bot: TestedBot, end: TestedSeat) -> Any:
    seat.take_back(bot.said)
    if end.refusal:
        return live.fault(index, 1, "invalid_move", end.refusal)
    fault = seat.fail(end.failure) if end.failure else None
    if end.score is None:
        return fault
    if bot.said or not fault:
        live.reports[index].legal_moves = 1
    return end.score
