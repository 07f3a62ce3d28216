"""My game: roll a die as often as you dare. A one loses all that this turn has gained."""

from collections.abc import Generator, Sequence
from pathlib import Path
from random import Random
from typing import Annotated, Any

from msgspec import Meta

from botjudge import (
    Ask,
    Call,
    Fault,
    Game,
    InvalidMove,
    Move,
    Outcome,
    Question,
    Referee,
    Seconds,
    Settings,
    Table,
    about,
)


class Options(Settings, frozen=True, kw_only=True):
    turns: Annotated[int, Meta(ge=1, le=100), about("Turns for each player")] = 10
    think_s: Annotated[Seconds, about("CPU seconds for one call")] = 1.0


def check(move: Move) -> None:
    """A move may be any JSON value, so refuse all that are not legal."""
    if move not in ("roll", "hold"):
        raise InvalidMove(f'think returned {move!r:.80}, but must return "roll" or "hold".')


def referee(table: Table[Options]) -> Referee:
    """It does no I/O and reads no clock, since it is run again whenever a replay is watched or verified."""
    scores = [0] * table.seats
    for turn in range(1, table.settings.turns + 1):
        for seat in range(table.seats):
            dice = Random(f"{table.seed} {turn} {seat}")  # all chance comes from the seed
            gain, story = yield from play_turn(table, seat, turn, scores, dice)
            scores[seat] += gain
            if table.watched:
                table.show(f"Turn {turn}, seat {seat + 1}: {story}\nScores: {scores}")
    return Outcome(scores)


def play_turn(
    table: Table[Options], seat: int, turn: int, scores: list[int], dice: Random
) -> Generator[Sequence[Ask], Sequence[Any], tuple[int, str]]:
    """Returns the points gained, and what happened."""
    rolls: list[int] = []
    while (roll := 1 + int(6 * dice.random())) != 1:
        rolls.append(roll)
        rivals, turns_left = scores[:seat] + scores[seat + 1 :], table.settings.turns - turn
        # Yield a list of questions, at most one per seat, and you are sent a list of their answers.
        (move,) = yield [
            Call(seat, table.settings.think_s, check, (sum(rolls), scores[seat], rivals, turns_left))
        ]
        if isinstance(move, Fault):  # it crashed, took too long, or failed the check
            return 0, f"rolled {rolls}, and failed: {move.verdict}"
        if move == "hold":
            return sum(rolls), f"rolled {rolls}, and held"
    return 0, f"rolled {[*rolls, 1]}, and lost it all"


GAME = Game(
    name="mygame",
    title="My game",
    summary="Roll the die for as long as you dare. A one loses all that the turn has gained.",
    folder=Path(__file__).parent,
    rules_version=1,  # raise it whenever the same moves could give another result
    style="function",  # it asks by `Call`; with "program", by `Prompt`, in a text protocol of its own
    stateful=True,  # bots may be in any language, and may remember
    question=Question(  # the starters are made from this
        arguments={
            "pot": "what this turn has gained so far",
            "score": "your total",
            "rivals": "the other players' totals",
            "turns_left": "your turns after this one",
        },
        answer='"roll" or "hold"',
        choices=("roll", "hold"),
    ),
    seats=range(1, 5),  # 1 allows marathons, 2 leagues and knockouts, and more allow tables
    usual_seats=2,
    settings=Options,
    referee=referee,
)
