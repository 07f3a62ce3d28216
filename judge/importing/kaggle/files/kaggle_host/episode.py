"""One match, played by Kaggle's own runner on answers that come from outside."""

import hashlib
import json
import random
import sys
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from .chance import take_all_chance_from

OVERAGE = "remainingOverageTime"
SEED_KEYS = ("seed", "randomSeed")
_FAILED = ("ERROR", "INVALID", "TIMEOUT")
_SEED_LIMIT = 2**31  # of Kaggle's own seeds


def _seed_for(purpose: str, match_seed: int) -> int:
    """A seed from which the match's cannot be worked out, since some games show theirs to the agents.

    A small seed was typed by someone, and is kept, so that it gives the same game as on Kaggle.
    """
    if match_seed < _SEED_LIMIT:
        return match_seed
    return int.from_bytes(hashlib.sha256(f"{purpose} {match_seed}".encode()).digest())


def _configuration(schemas: Mapping[str, Any], settings: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """The keys that differ from their defaults. A value that a setting cannot hold is a text of JSON."""
    configuration = {}
    for key, schema in schemas.items():
        if key in SEED_KEYS:
            configuration[key] = _seed_for("configuration", seed) % _SEED_LIMIT
        elif key in settings:
            value = settings[key]
            default = schema.get("default")
            if isinstance(value, str) and not isinstance(default, str):
                try:
                    value = json.loads(value)
                except ValueError as error:
                    sys.exit(f"The setting {key} must be JSON: {error}.")
            if value != default:
                configuration[key] = value
    return configuration


def visible_fields(
    schemas: Mapping[str, Any], own: Mapping[str, Any], first: Mapping[str, Any]
) -> dict[str, Any]:
    """What an agent gets: its own fields, and the first seat's shared ones, but none that is hidden."""
    fields = dict(own)
    for key, schema in schemas.items():
        if schema.get("hidden"):
            fields.pop(key, None)
        elif schema.get("shared"):
            fields[key] = first[key]
        elif "properties" in schema:
            fields[key] = visible_fields(schema["properties"], own[key], first[key])
    return fields


class KaggleEpisode:
    def __init__(self, name: str, seats: int, match_seed: int, settings: Mapping[str, Any]) -> None:
        # Before the import, since a game may make its generator then.
        take_all_chance_from(_seed_for("generator", match_seed))
        random.SystemRandom = random.Random  # type: ignore[misc, assignment]
        from kaggle_environments import make

        schemas = make(name).specification.configuration
        random.seed(_seed_for("generator", match_seed))
        self.env = make(name, _configuration(schemas, settings, match_seed))
        self.env.reset(seats)
        if OVERAGE in settings and settings[OVERAGE] != self.bank_s:
            for state in self.env.state:
                setattr(state.observation, OVERAGE, settings[OVERAGE])

    @property
    def bank_s(self) -> float:
        return float(self.env.state[0].observation[OVERAGE])

    @property
    def active_seats(self) -> list[int]:
        return [seat for seat, state in enumerate(self.env.state) if state.status == "ACTIVE"]

    def observation_of(self, seat: int) -> dict[str, Any]:
        states = self.env.state
        return visible_fields(
            self.env.specification.observation, states[seat].observation, states[0].observation
        )

    def step(self, actions: Mapping[int, Any], durations_s: Mapping[int, float]) -> dict[int, str]:
        """Plays one step. An exception stands for the action of an agent that failed.

        Returns why, for each seat whose action was refused. Some games raise an error at an action of the
        wrong form. That must cost its agent the match, and not stop the contest.
        """
        chance = random.getstate()
        try:
            self._step(actions, durations_s)
        except Exception as error:
            # The runner gives a default action to a seat that failed earlier. Some games raise at that too.
            failed = [seat for seat, state in enumerate(self.env.state) if state.status in _FAILED]
            for count in range(len(actions) + 1):
                for suspects in combinations(actions, count):
                    random.setstate(chance)
                    try:  # the runner gives the game a copy of its state, so a step can be tried again
                        self._step({**actions, **dict.fromkeys([*failed, *suspects], error)}, durations_s)
                    except Exception:
                        continue
                    return {
                        **self._invalid(actions),
                        **dict.fromkeys(suspects, "The game could not read it."),
                    }
            raise
        return self._invalid(actions)

    def _step(self, actions: Mapping[int, Any], durations_s: Mapping[int, float]) -> None:
        seats = range(len(self.env.state))
        logs = [{"duration": durations_s[seat]} if seat in durations_s else {} for seat in seats]
        self.env.step([actions.get(seat) for seat in seats], logs)

    def _invalid(self, actions: Mapping[int, Any]) -> dict[int, str]:
        return {seat: "The rules forbid it." for seat in actions if self.env.state[seat].status == "INVALID"}

    def outcome(self) -> dict[str, list[float]]:
        """The scores and ranks. Agents that failed have no reward, and share the last place."""
        rewards = [state.reward for state in self.env.state]
        earned = [reward for reward in rewards if reward is not None]
        failed_score = min(0, min(earned, default=0) - 1)
        scores = [failed_score if reward is None else reward for reward in rewards]
        return {"scores": scores, "ranks": [1 + sum(other > score for other in scores) for score in scores]}
