"""What a bot's page shows on a ladder: its rating over time, and its entrant's other bots."""

from typing import Any, NamedTuple

from judge.contests import times
from judge.contests.contest import Contest
from judge.store import boards, entrants, uploads
from judge.store.boards import Board, Content, Line
from judge.store.uploads import Submission
from web.contest import charts
from web.core.context import db, role_in
from web.core.formatting import day


class RatingsOverTime(NamedTuple):
    chart: charts.RatingChart
    versions: list[charts.RatedPoint]  # the first point of each


def _versions_of(contest: Contest, entrant: int, until: float) -> dict[int, tuple[str, Submission]]:
    """By player, the title and the upload of each version that had been entered by then."""
    numbers = uploads.version_numbers(db(), contest.id, entrant)
    entered = [
        each for each in uploads.of_entrant(db(), entrant) if each.id in numbers and each.received_at <= until
    ]
    return {each.player: (f"Version {numbers[each.id]}", each) for each in entered}


def ratings_over_time(contest: Contest, board: Board, line: Line) -> RatingsOverTime | None:
    """A bot's public ratings up to a board. A version's note is only for those who may see its source."""
    stored = [
        each for each in boards.ratings_of(db(), line.entrant, board.stage) if each.at <= board.stands_at
    ]
    if not stored:
        return None
    sees_notes = role_in(contest).sees_private(line.entrant)
    versions = _versions_of(contest, line.entrant, board.stands_at)
    points = []
    for before, each in zip([None, *stored], stored, strict=False):
        title, upload = versions.get(each.player, ("A version", None))
        note = upload.note if upload and sees_notes else ""
        is_new = not before or before.player != each.player
        points.append(charts.RatedPoint(each.at, each.rating, each.margin, title, note, is_new))
    days = {times.local_day(each.at, contest.config.zone).isoformat(): each.at for each in stored}
    chart = charts.rating_history(points, [(at, day(date)) for date, at in days.items()])
    assert chart
    return RatingsOverTime(chart, [each for each in points if each.is_marked])


def other_bots(contest: Contest, board: Board, content: Content, line: Line) -> list[dict[str, Any]]:
    """The figures of an entrant's bots that play beside its best."""
    if contest.formats[board.stage].bots_in_play == 1 or not content.details:
        return []
    own = set(entrants.players_of(db(), [line.entrant])) - {line.player}
    versions = _versions_of(contest, line.entrant, board.stands_at)
    return [
        each | {"title": versions.get(each["player"], ("A version",))[0]}
        for each in content.details["bots"]
        if each["player"] in own
    ]
