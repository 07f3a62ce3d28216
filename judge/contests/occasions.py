"""Where and when a contest's match was played, as an export such as PGN tells it."""

from collections.abc import Iterable
from datetime import datetime

from judge.contests.contest import Contest
from judge.matches.replays import Occasion
from judge.store.results import MatchRecord


def occasion_at(contest: Contest, instant: float, site: str, stage: str = "", round: str = "") -> Occasion:
    day = datetime.fromtimestamp(instant, contest.config.zone).date()
    return Occasion(contest.config.title, site, day.isoformat(), round, stage)


def occasion_of(contest: Contest, match: MatchRecord, played_at: float, site: str) -> Occasion:
    format = contest.formats[match.stage]
    stage = ", ".join(filter(None, [contest.stage_title(match.stage), format.occasion_of(match.label)]))
    return occasion_at(contest, played_at, site, stage, format.round_of(match.label))


def in_order(contest: Contest, matches: Iterable[MatchRecord]) -> list[MatchRecord]:
    """One stage's matches by round. The order of play would tell who submitted when."""

    def place(match: MatchRecord) -> tuple[list[int], int]:
        format = contest.formats[match.stage]
        numbers = [int(each) for each in format.round_of(match.label).split(".") if each]
        return numbers, match.key

    return sorted(matches, key=place)
