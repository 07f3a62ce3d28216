"""Turns an environment's specification into the keys of game.toml."""

import json
import re
from textwrap import shorten
from typing import Any

from judge.importing.kaggle.files.kaggle_host.episode import OVERAGE, SEED_KEYS
from judge.importing.kaggle.package import LIBRARIES, EnvironmentFacts

# A specification lists the numbers of seats that work. These competitions did not use the fewest.
_USUAL_SEATS = {"hungry_geese": 4, "halite": 4}
_TRIAL_STEPS = 50
_BOT_MEMORY_MB = 2048  # enough for torch and a model
_REFEREE_LIMITS = {"memory_mb": 2048, "cpu_s": 600}  # Kaggle's runner keeps every step, and checks it slowly
_LINE_CHARS = 300


def _line(text: str) -> str:
    return shorten(text, _LINE_CHARS, placeholder="…")


def _setting(schema: dict[str, Any]) -> dict[str, Any]:
    default = schema.get("default")
    about = schema.get("description", "")
    if not isinstance(default, int | float | str):
        return {"default": json.dumps(default), "about": _line(f"As JSON: {about}")}
    terms = {"default": float(default) if schema.get("type") == "number" else default, "about": _line(about)}
    for ours, theirs in (("min", "minimum"), ("max", "maximum")):
        if theirs in schema:
            terms[ours] = schema[theirs]
    return terms


def _has_an_effect(key: str, schema: dict[str, Any]) -> bool:
    """judge does not enforce runTimeout. Agents still find all keys in their configuration."""
    return key != "runTimeout" and not schema.get("description", "").startswith("Obsolete")


def settings_of(specification: dict[str, Any]) -> dict[str, Any]:
    """The keys of the configuration, and the overage time. The seed is the match's."""
    settings = {
        key: _setting(schema)
        for key, schema in specification["configuration"].items()
        if key not in SEED_KEYS and _has_an_effect(key, schema) and re.fullmatch(r"[a-z]\w{0,39}", key)
    }
    settings = {key: terms for key, terms in settings.items() if len(str(terms["default"])) <= _LINE_CHARS}
    settings["actTimeout"]["about"] = "CPU seconds for one step"
    settings[OVERAGE] = {
        "default": float(specification["observation"][OVERAGE]["default"]),
        "min": 0,
        "about": "CPU seconds that an agent may use past actTimeout, in a whole match",
    }
    return settings


def _seats(name: str, counts: list[int]) -> dict[str, Any]:
    """The keys for seats. Playing alone is for trying an agent out, and is no contest."""
    counts = sorted(count for count in counts if count > 1) or [1]
    if len(counts) == 1:
        return {"seats": counts[0]}
    step = counts[1] - counts[0]
    most = counts[1]
    while most + step in counts:
        most += step
    keys = {"seats": [counts[0], most], "usual_seats": _USUAL_SEATS.get(name, counts[0])}
    return keys if step == 1 else {**keys, "seat_step": step}


def _stages(seats: int) -> list[dict[str, Any]]:
    """Everyone meets everyone, in every seat, and often enough for luck to even out."""
    if seats == 1:
        return [{"format": "marathon"}]
    return [{"format": "league", "legs": 6}] if seats == 2 else [{"format": "tables", "games": 48}]


def _for_toml(value: Any) -> Any:
    """An example without its nulls, which TOML lacks."""
    if isinstance(value, dict):
        return {key: _for_toml(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_for_toml(each) for each in value if each is not None]
    return value


def manifest_keys(name: str, facts: EnvironmentFacts, has_viewer: bool) -> dict[str, Any]:
    specification = facts.specification
    settings = settings_of(specification)
    seats = _seats(name, specification["agents"])
    return {
        "title": specification["title"] or name,
        "summary": _line(specification["description"]),
        **seats,
        "has_signed_scores": True,
        "has_hidden_information": facts.has_secrets,
        "has_viewer_page": has_viewer,
        "is_public": True,
        "limit_setting": "actTimeout",
        "stages": _stages(seats.get("usual_seats", seats["seats"])),
        "settings": {**settings, "memory_mb": _BOT_MEMORY_MB},
        "trial_settings": {"episodeSteps": min(_TRIAL_STEPS, settings["episodeSteps"]["default"])},
        "referee": {
            "source": "referee.py",
            "arguments": [name, "--has-secrets"] if facts.has_secrets else [name],
            "libraries": LIBRARIES,
            **_REFEREE_LIMITS,
        },
        "bots": {"python": {"driver": "kaggle_driver.py", "libraries": LIBRARIES, "main": "main.py"}},
        "question": {
            "arguments": {"observation": "What the agent sees", "configuration": "The game's settings"},
            "answer": _line(specification["action"].get("description", "An action")),
            "example": _for_toml(facts.example),
        },
    }
