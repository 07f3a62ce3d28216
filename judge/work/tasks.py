"""Typed tasks in, typed outcomes out, both as JSON. Every executor runs `perform`."""

import traceback
from collections.abc import Callable, Iterable
from importlib import import_module
from time import monotonic
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from games import UnknownGame, about
from judge.errors import InputError, RefereeFault
from judge.labs import Unfinished
from judge.matches import making_inputs
from judge.matches.arena import Arena
from judge.matches.library_check import LibraryCheck
from judge.matches.person import GameSoFar, PersonView
from judge.matches.replays import unpack
from judge.matches.trials import Trial, run_trial
from judge.matches.values import Audience, Budget, Match, Result
from judge.matches.watchdog import watching
from judge.work.disk import why_unwritable
from sandbox import SandboxError

BATCH_BUDGET_S = 10.0
STARVED_REPLAYS = 2
LABS = {"monopoly": "judge.labs.monopoly.runs", "reversi": "judge.labs.reversi.tasks"}
"""The module with each lab's `work` function. They are imported on first use, since they load numba."""
_GAME_CHECK = "judge.plugins.upload_check"  # imported on first use too, since it also checks a contest's keys


class GameFinding(Struct, frozen=True):
    """The result of one check of a game."""

    check: Annotated[str, about("What was checked.")]
    outcome: Annotated[Literal["ok", "warning", "refused", "skipped"], about("How that went.")]
    problem: Annotated[str, about("What is wrong, if anything.")] = ""


class GameCheck(Struct, frozen=True):
    """The check of an uploaded game, as far as it has come."""

    findings: list[GameFinding] = []
    match_s: float = 0.0  # how long its first match took, or 0 if none has ended
    spent_s: float = 0.0  # on the checks after that match

    @property
    def refusal(self) -> str:
        """Why the game is refused, if it is."""
        return "\n".join(each.problem for each in self.findings if each.outcome == "refused")


class _WithBots(Struct, kw_only=True):
    libraries: dict[str, list[str]] = {}  # that each program may count on, by its digest


class Play(_WithBots, tag=True):
    matches: list[Match]
    audiences: list[tuple[Audience, ...]]  # for each match, by seat
    reference_only: list[str] = []
    deciding: bool = False  # advancement or prizes hang on it
    is_brief: bool = False  # when its time is up, even a first match that is unfinished is handed back

    @staticmethod
    def for_one(audience: Audience, matches: list[Match], reference_only: Iterable[str] = ()) -> "Play":
        """Matches that all have one audience."""
        return Play(matches, [(audience,) * len(match.programs) for match in matches], list(reference_only))


class Check(_WithBots, tag=True):
    match: Match
    audience: Audience
    settings: dict[str, Any] | None = None  # the contest's, of which the match's are a short form
    reference_only: list[str] = []
    is_practice: bool = False


class Advance(_WithBots, tag=True):
    """A match against a person, from one of their moves to the next."""

    match: Match
    audience: Audience  # no other game has the same
    seat: int
    so_far: GameSoFar
    given: list[Any]  # their move, or none at the start


class CheckGame(_WithBots, tag=True):
    """A slice of the check of an uploaded game. Its result is `Computed`, with a `GameCheck` as its value."""

    game: str
    bundle: str  # the digest of all its files
    languages: list[str]  # that a worker must have for it
    advice_s: float  # the time for all the checks that can only warn
    so_far: GameCheck


class MakeInput(_WithBots, tag=True):
    """What one seat of a game folder's match read. Its file is a packed `BotInput`."""

    match: Match  # without its programs, unless it has to be played again
    replay: bytes  # with that seat's report
    seat: int


class MakeCases(_WithBots, tag=True):
    """A game folder's cases: as many of the first seeds' as take a few seconds."""

    match: Match  # without programs and seed
    seeds: list[int]


class Compute(Struct, tag=True):
    """A lab's task: the function of one of `LABS`, from JSON to JSON."""

    function: str
    argument: Any
    state: Any = None  # where its last slice stopped


class Played(Struct, tag=True):
    results: list[Result | None]  # None for a match that is handed back for lack of time
    took_s: float = 0.0


class Checked(Struct, tag=True):
    trial: Trial


class Advanced(Struct, tag=True):
    so_far: GameSoFar
    view: PersonView


class MadeFiles(Struct, tag=True):
    files: list[bytes]
    refusal: str = ""  # why they cannot be made, in words for whoever asked


class Computed(Struct, tag=True):
    value: Any
    progress: float | None = None  # if it is unfinished, from 0 to 1; the value is then its state


