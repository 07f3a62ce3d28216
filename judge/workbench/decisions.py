"""A replay's decisions: what each seat was asked, and what it answered. They are data to learn from."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from judge.errors import InputError
from judge.matches.bot_input import Exchange, unpack_input
from judge.matches.making_inputs import exchanges_in_order, has_tester
from judge.matches.replays import Replay, why_unplayable
from judge.matches.values import fingerprint_of
from judge.text.words import number
from judge.workbench.reproduction import has_referee


class SeatDecision(Struct, frozen=True):
    """One question to a seat, which counts from 0, and its answer.

    `input` is the list of `think`'s arguments, or the text that a program read. `answer` is the move as the
    replay has it. If the bot made none, that is None, and `fault` is the verdict.
    """

    seat: int
    input: Any
    answer: Any
    fault: str | None = None


def decisions_in(replay: Replay) -> Iterator[SeatDecision]:
    """All seats' decisions, if the referee is here. Otherwise those whose inputs the replay has."""
    if has_referee(replay) and not has_tester(replay.match):
        is_call = replay.match.played_game().style == "function"
        for seat, exchange in exchanges_in_order(replay):
            yield _decision(seat, exchange, is_call)
        return
    if not replay.inputs:
        raise InputError(_why_no_input(replay))
    for seat, packed in sorted(replay.inputs.items()):
        recorded = unpack_input(packed)
        for exchange in recorded.exchanges:
            if recorded.form == "tester":
                said = recorded.output.decode(errors="replace")
                yield SeatDecision(seat, exchange.text.decode(errors="replace"), said, exchange.fault or None)
            else:
                yield _decision(seat, exchange, recorded.form == "calls")


def _decision(seat: int, exchange: Exchange, is_call: bool) -> SeatDecision:
    try:
        given = msgspec.json.decode(exchange.text) if is_call else exchange.text.decode(errors="replace")
        return SeatDecision(seat, given, msgspec.json.decode(exchange.move), exchange.fault or None)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The bot's input in the replay is damaged: {error}.") from error


def _why_no_input(replay: Replay) -> str:
    match = replay.match
    if has_referee(replay):
        return "A tester talked to the bots of this match, and the replay does not have what it said."
    if match.referee:
        return (
            f"The decisions of this match need the referee of {match.game[:100]}, in the version whose"
            f" fingerprint is {fingerprint_of(match.referee)}. Give its folder as --game, or as `game` to"
            " `read_replay`. A copy that a bot's owner downloads has that bot's decisions without it."
        )
    return why_unplayable(match) or "This copy of the replay has neither its moves nor a bot's input."


def json_lines(replay: Replay, match_name: str, bots: Collection[str] = ()) -> bytes:
    """A line for each decision, with its seat's result. With `bots`, only for the bots of these names."""
    seats = range(len(replay.match.programs))
    fits = len(replay.scores) == len(replay.ranks) == len(seats) and len(replay.names) in (0, len(seats))
    if not fits or not set(replay.inputs or ()) <= set(seats):
        raise InputError("The replay is damaged: its results do not fit its seats.")
    if bots and set(bots).isdisjoint(replay.names):
        return b""
    lines = []
    for decision in decisions_in(replay):
        name = replay.names[decision.seat] if replay.names else None
        if bots and name not in bots:
            continue
        line = {
            "match": match_name,
            "game": replay.match.game,
            "seed": replay.match.seed if replay.is_whole else None,
            "bot": name,
            "score": number(replay.scores[decision.seat]),
            "rank": replay.ranks[decision.seat],
            **msgspec.structs.asdict(decision),
        }
        lines.append(msgspec.json.encode(line) + b"\n")
    return b"".join(lines)
