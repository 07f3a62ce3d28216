"""Feeds a bot exactly what one seat of a replay received, with that seat's own random seed.

The input comes from the game's referee, if that is here. Otherwise it is in the replay, which is so if the
bot's owner downloaded it.
"""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import zip_longest
from typing import Any, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from games import Fault, Game
from judge.errors import InputError
from judge.matches.bot_input import BotInput, unpack_input
from judge.matches.bots.admitting import Bot, house_bot
from judge.matches.bots.params import check_params
from judge.matches.folders.testing import TesterPrompt
from judge.matches.live_match import LiveMatch
from judge.matches.making_inputs import asked_of, has_tester, input_from_new_run, text_of
from judge.matches.replays import RecordedQuestion, Replay, Replayer, can_be_replayed, why_unplayable
from judge.matches.seats.programs import ProgramSeat
from judge.matches.seats.seat import seat_for
from judge.matches.seats.tested import tested_answers
from judge.matches.values import Match, SeatReport
from judge.workbench import without_referee
from judge.workbench.choosing import chosen_here
from judge.workbench.debugging import SeatInput
from submissions import Source, Workshop

_NO_INPUT = (
    "This replay does not have the input of seat {seat}. That is only in the copy which the bot's owner"
    " downloads from the match's page, while signed in. If yours has none, use the link there to your bot's"
    " input, which waits for it or says what is wrong."
)


class Difference(Struct, omit_defaults=True):
    move: int  # which of the seat's answers, from 1
    recorded: Any  # a move, or {"fault": VERDICT}
    now: Any
    line: int = 0  # if a whole run's output was compared: the line that differs, from 1
    is_unchecked: bool = False  # the recorded answer was illegal, and nothing here can check the new one


class Reproduction(Struct):
    moves: int  # how many were asked for
    first_difference: Difference | None
    report: SeatReport


def has_referee(replay: Replay) -> bool:
    """Whether this process can play the replay by its game's rules."""
    return replay.is_whole and can_be_replayed(replay.match) and not why_unplayable(replay.match)


def recorded_input(replay: Replay, seat: int) -> BotInput:
    """The input that is in a replay. If there is none, the error says how to get it."""
    if packed := replay.input_of(seat):
        return unpack_input(packed)
    if reason := why_unplayable(replay.match):
        raise InputError(reason)
    message = _NO_INPUT.format(seat=seat + 1)
    if not can_be_replayed(replay.match):
        message += " If you have the game's folder, in the version that played, give it as --game."
    raise InputError(message)


def input_from_referee(replay: Replay, seat: int) -> SeatInput:
    replayer = Replayer(replay, live=True)
    texts = []
    limit_s = 0.0
    for ask, told, _ in asked_of(replayer, seat):
        texts.append(text_of(ask, told))
        limit_s = limit_s or ask.limit_s - ask.bank_s
    game = replayer.game
    seed = replay.match.bot_seed(seat)
    return SeatInput(texts, b"", seed, limit_s, game.style == "function", game.is_stateless)


def input_as_recorded(match: Match, recorded: BotInput) -> SeatInput:
    texts = [each.text for each in recorded.exchanges]
    limit_s = next((each.limit_s - each.bank_s for each in recorded.exchanges), 0.0)
    is_calls = recorded.form == "calls"
    is_stateless = is_calls and not match.settings.get("stateful")
    return SeatInput(texts, recorded.farewell, recorded.bot_seed, limit_s, is_calls, is_stateless)


def input_from_tester(replay: Replay, seat: int, bot: Bot | None, workshop: Workshop) -> BotInput:
    """Runs a match's tester again, for a replay that has no input. House bots take their own seats."""
    match = replay.match
    house = {workshop.keep(each) for each in _house_bots(match.played_game())}
    programs = list(match.programs)
    if bot:
        programs[seat] = workshop.keep(bot.source)
    absent = [each for each, program in enumerate(programs) if program not in house]
    if absent == [seat] and not bot:
        raise InputError(
            "What this game's tester sends may depend on the answers, and the replay does not have it."
            " Name the BOT too, and the tester is run with it."
        )
    if set(absent) - {seat}:
        raise InputError(_NO_INPUT.format(seat=seat + 1))
    params = [match.params_of(each) for each in range(len(programs))]
    if bot:
        params[seat] = check_params(params[seat] | bot.params)
    again = replace(match, programs=tuple(programs)).with_params(params)
    return input_from_new_run(again, seat, replay.reports.get(seat, SeatReport()), workshop)


