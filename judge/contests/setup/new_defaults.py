"""What becomes of a contest's settings when a new version of its uploaded game has other defaults.

A setting that the contest left at the default follows the new one. One that the organizer changed stays.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from games import Game
from judge.contests.contest import Contest
from judge.matches.game_record import fitted_settings


class NewDefaults(NamedTuple):
    """The defaults that have changed, with their new values."""

    followed: dict[str, Any]
    overridden: dict[str, Any]  # by a value that the organizer chose


def between(contest: Contest, settings: Mapping[str, Any], old: Game[Any], new: Game[Any]) -> NewDefaults:
    """`settings` are the contest's, for the old version."""
    old_defaults = fitted_settings(old, {})
    played_defaults = fitted_settings(contest.game, {})
    found = NewDefaults({}, {})
    for key, default in fitted_settings(new, {}).items():
        if key not in old_defaults or default == old_defaults[key]:
            continue
        value = settings.get(key, old_defaults[key])
        # The old version may only be waiting for a rejudge, with a default that the organizer chose earlier.
        was_chosen_earlier = value == contest.epoch.settings.get(key) and value != played_defaults.get(key)
        if value == old_defaults[key] and not was_chosen_earlier:
            found.followed[key] = default
        elif value != default:
            found.overridden[key] = default
    return found


def for_a_copy(contest: Contest, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A contest's settings for its newest version. They stop following that once its last stage is public."""
    if contest.uploaded and contest.has_results_out:
        return {**settings, **between(contest, settings, contest.game, contest.coming_game).followed}
    return dict(settings)
