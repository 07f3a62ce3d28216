"""An OpenSpiel game's settings. As a script, it tries out the parameters that it is given."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cache, lru_cache
from typing import Annotated, Any, ClassVar

from msgspec import Meta, field

from games.openspiel import import_pyspiel
from games.openspiel.catalogue import catalogue
from games.settings import Seconds, Settings, about

_OURS = ("players", "num_players", "rng_seed")  # they follow from the seats and the seed
_MAX_CHARS = 10_000
_TRIAL_S = 10
_TRIAL_BYTES = 2 << 30

Games = Annotated[int, Meta(ge=1, le=1000), about("Games in a match")]


class SpielSettings(Settings, frozen=True, kw_only=True):
    game: ClassVar[str]

    games: Games = 1
    think_s: Annotated[Seconds, about("CPU seconds for one move")] = 1.0
    parameters: Annotated[
        dict[str, Any], about("OpenSpiel's own, as a JSON object. The rule page lists them")
    ] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.parameters and (problem := _why_unfit(self.game, json.dumps(self.parameters, default=str))):
            raise ValueError(problem)


@cache
def type_of(name: str) -> Any:
    pyspiel = import_pyspiel()
    if spec := catalogue().games[name].spec:
        return pyspiel.load_game(spec).get_type()
    return next(each for each in _types() if each.short_name == name)


@cache
def _types() -> list[Any]:
    return list(import_pyspiel().registered_games())


def is_perfect(kind: Any) -> bool:
    return bool(kind.information != kind.Information.IMPERFECT_INFORMATION)


def has_chance(kind: Any) -> bool:
    return bool(kind.chance_mode != kind.ChanceMode.DETERMINISTIC)


def is_cooperative(kind: Any) -> bool:
    return bool(kind.utility == kind.Utility.IDENTICAL)


def is_a_duel(game: Any) -> bool:
    """Whether two play, and one's gain is the other's loss."""
    kind = game.get_type()
    return game.num_players() == 2 and kind.utility in (kind.Utility.ZERO_SUM, kind.Utility.CONSTANT_SUM)


def may_hide(name: str) -> bool:
    """Whether a game has hidden information under any parameters that are accepted."""
    return not is_perfect(type_of(name)) or catalogue().games[name].can_hide


def defaults_of(name: str) -> dict[str, Any]:
    """The parameters that may be set. A replay file names its own, so none may lead to a file."""
    offered = {} if catalogue().games[name].spec else type_of(name).parameter_specification
    return {key: value for key, value in offered.items() if key not in _OURS and "file" not in key}


def all_parameters(settings: SpielSettings) -> dict[str, Any]:
    return defaults_of(settings.game) | settings.parameters


def changes_in(settings: SpielSettings) -> dict[str, Any]:
    """The parameters that differ from their defaults."""
    defaults = defaults_of(settings.game)
    return {key: value for key, value in settings.parameters.items() if value != defaults[key]}


def load(name: str, parameters: Mapping[str, Any], seats: int, seed: int) -> Any:
    defaults = defaults_of(name)
    listing = catalogue().games[name]
    values = {key: type(defaults[key])(value) for key, value in parameters.items()}
    if len(listing.seats) > 1:
        values["players"] = seats
    if "rng_seed" in type_of(name).parameter_specification:
        # Its generator is part of the game, which therefore cannot be used again.
        return import_pyspiel().load_game(name, {**values, "rng_seed": 1 + seed % (2**31 - 2)})
    if values.get("random_start_player"):  # Hanabi draws that with a generator of its own too
        return import_pyspiel().load_game(name, {**values, "seed": 1 + seed % (2**31 - 2)})
    return _loaded(listing.spec or name, tuple(values.items()))


@lru_cache(32)
def _loaded(name: str, values: tuple[tuple[str, Any], ...]) -> Any:
    pyspiel = import_pyspiel()
    # OpenSpiel warns of "known issues" in Quoridor. They need four players, and ours has two.
    with _without_stderr() if name == "quoridor" else nullcontext():
        return pyspiel.load_game(name, dict(values)) if values else pyspiel.load_game(name)


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Drops what native code writes to stderr."""
    with open(os.devnull, "wb") as nowhere, open(os.dup(2), "wb") as stderr:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


@lru_cache(256)
def _why_unfit(name: str, text: str) -> str | None:
    defaults = defaults_of(name)
    if len(text) > _MAX_CHARS:
        return f"The parameters are too long: the limit is {_MAX_CHARS:,} characters."
    for key, value in json.loads(text).items():
        if key not in defaults:
            return f"There is no parameter {key!r:.100}. This game has: {', '.join(defaults) or 'none'}."
        kind = type(defaults[key])
        is_int_for_float = type(value) is int and kind is float
        if type(value) is not kind and not is_int_for_float:
            return (
                f"The parameter {key} must be of the same kind as its default, {json.dumps(defaults[key])}."
            )
    # In another process, since some values crash OpenSpiel or fill the memory.
    command = [sys.executable, "-P", "-m", __name__, name]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace")
    reason = done.stdout.strip()[-300:] or f"It crashes, or takes over {_TRIAL_S} s or 2 GB for one game."
    return f"OpenSpiel cannot play with these parameters. {reason}" if done.returncode else None


def _try_out(name: str, parameters: Mapping[str, Any]) -> None:
    listing = catalogue().games[name]
    chance = random.Random(0)
    for seats in listing.seats:
        game = load(name, parameters, seats, 1)
        kind = game.get_type()
        has_new_secrets = not is_perfect(kind) and not may_hide(name)
        has_new_chance = has_chance(kind) and not (has_chance(type_of(name)) or may_hide(name))
        if game.num_players() != seats or has_new_secrets or has_new_chance:
            raise ValueError("They change its seats, or give it chance or hidden information.")
        state = game.new_initial_state()
        has_a_move = False
        while not state.is_terminal():
            has_a_move = has_a_move or not state.is_chance_node()
            if state.is_simultaneous_node():
                state.apply_actions(
                    [chance.choice(state.legal_actions(seat) or [0]) for seat in range(seats)]
                )
            else:
                state.apply_action(chance.choice(state.legal_actions()))
        if not has_a_move:
            raise ValueError("The game would be over before its first move.")


if __name__ == "__main__":
    import_pyspiel()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (_TRIAL_S, _TRIAL_S))
        resource.setrlimit(resource.RLIMIT_AS, (_TRIAL_BYTES, _TRIAL_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        _try_out(sys.argv[1], json.load(sys.stdin))
    except Exception as error:
        print(" ".join(str(error).split()))
        sys.exit(1)