def _house_bots(game: Game[Any]) -> Iterable[Source]:
    for name in game.house_bots():
        with suppress(InputError):
            yield house_bot(game, name)


def reproduce(replay: Replay, seat: int, bot: Bot, workshop: Workshop) -> Reproduction:
    """Runs a bot with the game's referee. A tester is run again too, and its scores are compared."""
    bot = chosen_here(Replayer(replay).game, replay.match.settings, bot, workshop)
    live = LiveMatch(_played_by(bot, replay.match, seat, workshop), lambda seat: 0.0, None)
    # A referee may pass parameters on to the bot, as it does a chess engine's options.
    by_seat = [replay.match.params_of(each) for each in range(live.seats)]
    by_seat[seat] = live.match.params_of(seat)
    questions = asked_of(Replayer(replace(replay, match=replay.match.with_params(by_seat)), live=True), seat)
    if not has_tester(replay.match):
        return _ask_again(live, seat, questions, workshop)
    recorded = Fault(replay.faults[0]) if 0 in replay.faults else replay.moves[0]
    with ExitStack() as stack:
        stack.callback(live.close)
        player = ProgramSeat(live, 0, bot.source, workshop, stack)
        (now,) = tested_answers(live, [player], cast(list[TesterPrompt], live.advance()))
        player.finish()
    return Reproduction(1, _difference(1, recorded, now), live.reports[0])


def reproduce_from_input(
    replay: Replay, seat: int, recorded: BotInput, game: Game[Any], bot: Bot, workshop: Workshop
) -> Reproduction:
    """Runs a bot without the referee. `game` is from `without_referee.game_for`."""
    match = without_referee.with_bot_seed(_played_by(bot, replay.match, seat, workshop), recorded.bot_seed)
    live = LiveMatch(match, lambda seat: 0.0, None, game)
    if recorded.form not in ("tester", "whole run"):
        questions = [
            without_referee.checked(each, game) for each in without_referee.questions_in(recorded, seat)
        ]
        found = _ask_again(live, seat, questions, workshop)
        if difference := found.first_difference:
            difference.is_unchecked = without_referee.cannot_check(questions[difference.move - 1])
        return found
    report = live.reports[seat]
    (question,) = without_referee.questions_in(recorded, seat)
    with ExitStack() as stack:
        player = seat_for(live, seat, workshop, stack)
        now = player.answer(question.ask)
        player.finish()
    before = question.answer
    if before == Fault("invalid_move") and seat in replay.reports and not isinstance(now, Fault):
        # A replay has no invalid answer. The report has, if only its two ends.
        before = replay.reports[seat].output
        now = report.output
    if isinstance(before, str) and isinstance(now, str):
        return Reproduction(1, _first_other_line(before, now), report)
    return Reproduction(1, _difference(1, before, now), report)


def _played_by(bot: Bot, match: Match, seat: int, workshop: Workshop) -> Match:
    seats = len(match.programs)
    params = check_params(match.params_of(seat) | bot.params)
    return replace(match, programs=(workshop.keep(bot.source),) * seats).with_params([params] * seats)


def _ask_again(
    live: LiveMatch, seat: int, questions: Iterable[RecordedQuestion], workshop: Workshop
) -> Reproduction:
    """Asks a bot up to its first difference, after which the input belongs to another game."""
    moves = 0
    difference = None
    with ExitStack() as stack:
        player = seat_for(live, seat, workshop, stack)
        for moves, question in enumerate(questions, 1):
            live.tell(seat, question.told)
            if difference := _difference(moves, question.answer, player.answer(question.ask)):
                break
        player.finish()
    return Reproduction(moves, difference, live.reports[seat])


def _difference(move: int, recorded: Any, now: Any) -> Difference | None:
    found = Difference(move, _as_json(recorded), _as_json(now))
    return None if found.recorded == found.now else found


def _first_other_line(recorded: str, now: str) -> Difference | None:
    """The first line that differs between two outputs. A line that is missing is None."""
    for number, (old, new) in enumerate(zip_longest(recorded.splitlines(), now.splitlines()), 1):
        if old != new:
            return Difference(1, old, new, number)
    return None


def _as_json(answer: Any) -> Any:
    if isinstance(answer, Fault):
        return {"fault": answer.verdict}
    return msgspec.json.decode(msgspec.json.encode(answer))
