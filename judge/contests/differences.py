"""A contest's keys under the labels of the desk's form, and the differences of two configs in words."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from judge.contests import times
from judge.contests.config import Config, format_of
from judge.text.words import value_in_words

LABELS = {
    "title": "Title",
    "slug": "Slug",
    "timezone": "Time zone",
    "opens": "Opens",
    "closes": "Deadline",
    "about": "Prizes, venue and anything else",
    "accent": "Accent colour",
    "publish": "Leaderboard",
    "publish_hour": "Hour of the daily board",
    "replays": "Who sees a match before the finals",
    "prizes": "The last place of each prize",
    "intervals": "Who sees how sure each rank is",
    "submissions_per_day": "Submissions a day",
    "upload_mb": "Largest upload, in MB",
    "invite_code": "Invite code",
    "access": "Who may enter",
    "hidden": "Hide it from everyone else",
    "team_size": "People to a team",
    "baselines": "Baselines",
    "challenges": "Entrants may challenge rivals who opt in",
    "play_winner": "After the finals, anyone may play the winner",
    "languages": "Languages",
    "format": "Format",
    "advance": "How many go on",
    "open_days": "Open for so many days",
    "automatic": "Start it without waiting",
}
_UNQUOTED = (LABELS["about"], LABELS["invite_code"])  # too long, and secret
_MAX_VALUE = 100


def _labelled(config: Config) -> dict[str, Any]:
    own = {LABELS[key]: value for key, value in asdict(config).items() if key in LABELS}
    for number, stage in enumerate(config.stages, 1):
        values = {LABELS[key]: value for key, value in asdict(stage).items() if key in LABELS}
        options = to_builtins(format_of(stage))  # with those that are newer than the contest
        own |= {f"Stage {number}, {label}": value for label, value in (values | options).items()}
    return {"stateful": False} | own | config.settings


def config_differences(old: Config, new: Config) -> str:
    def words(value: object, config: Config) -> str:
        if isinstance(value, datetime):
            return times.in_words(value.timestamp(), config.zone, seconds=value.second > 0)
        return _short(value)

    was, now = _labelled(old), _labelled(new)
    return "; ".join(
        label
        if label in _UNQUOTED
        else f"{label} from {words(was.get(label), old)} to {words(now.get(label), new)}"
        for label in was | now
        if was.get(label) != now.get(label)
    )


def setting_differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    return "; ".join(
        f"{key} from {_short(old.get(key))} to {_short(new.get(key))}"
        for key in {**new, **old}
        if new.get(key) != old.get(key) and (key in old or new[key] is not False)  # a new switch that is off
    )


def _short(value: object) -> str:
    text = value_in_words(value) or "none"
    return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}…"
