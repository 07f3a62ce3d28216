"""A request to simulate, sweep or balance, and running it. A stored run is its request and its result."""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from games.monopoly import parameters
from games.monopoly.board import Scenario
from games.monopoly.summary import FAIR, Spreads, summarize
from judge.errors import InputError
from judge.labs.monopoly.config import ConfigFile, with_changes
from judge.text.validation import read_value, unknown

FUNCTION = "monopoly"
MAX_GAMES, MAX_VALUES = 1_000_000_000, 100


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
    """Around its present value, or else all that it can take."""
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
    """The result, as JSON."""
    from games.monopoly.balancer import balance
    from games.monopoly.simulator import simulate

    if request.kind == "balance":
        return msgspec.to_builtins(
            balance(
                request.board, request.limits, request.locked, request.seed, jobs, request.effort, on_step
            )
        )
    boards = request.swept_boards() if request.kind == "sweep" else [request.board]
    summaries = msgspec.to_builtins(
        list(map(summarize, boards, simulate(boards, request.games, request.seed, jobs)))
    )
    return (
        {"parameter": request.parameter, "values": request.values, "results": summaries}
        if request.kind == "sweep"
        else summaries[0]
    )


def balanced_config(request: Request, result: Any) -> str:
    return ConfigFile(request.config).text_with(msgspec.convert(result["board"], Scenario))


def work(argument: Any) -> Any:
    return run(msgspec.convert(argument, Request))
