"""Plays one case: the program is asked once."""

from typing import Annotated

from games import (
    Fault,
    InvalidMove,
    Memory,
    Move,
    Outcome,
    Prompt,
    Referee,
    Reply,
    Seconds,
    Settings,
    Table,
    about,
)
from games.snake.answers import MAX_BYTES, is_complete, read_moves
from games.snake.cases import case_for
from games.snake.rules import path_of, score_of

INVALID = -1


class SnakeSettings(Settings, frozen=True, kw_only=True):
    memory_mb: Memory = 1024
    case_s: Annotated[Seconds, about("CPU seconds for a whole run, start-up included")] = 10.0
    strict: Annotated[bool, about("Whether to read answers exactly as the official tester does")] = False


def referee(table: Table[SnakeSettings]) -> Referee:
    case = case_for(table.seed)
    strict = table.settings.strict

    def whole_answer(output: bytes, ended: bool) -> int | None:
        return len(output) if ended or is_complete(output, case.size, strict) else None

    def check(moves: Move) -> None:
        if not isinstance(moves, str):
            raise InvalidMove(f"{moves!r:.80} is not a list of moves.")
        path_of(case.size, moves)

    (moves,) = yield [
        Prompt(
            seat=0,
            text=case.text.encode(),
            frame=whole_answer,
            parse=lambda output: Reply(read_moves(output, case.size, strict)),
            check=check,
            limit_s=table.settings.case_s,
            max_bytes=MAX_BYTES,
            whole_run=True,
        )
    ]
    if table.watched:
        table.show({"size": case.size, "kinds": case.kinds, "digits": case.digits})
        if isinstance(moves, Fault):
            table.show({"verdict": moves.verdict})
        else:
            for letter in moves:
                table.show(letter)
    return Outcome([INVALID if isinstance(moves, Fault) else score_of(case, moves)])
