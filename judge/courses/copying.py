"""A contest again, for next term."""

from datetime import datetime
from typing import Any

from judge.contests import times
from judge.contests.contest import Contest
from judge.contests.contest_file import read_config, to_values
from judge.contests.people import baselines
from judge.contests.setup import creating, editing
from judge.matches.game_record import fitted_settings
from judge.store import Database, contests
from judge.text.validation import installed_game


def copy(db: Database, contest: Contest, actor: str, slug: str, first_day: str, title: str = "") -> Contest:
    """A copy with the rules and the baselines, and no people. Every date moves by the same number of days."""
    config = editing.wanted_config(db, contest)
    zone = config.zone
    values = to_values(config)
    wanted = times.read_instant(first_day, zone, is_end=False, what="The first day").timestamp()
    shift = times.local_day(wanted, zone) - times.local_day(contest.opens, zone)
    # A contest without an opening date opened when it was made.
    values.setdefault("opens", datetime.combine(times.local_day(contest.opens, zone), datetime.min.time()))

    def moved(window: dict[str, Any]) -> dict[str, Any]:
        dates = window.keys() & {"opens", "closes"}
        return window | {key: window[key].replace(tzinfo=None, microsecond=0) + shift for key in dates}

    values = moved(values) | {"slug": slug, "stages": list(map(moved, values["stages"]))}
    values["title"] = title.strip() or (config.title if config.title != config.slug else "")
    game = contest.newest_game if contest.uploaded else installed_game(config.game)
    values["settings"] = fitted_settings(game, config.settings)
    with db.transaction():
        made = creating.create(db, read_config(values, game=game), actor, game=game)
        contests.copy_pictures(db, contest.id, made.id)
        for name, program in baselines.uploaded(db, contest).items():
            baselines.put(db, made, name, program)
    return made
