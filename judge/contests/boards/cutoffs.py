"""Whether the rank cutoffs for prizes and for the next stage are within noise, and how many more matches
would settle them.
"""

import math
from typing import NamedTuple

from judge.contests.contest import Contest
from judge.formats.noise import SETTLED_LEAD
from judge.store.boards import Content


class RankCutoff(NamedTuple):
    place: int  # the last one above it
    decides: str  # "a prize", or "who goes on"
    is_settled: bool
    # About how many legs, games or cases in all would settle it, if the present gap is the true one.
    # None if it is settled, or if the format allows too few.
    needed: int | None


def cutoffs(contest: Contest, stage: int, content: Content) -> list[RankCutoff]:
    size = contest.formats[stage].sample_size
    lines = content.lines
    config = contest.config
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
