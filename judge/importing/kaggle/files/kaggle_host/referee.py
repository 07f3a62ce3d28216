"""Speaks judge's protocol for referees. Usage: referee.py ENVIRONMENT [--has-secrets]"""

import json
import os
import sys
from typing import Any, TextIO

from .episode import KaggleEpisode
from .frames import KaggleFrames

_LATE = ("timeout", "idle")
_MAX_DEPTH = 50  # of an action. Far deeper ones would exhaust the stack of whatever copies them


def take_stdout() -> TextIO:
    """Returns stdout. From now on, whatever a game prints goes to the log."""
    stdout = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    return stdout


def _is_deeper(value: Any, levels: int) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and (levels == 0 or any(_is_deeper(each, levels - 1) for each in value))


def _read_answer() -> dict[str, Any]:
    line = sys.stdin.readline()
    try:
        answer: dict[str, Any] = json.loads(line)
    except RecursionError:
        return {"is_too_deep": True}
    return {"is_too_deep": True} if _is_deeper(answer, _MAX_DEPTH) else answer


def _action_of(answer: dict[str, Any]) -> Any:
    """An answer as Kaggle's runner takes it: the move, or the exception for how the agent failed."""
    from kaggle_environments.errors import DeadlineExceeded

    if "move" in answer:
        return answer["move"]
    return DeadlineExceeded() if answer.get("fault") in _LATE else RuntimeError("The agent failed.")


def run_referee() -> None:
    stdout = take_stdout()

    def write(line: dict[str, Any]) -> None:
        text = json.dumps(line, separators=(",", ":"), default=lambda value: value.tolist())  # numpy's
        print(text, file=stdout, flush=True)

    match = json.loads(sys.stdin.readline())
    episode = KaggleEpisode(sys.argv[1], match["seats"], match["seed"], match["settings"])
    frames = KaggleFrames(episode.env, has_secrets="--has-secrets" in sys.argv)
    env = episode.env
    wanted = env.specification.action.get("description", "")
    write({"clock": {"bank_s": episode.bank_s}})
    write(frames.line())
    while seats := episode.active_seats:
        questions = [
            {"seat": seat, "args": [episode.observation_of(seat), env.configuration]} for seat in seats
        ]
        write({"ask": questions})
        answers = {seat: _read_answer() for seat in seats}
        refused = episode.step(
            {seat: _action_of(answer) for seat, answer in answers.items()},
            {seat: answer.get("cpu_s", 0.0) for seat, answer in answers.items()},
        )
        for seat, answer in answers.items():
            if "is_too_deep" in answer:
                write({"invalid": seat, "reason": f"Its action is nested more than {_MAX_DEPTH} deep."})
            elif seat in refused and "move" in answer:
                reason = f"It returned {answer['move']!r:.200}. {refused[seat]} An action is: {wanted}"
                write({"invalid": seat, "reason": reason})
        write(frames.line())
    write(episode.outcome())
