"""Stands in for a game whose referee is not here: it asks a bot what the bot's recorded input says."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from games import Ask, Call, Fault, Game, InvalidMove, Move, Outcome, Prompt, Referee, Reply, Table
from judge.errors import InputError
from judge.matches.asked import listed_moves
from judge.matches.bot_input import BotInput, Exchange
from judge.matches.folders.for_bots import empty_part
from judge.matches.folders.framing import LineFraming, lines_as_move
from judge.matches.folders.game import FolderGame
from judge.matches.folders.tested_bot import MAX_CARRIED_BYTES
from judge.matches.game_record import stand_in
from judge.matches.replays import RecordedQuestion, why_unplayable
from judge.matches.values import Match
from sandbox.process import whole_output

_ILLEGAL = Fault("invalid_move")


class _MatchWithBotSeed(Match, frozen=True):
    """A match whose own seed may be a secret, of which only one bot's seed is known."""

    known_bot_seed: int = 0

    def bot_seed(self, seat: int) -> int:
        return self.known_bot_seed


def with_bot_seed(match: Match, bot_seed: int) -> Match:
    return _MatchWithBotSeed(**msgspec.structs.asdict(match), known_bot_seed=bot_seed)


def game_for(match: Match, recorded: BotInput, part: FolderGame | None) -> Game[Any]:
    """A game that takes and runs bots as the match's did. `part` has what that game gives its bots."""
    if not match.referee and not why_unplayable(match):  # it is installed, and the replay is only a part
        return match.played_game()
    game = dataclasses.replace(
        part or empty_part(),
        name=match.game[:100],
        title=match.game[:100],
        rules_version=match.rules,
        style="function" if recorded.form == "calls" else "program",
        stateful=False,
        settings=stand_in(match.game, match.rules, match.settings, None).settings,
        referee=_asks_nothing,
    )
    return game.under(match.settings)


def _asks_nothing(table: Table[Any]) -> Referee:
    yield from ()
    return Outcome([0] * table.seats)


def questions_in(recorded: BotInput, seat: int) -> Iterator[RecordedQuestion]:
    """The recorded questions. Any answer passes their checks, since only the referee knows what is legal."""
    if recorded.form == "game's own":
        raise InputError(
            "Only the game's own code can read this bot's answers, and it is not installed here."
            " Print the input with --dump, and pipe that into your program."
        )
    for exchange in recorded.exchanges:
        if recorded.form == "tester":
            yield _talk_with_tester(exchange, recorded.output, seat)
            continue
        try:
            answer = Fault(exchange.fault) if exchange.fault else msgspec.json.decode(exchange.move)
            ask = _call(exchange, seat) if recorded.form == "calls" else _prompt(exchange, seat)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"The bot's input in the replay is damaged: {error}.") from error
        yield RecordedQuestion(ask, b"", answer)


def checked(question: RecordedQuestion, game: Game[Any]) -> RecordedQuestion:
    """Where the bot's answer was illegal, has a new one checked against the moves that the question lists."""
    if question.answer != _ILLEGAL or not (legal := listed_moves(game, question.ask)):
        return question
    return question._replace(ask=msgspec.structs.replace(question.ask, check=partial(_one_of, legal)))


def cannot_check(question: RecordedQuestion) -> bool:
    return question.answer == _ILLEGAL and question.ask.check is _any_move


def _one_of(legal: Sequence[Move], move: Move) -> None:
    if not any(type(move) is type(each) and move == each for each in legal):
        raise InvalidMove(f"think returned {move!r:.80}, which is not one of the legal moves.")


def _call(exchange: Exchange, seat: int) -> Ask:
    arguments = msgspec.json.decode(exchange.text, type=tuple[Any, ...])
    return Call(seat, exchange.limit_s, _any_move, arguments, bank_s=exchange.bank_s)


def _prompt(exchange: Exchange, seat: int) -> Prompt:
    whole_run = Prompt(
        seat=seat,
        text=exchange.text,
        parse=lambda raw: Reply(raw.decode(errors="replace")),
        check=_any_move,
        limit_s=exchange.limit_s,
        bank_s=exchange.bank_s,
        frame=whole_output,
        max_bytes=MAX_CARRIED_BYTES,
        whole_run=True,
    )
    if not exchange.framing:
        return whole_run
    return msgspec.structs.replace(
        whole_run,
        parse=lines_as_move,
        continues=exchange.continues,
        frame=exchange.framing,
        max_bytes=exchange.framing.max_bytes,
        whole_run=False,
    )


def _talk_with_tester(exchange: Exchange, output: bytes, seat: int) -> RecordedQuestion:
    """A tester's whole talk as one question, which is sent at once.

    A bot need not expect the end of its input, so it is stopped when it has written as much as in the match.
    One that failed there is given one more line, to fail again or to show that it no longer does.
    """
    has_failed = exchange.fault not in ("", "invalid_move")
    lines = max(len(output.splitlines()) + (1 if has_failed else 0), 1)
    prompt = msgspec.structs.replace(
        _prompt(exchange, seat),
        frame=partial(_as_many_lines, LineFraming(lines)),
        whole_run=exchange.fault != "idle",  # the end of its input would wake a bot that waits for more
    )
    return RecordedQuestion(
        prompt, b"", Fault(exchange.fault) if has_failed else output.decode(errors="replace")
    )


def _as_many_lines(framing: LineFraming, output: bytes, ended: bool) -> int | None:
    return framing(output, ended) or (len(output) if ended and output else None)


def _any_move(move: Move) -> None:
    """Accepts any move."""
