"""Typed tasks in, typed outcomes out, both as JSON. Every executor runs `perform`."""

import traceback
from importlib.metadata import entry_points
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from judge.matches.arena import Arena
from judge.matches.trials import Trial, run_trial
from judge.matches.values import Match, Result
from sandbox import SandboxError

BATCH_BUDGET_S = 10.0
STARVED_REPLAYS = 2


class Play(Struct, tag=True):
    matches: list[Match]
    reference_only: list[str] = []
    deciding: bool = False  # advancement or prizes hang on it


class Check(Struct, tag=True):
    match: Match


class Compute(Struct, tag=True):
    """A lab's task: a function named in the `judge.labs` entry points, from JSON to JSON."""

    function: str
    argument: Any


class Played(Struct, tag=True):
    results: list[Result | None]  # None for a match that is handed back for lack of time


class Checked(Struct, tag=True):
    trial: Trial


class Computed(Struct, tag=True):
    value: Any


class HostFault(Struct, tag=True):
    """We or the machine failed. The task is to be tried again, at no cost to any bot."""

    reason: str
    kind: Literal["failed", "handed back", "unable"] = "failed"  # unable: no worker has what it takes


Task: TypeAlias = Play | Check | Compute
TaskResult: TypeAlias = Played | Checked | Computed | HostFault

decode_task = msgspec.json.Decoder(Task).decode
decode_task_result = msgspec.json.Decoder(TaskResult).decode


def matches_of(task: Task) -> list[Match]:
    return task.matches if isinstance(task, Play) else [task.match] if isinstance(task, Check) else []


def perform(task: Task, arena: Arena) -> TaskResult:
    try:
        if isinstance(task, Check):
            return Checked(run_trial(arena, task.match))
        if isinstance(task, Compute):
            return Computed(entry_points(group="judge.labs")[task.function].load()(task.argument))
        return Played(_play(task, arena))
    except (SandboxError, OSError) as error:
        return HostFault(str(error))
    except Exception:  # a bug of ours, or of a game's referee
        return HostFault(traceback.format_exc())


def _play(task: Play, arena: Arena) -> list[Result | None]:
    results = arena.play(task.matches, BATCH_BUDGET_S, task.reference_only)
    # A bot that times itself by the wall is weaker when it has to share its core, and cannot tell.
    for _ in range(STARVED_REPLAYS if task.deciding else 0):
        for index, result in enumerate(results):
            if result and result.starved:
                results[index] = arena.play_one(task.matches[index], task.reference_only)
    return results
