"""A request to simulate, sweep or balance, and running it. A stored run is its request and its result."""

import re
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from games.monopoly import parameters
from games.monopoly.board import Scenario
from games.monopoly.summary import FAIR, Spreads, summarize
from judge.errors import InputError
from judge.labs import Unfinished
from judge.labs.monopoly.config import ConfigFile, with_changes
from judge.text.validation import read_value, unknown

FUNCTION = "monopoly"
SLICE_S = 1.5
MAX_GAMES = 1_000_000_000
MAX_VALUES = 100


class Request(Struct, frozen=True, kw_only=True):
    kind: Literal["simulate", "sweep", "balance"]
    config: str
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] = 1
    games: Annotated[int, Meta(ge=1, le=MAX_GAMES)] = 100_000
    parameter: str = ""  # of a sweep
    values: list[Any] = []
    limits: Spreads = FAIR  # of a balance
    locked: list[str] = []
    effort: Annotated[float, Meta(ge=0.001, le=100)] = 1.0

    @property
    def board(self) -> Scenario:
        return ConfigFile(self.config).board

    def boards(self) -> list[Scenario]:
        return self.swept_boards() if self.kind == "sweep" else [self.board]

    def swept_boards(self) -> list[Scenario]:
        return [with_changes(self.board, {self.parameter: value}) for value in self.values]


def read_values(text: str) -> list[Any]:
    """A sweep's values, typed as `20,30,40`, or `20:40:10` for from, to and step."""
    if ":" in text:
        bounds = [read_value(part.strip()) for part in text.split(":")]
        if (
            len(bounds) != 3
            or not all(type(each) in (int, float) for each in bounds)
            or bounds[2] <= 0
            or bounds[1] < bounds[0]
        ):
            raise InputError(f"A range of values is FROM:TO:STEP, such as 20:70:10, not {text!r:.50}.")
        count = int(min((bounds[1] - bounds[0]) / bounds[2] + 1.000001, MAX_VALUES + 1))
        values = [round(bounds[0] + bounds[2] * at, 9) for at in range(count)]
    else:
        values = [read_value(part) for part in re.split(r"[\s,]+", text[:10_000]) if part]
    if not 2 <= len(values) <= MAX_VALUES:
        raise InputError(f"A sweep takes 2 to {MAX_VALUES} values.")
    return values


def usual_values(board: Scenario, name: str) -> list[Any]:
    """The values to sweep a parameter over: some around its present value, or else all that it can take."""
    with_changes(board, {} if name in (*parameters.ALL, *parameters.GROUPS) else {name: 0})
    present = parameters.values_of(board)[parameters.GROUPS.get(name, [name])[0]]
    if isinstance(present, str):
        return list(parameters.choices_of(name))
    if name in parameters.STARTS:
        return list(range(15))
    if name.endswith("_chance"):
        return [0.2, 0.4, 0.6, 0.8, 1.0]
    if name.endswith("_step"):
        return list(
            range(1, board.rules.max_step + 1)
            if name == "min_step"
            else range(board.rules.min_step, present + 5)
        )
    scaled = (present * share for share in (0.5, 0.75, 1, 1.25, 1.5, 2))
    return sorted({max(round(each), 1) if isinstance(present, int) else round(each, 4) for each in scaled})


def read_locks(names: Iterable[str]) -> list[str]:
    locked = []
    for name in (part for each in names for part in re.split(r"[\s,]+", each.lower()) if part):
        if name not in (*parameters.BALANCED, *parameters.GROUPS):
            raise unknown("parameter to lock called", name, (*parameters.BALANCED, *parameters.GROUPS))
        locked += parameters.GROUPS.get(name, [name])
    return locked


def run(request: Request, jobs: int | None = None, on_step: Callable[[Any], None] = lambda step: None) -> Any:
    """Runs a request, and returns its result as JSON."""
    from games.monopoly.balancer import balance
    from games.monopoly.simulator import simulate

    if request.kind == "balance":
        return msgspec.to_builtins(
            balance(
                request.board, request.limits, request.locked, request.seed, jobs, request.effort, on_step
            )
        )
    return _report(request, simulate(request.boards(), request.games, request.seed, jobs))


def _report(request: Request, totals: list[Any]) -> Any:
    summaries = msgspec.to_builtins(list(map(summarize, request.boards(), totals)))
    if request.kind == "sweep":
        return {"parameter": request.parameter, "values": request.values, "results": summaries}
    return summaries[0]


def balanced_config(request: Request, result: Any) -> str:
    return ConfigFile(request.config).text_with(msgspec.convert(result["board"], Scenario))


def work(argument: Any, state: Any = None) -> Any:
    """One slice of a run, on one core. The result is the same as that of `run`."""
    request = msgspec.convert(argument, Request)
    deadline = monotonic() + SLICE_S
    work_on = _balance_slice if request.kind == "balance" else _simulation_slice
    return work_on(request, list(state or ()), lambda: monotonic() > deadline)


def _balance_slice(request: Request, results: list[Any], must_pause: Callable[[], bool]) -> Any:
    from games.monopoly.balancer import STEPS, Checkpoints, Paused, balance

    steps: list[Any] = []
    arguments = request.board, request.limits, request.locked, request.seed, 1, request.effort
    try:
        return msgspec.to_builtins(balance(*arguments, steps.append, Checkpoints(results, must_pause)))
    except Paused:
        return Unfinished(results, len(steps) / (STEPS + 3))


def _simulation_slice(request: Request, state: list[Any], must_pause: Callable[[], bool]) -> Any:
    """One slice of a simulation. The state is the totals of each board that has been begun."""
    from games.monopoly import simulator

    boards = request.boards()
    totals = list(map(simulator.from_lists, state)) or [simulator.Totals.zero()]
    while True:
        if (done := int(totals[-1].wins.sum())) < request.games:
            board = boards[len(totals) - 1]
            end = min(done + simulator.CHUNK, request.games)
            ((_, chunk, _),) = simulator.play_chunks([board], end, request.seed, 1, start=done)
            simulator.add(totals[-1], chunk)
        elif len(totals) == len(boards):
            return _report(request, totals)
        else:
            totals.append(simulator.Totals.zero())
        if must_pause():
            progress = sum(each.wins.sum() for each in totals) / (request.games * len(boards))
            return Unfinished(list(map(simulator.as_lists, totals)), float(progress))
