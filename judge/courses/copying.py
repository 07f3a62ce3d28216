"""A contest again: for next term, or as a new season with the same people and bots."""

import re
from datetime import date, datetime
from typing import Any

from judge.contests import times
from judge.contests.config import Config
from judge.contests.contest import Contest
from judge.contests.contest_file import read_config, to_values
from judge.contests.people import baselines
from judge.contests.setup import creating, editing, new_defaults
from judge.courses import seasons
from judge.matches.game_record import fitted_settings
from judge.store import Database, contests, places
from judge.text.validation import installed_game

_TITLE_KEPT = 180  # characters, so that the date fits behind them


def copy(
    db: Database,
    contest: Contest,
    actor: str,
    slug: str,
    first_day: str,
    title: str = "",
    keeps_people: bool = False,
) -> Contest:
    """A copy with the rules and the baselines. Every date moves by the same number of days."""
    config = editing.wanted_config(db, contest)
    zone = config.zone
    values = to_values(config)
    wanted = times.read_instant(first_day, zone, is_end=False, what="The first day").timestamp()
    old_day = times.local_day(contest.opens, zone)
    new_day = times.local_day(wanted, zone)
    shift = new_day - old_day
    # A contest without an opening date opened when it was made.
    values.setdefault("opens", datetime.combine(old_day, datetime.min.time()))

    def moved(window: dict[str, Any]) -> dict[str, Any]:
        dates = window.keys() & {"opens", "closes"}
        return window | {key: window[key].replace(tzinfo=None, microsecond=0) + shift for key in dates}

    values = moved(values) | {"slug": slug, "stages": list(map(moved, values["stages"]))}
    if keeps_people and "closes" in values:
        is_past = values["closes"].replace(tzinfo=zone).timestamp() <= db.now()
        if (
            is_past or contest.formats[0].keeps_history
        ):  # a ladder's deadline is mostly when it was closed by hand
            del values["closes"]
    values["title"] = title.strip() or _next_title(config, old_day, new_day)
    game = contest.newest_game if contest.uploaded else installed_game(config.game)
    values["settings"] = fitted_settings(game, new_defaults.for_a_copy(contest, config.settings))
    with db.transaction():
        made = creating.create(db, read_config(values, game=game), actor, game=game)
        places.keep_habits(db, made.id, places.habits(db, contest.id))
        contests.copy_pictures(db, contest.id, made.id)
        for name, program in baselines.uploaded(db, contest).items():
            baselines.put(db, made, name, program)
        if keeps_people:
            seasons.carry_over(db, contest, made, actor)
    return made


def _next_title(config: Config, old_day: date, new_day: date) -> str:
    """A title that tells the copy from its original: with the new year, or else with its first day."""
    if config.title == config.slug:
        return ""
    title = re.sub(r" \(\d{4}-\d\d-\d\d\)$", "", config.title)
    with_new_year = re.sub(r"\b20\d\d\b", lambda year: str(int(year[0]) + new_day.year - old_day.year), title)
    return with_new_year if with_new_year != title else f"{title[:_TITLE_KEPT]} ({new_day})"
