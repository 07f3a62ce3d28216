"""Tells the organizer which settings to raise, when bots lack the memory or the time to start."""

import math
from collections.abc import Iterator

from games.settings import START_S
from judge.contests.contest import Contest
from judge.contests.uploads import languages
from judge.matches.verdicts import NO_MEMORY_TO_START, NO_TIME_TO_START
from judge.store import Database, backups, uploads
from judge.work.libraries.packages import ImportCost, folder_in, packages_in


def cautions(db: Database, contest: Contest) -> Iterator[str]:
    if contest.is_over or contest.game.is_stateless or contest.format.takes_answers:
        return
    memory_mb = contest.config.settings["memory_mb"]
    start_s = contest.config.settings.get("start_s", START_S)
    costs = _import_costs(db, contest)
    for title, cost in costs.items():
        if cost.memory_mb > memory_mb:
            yield (
                f"Importing {title} takes {cost.import_mb} MB of a bot's {memory_mb} MB, which leaves too"
                f" little for a model. For bots to use it, set `memory_mb` to at least {cost.memory_mb}."
            )
        if cost.start_s > start_s:
            yield (
                f"Importing {title} takes {cost.import_s:.1f} s, and more on a busy worker. A bot has"
                f" {start_s:g} s for starting. For bots to use it, set `start_s` to at least {cost.start_s}."
            )

    # A message states the limit that was met, so it counts only for as long as that limit holds.
    messages = uploads.messages_of_latest_rejections(db, contest.id)
    if count := sum(NO_MEMORY_TO_START.format(memory_mb=memory_mb) in each for each in messages):
        enough_mb = max([2 * memory_mb, *(each.memory_mb for each in costs.values())])
        yield (
            f"Entrants whose latest upload ran out of its {memory_mb} MB of memory while starting: {count}."
            f" If they load large libraries or models, raise `memory_mb`, for example to {enough_mb}."
        )
    no_time = NO_TIME_TO_START.partition("{answer_s")[0].format(start_s=start_s)
    if count := sum(no_time in each for each in messages):
        enough_s = max([math.ceil(2 * start_s), 1, *(each.start_s for each in costs.values())])
        yield (
            f"Entrants whose latest upload did not start within its {start_s:g} s: {count}."
            f" If they load large libraries or models, raise `start_s`, for example to {enough_s}."
        )


def _import_costs(db: Database, contest: Contest) -> dict[str, ImportCost]:
    """What `judge add-library` has measured of the libraries that the contest's bots can use, by title."""
    if "python" not in languages.allowed(db, contest):
        return {}
    packages = packages_in(folder_in(db.folder / backups.LIBRARIES_FOLDER)).values()
    return {each.title: cost for each in packages if (cost := each.cost)}
