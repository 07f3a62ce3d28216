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
    case, strict = case_for(table.seed), table.settings.strict

    def check(moves: Move) -> None:
        if not isinstance(moves, str):
            raise InvalidMove(f"{moves!r:.80} is not a list of moves.")
        path_of(case.size, moves)

    (moves,) = yield [
        Prompt(
            seat=0,
            text=case.text.encode(),
            frame=lambda output, ended: (
                len(output) if ended or is_complete(output, case.size, strict) else None
            ),
            parse=lambda output: Reply(read_moves(output, case.size, strict)),
            check=check,
            limit_s=table.settings.case_s,
            max_bytes=MAX_BYTES,
            whole_run=True,
        )
    ]
    if table.watched:
        table.show({"size": case.size, "kinds": case.kinds, "digits": case.digits})
        for frame in [{"verdict": moves.verdict}] if isinstance(moves, Fault) else moves:
            table.show(frame)
    return Outcome([INVALID if isinstance(moves, Fault) else score_of(case, moves)])