class HostFault(Struct, tag=True):
    """We or the machine failed. The task is to be tried again, at no cost to any bot."""

    reason: str
    # unable: no worker has what it takes. referee: the game's own code had to be ended.
    # too large: the referees of its matches did not fit in memory together.
    # scheduler: an error in the scheduler's own process, before or after the task ran.
    kind: Literal["failed", "handed back", "unable", "referee", "too large", "scheduler"] = "failed"


Task: TypeAlias = Play | Check | Advance | CheckGame | MakeInput | MakeCases | Compute
TaskResult: TypeAlias = Played | Checked | Advanced | MadeFiles | Computed | HostFault

decode_task = msgspec.json.Decoder(Task).decode
decode_task_result = msgspec.json.Decoder(TaskResult).decode


def matches_of(task: Task) -> list[Match]:
    if isinstance(task, Play):
        return task.matches
    return [] if isinstance(task, Compute | CheckGame) else [task.match]


def programs_of(task: Task) -> set[str]:
    """The digests of all that a worker needs for a task."""
    if isinstance(task, CheckGame):
        return {task.bundle}
    return {program for match in matches_of(task) for program in match.sources}


def perform(task: Task, arena: Arena, on_tick: Callable[[], object]) -> TaskResult:
    """Performs a task in the main thread. While it plays, it calls `on_tick` every second."""
    try:
        if isinstance(task, Compute):
            return _compute(task)
        _check_disk(arena)
        libraries = arena.look_at_libraries()
        with watching(on_tick):
            result = _check_game(task, arena) if isinstance(task, CheckGame) else _with_bots(task, arena)
        _check_disk(arena)  # a bot that could not write its files was not to blame
        if arena.look_at_libraries() != libraries:  # nor was one that lost a library while it ran
            return HostFault("The libraries were changed meanwhile.", "handed back")
        return result
    except RefereeFault as fault:
        return HostFault(str(fault), "referee")
    except (SandboxError, OSError, UnknownGame) as error:
        return HostFault(str(error))
    except Exception:  # a bug of ours, or of a game's referee
        return HostFault(traceback.format_exc())


def _with_bots(task: Play | Check | Advance | MakeInput | MakeCases, arena: Arena) -> TaskResult:
    libraries = LibraryCheck(arena.workshop, matches_of(task), task.libraries)
    if isinstance(task, MakeInput | MakeCases):
        return _make_files(task, arena)
    if isinstance(task, Check):
        trial = run_trial(
            arena, task.match, task.audience, task.settings, task.reference_only, task.is_practice
        )
        libraries.check_trial(trial)
        return Checked(trial)
    if isinstance(task, Advance):
        return Advanced(*arena.step(task.audience, task.match, task.seat, task.so_far, task.given))
    played = _play(task, arena)
    libraries.check_results(played.results)
    return played


def _check_game(task: CheckGame, arena: Arena) -> Computed:
    result: Computed = import_module(_GAME_CHECK).go_on(task, arena)
    return result


def _make_files(task: MakeInput | MakeCases, arena: Arena) -> MadeFiles:
    arena.prepare_for(task.match)
    try:
        if isinstance(task, MakeCases):
            return MadeFiles(making_inputs.some_cases(task.match, task.seeds, arena.workshop))
        return MadeFiles([making_inputs.packed_input(unpack(task.replay), task.seat, arena.workshop)])
    except InputError as error:
        return MadeFiles([], str(error))


def _compute(task: Compute) -> Computed:
    function = import_module(LABS[task.function]).work
    value = function(task.argument) if task.state is None else function(task.argument, task.state)
    return Computed(value.state, value.progress) if isinstance(value, Unfinished) else Computed(value)


def _check_disk(arena: Arena) -> None:
    if problem := why_unwritable(arena.workshop.site.root):
        raise SandboxError(f"The disk of a worker's cache, {arena.workshop.site.root}, is {problem}.")


def _play(task: Play, arena: Arena) -> Played:
    started = monotonic()
    budget = Budget(BATCH_BUDGET_S, task.is_brief)
    results = arena.play(task.matches, budget, task.reference_only, audiences=task.audiences)
    # A bot that times itself by the wall is weaker when it has to share its core, and cannot tell.
    for _ in range(STARVED_REPLAYS if task.deciding else 0):
        for index, result in enumerate(results):
            if result and result.starved:
                match = task.matches[index]
                audiences = task.audiences[index]
                (results[index],) = arena.play([match], None, task.reference_only, audiences=[audiences])
    return Played(results, monotonic() - started)
