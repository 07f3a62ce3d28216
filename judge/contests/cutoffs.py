"""Whether the rank cutoffs that matter, of prizes and of going on, are within noise, and what would help."""

import math
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from judge.contests import editing
from judge.contests.contest import Contest, reloaded
from judge.errors import InputError
from judge.formats.noise import SETTLED_LEAD
from judge.store import Database, notices
from judge.store.boards import Content


class RankCutoff(NamedTuple):
    place: int  # the last one above it
    decides: str  # "a prize", or "who goes on"
    is_settled: bool
    # About how many legs, games or cases in all would settle it, if the present gap is the true one.
    # None if it is settled, or if the format allows too few.
    needed: int | None


def cutoffs(contest: Contest, stage: int, content: Content) -> list[RankCutoff]:
    size, lines, config = contest.formats[stage].sample_size, content.lines, contest.config
    if stage + 1 == len(config.stages):
        places = dict.fromkeys(config.prizes, "a prize")
    else:
        cut = config.stages[stage].advancing(len(lines))
        places = {place: "a prize" for place in config.prizes if place > cut} | {cut: "who goes on"}
    found = []
    for place, decides in sorted(places.items()):
        if size and place < len(lines) and (certainty := lines[place - 1].certainty):
            is_settled = certainty.lead >= SETTLED_LEAD
            needed = math.ceil(content.sample_size * (SETTLED_LEAD / max(certainty.lead, 1e-6)) ** 2)
            found.append(
                RankCutoff(place, decides, is_settled, None if is_settled or needed > size.most else needed)
            )
    return found


def declared_sample_size(contest: Contest) -> int | None:
    """The sample size of the current stage's deciding matches."""
    format = contest.formats[contest.stage.number]
    return getattr(format, format.sample_size.option) if format.sample_size else None


def declare_sample_size(db: Database, contest: Contest, amount: int, actor: str) -> None:
    """Raises it for everyone, and says so on the contest's front page."""
    with db.transaction():
        contest = reloaded(db, contest)
        number, stages = contest.stage.number, list(contest.config.stages)
        format, present = contest.formats[number], declared_sample_size(contest)
        if not format.sample_size or not present:
            raise InputError("This stage has no legs or cases to add to.")
        option, unit, most = format.sample_size
        if not present < amount <= most:
            raise InputError(f"The number of {unit}s must be more than {present:,}, and at most {most:,}.")
        options = msgspec.json.decode(msgspec.json.encode(replace(format, **{option: amount})))
        stages[number] = replace(stages[number], options=options)
        editing.save(db, contest, replace(contest.config, stages=tuple(stages)), actor)
        title = contest.stage_title(number)
        notices.announce(db, contest.id, f"{title}: {amount:,} {unit}s now decide it, up from {present:,}.")
