"""What a replay keeps of each step, and who may see it.

The first frame has the `environment`, and a `step` as Kaggle's viewers know it: a state for each seat. Whole
steps would not fit in a replay, so each later frame has only the `changes` to the step before.
"""

import json
from typing import Any

from .episode import SEED_KEYS, visible_fields

_DECIMALS = 4  # more than a picture shows
_Step = list[dict[str, Any]]


def _plain(value: Any) -> Any:
    """A copy in JSON's own types, with short numbers."""
    if isinstance(value, float):
        return round(value, _DECIMALS)
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


def _changes(old: Any, new: Any) -> Any:
    """A patch: an object that patches the old value by key or index, or else `[new]`, which replaces it."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        keys = list(new)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        keys = list(range(len(new)))
    else:
        return [new]
    patch = {str(key): _changes(old[key], new[key]) for key in keys if old[key] != new[key]}
    is_shorter = 2 * len(patch) <= len(keys) or len(json.dumps(patch)) < len(json.dumps(new))
    return patch if is_shorter else [new]


def _without_repeats(step: _Step) -> _Step:
    """Leaves out the fields in which a seat's observation equals the first seat's."""
    first = step[0]["observation"]
    shortened = [step[0]]
    for state in step[1:]:
        fields = state["observation"].items()
        own = {key: value for key, value in fields if key not in first or value != first[key]}
        shortened.append({**state, "observation": own})
    return shortened


def _crawl_board(seen: dict[str, Any], width: int) -> dict[str, Any]:
    """What a seat knows of Crawl's board, in the hidden fields that the game's viewer draws."""
    walls = [max(each, 0) for each in seen["walls"]]  # a cell that was never seen is -1
    starts = range(0, len(walls), width)
    return {
        "globalWalls": {str(seen["southBound"] + at // width): walls[at : at + width] for at in starts},
        "globalCrystals": seen["crystals"],
        "globalRobots": seen["robots"],
        "globalMines": seen["mines"],
        "globalMiningNodes": seen["miningNodes"],
    }


class KaggleFrames:
    def __init__(self, env: Any, has_secrets: bool) -> None:
        self._env = env
        self._has_secrets = has_secrets
        self._shown: dict[int | str, _Step] = {}  # the latest step, by viewpoint

    def line(self) -> dict[str, Any]:
        """The referee's line that shows the latest step."""
        whole = _plain(self._env.state)
        line: dict[str, Any] = {"show": self._frame("all", whole)}
        if self._has_secrets:
            line["views"] = [self._frame(seat, self._seen_by(seat, whole)) for seat in range(len(whole))]
            line["public"] = self._frame("public", self._seen_by(None, whole))
        return line

    def _frame(self, viewpoint: int | str, step: _Step) -> dict[str, Any]:
        step = _without_repeats(step)
        before = self._shown.get(viewpoint)
        self._shown[viewpoint] = step
        caption = f"Step {len(self._env.steps) - 1}"
        if before is None:
            return {"caption": caption, "environment": self._environment(), "step": step}
        return {"caption": caption, "changes": _changes(before, step)}

    def _environment(self) -> dict[str, Any]:
        """The game's description, without its seed, and without its `info`, where hidden seeds are kept."""
        described = self._env.toJSON()
        kept = {key: described[key] for key in ("name", "title", "version", "specification")}
        configuration = {key: value for key, value in self._env.configuration.items() if key not in SEED_KEYS}
        return {**kept, "configuration": configuration, "info": {}}

    def _seen_by(self, viewer: int | None, whole: _Step) -> _Step:
        """A step with only what one seat was told. For no seat, it has only what all were told."""
        schemas = self._env.specification.observation
        seen = visible_fields(schemas, whole[viewer or 0]["observation"], whole[0]["observation"])
        shared = {key: value for key, value in seen.items() if schemas.get(key, {}).get("shared")}
        step = []
        for seat, state in enumerate(whole):
            if seat == viewer:
                step.append({**state, "info": {}, "observation": seen})
            else:
                reward = state["reward"] if self._env.done else None
                status = state["status"]
                step.append(
                    {"action": None, "reward": reward, "status": status, "info": {}, "observation": shared}
                )
        if self._env.name == "crawl" and viewer is not None:
            board = _crawl_board(seen, self._env.configuration.width)
            step[0]["observation"] = {**step[0]["observation"], **board}
        return step
