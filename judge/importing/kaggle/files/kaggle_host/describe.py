"""Prints what `judge new-game` must know of an environment, as JSON.

Usage: -m kaggle_host.describe NAME FOLDER

A short match is played, which shows whether the environment works, and what its seats can see.
"""

import json
import sys
from importlib import import_module
from typing import Any

from .agent import arguments_for
from .episode import KaggleEpisode
from .referee import take_stdout

_SAMPLE_STEPS = 20


def _has_hidden_field(schemas: dict[str, Any]) -> bool:
    return any(
        each.get("hidden") or _has_hidden_field(each.get("properties", {})) for each in schemas.values()
    )


def _views_differ(observations: list[dict[str, Any]]) -> bool:
    """Whether seats are told different things, other than a number such as which seat they are."""
    texts = [
        {key: str(value) for key, value in each.items() if not isinstance(value, int | float)}
        for each in observations
    ]
    return any(each != texts[0] for each in texts)


def _sample_agent(agents: dict[str, Any]) -> str:
    return "random" if "random" in agents else next(iter(agents), "")


def describe(name: str, folder: str) -> dict[str, Any]:
    import_module(f"kaggle_environments.envs.{folder}.{folder}")  # the package would hide why this fails
    from kaggle_environments import make
    from kaggle_environments.utils import structify

    specification = make(name).specification
    seats = min((count for count in specification.agents if count > 1), default=1)
    episode = KaggleEpisode(name, seats, 1, {})
    env = episode.env
    agent = env.agents.get(_sample_agent(env.agents), lambda: None)
    example = structify([episode.observation_of(0), env.configuration])
    has_secrets = _has_hidden_field(specification.observation)
    while episode.active_seats and len(env.steps) < _SAMPLE_STEPS:
        observations = [episode.observation_of(seat) for seat in range(seats)]
        has_secrets = has_secrets or _views_differ(observations)
        actions = {
            seat: agent(*arguments_for(agent, structify(observations[seat]), env.configuration))
            for seat in episode.active_seats
        }
        episode.step(actions, {})
    return {
        "specification": specification,
        "agents": list(env.agents),
        "sample_agent": _sample_agent(env.agents),
        "sample_arguments": arguments_for(agent, "observation", "configuration"),
        "has_secrets": has_secrets,
        "example": example,
    }


if __name__ == "__main__":
    with take_stdout() as stdout:
        json.dump(describe(*sys.argv[1:]), stdout, default=lambda value: value.tolist())
