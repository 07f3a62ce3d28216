"""What counts for a board: which of its pool's matches, and which version of each bot.

A ruling or an edit can leave behind matches that decide nothing.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from msgspec.structs import asdict, replace

from judge.contests.boards.fields import current_field
from judge.contests.contest import Contest, find_by_id
from judge.formats import Fixture
from judge.store import Database, boards, entrants, results, uploads
from judge.store.boards import Board, Content
from judge.store.results import MatchRecord

FixtureTest: TypeAlias = Callable[[Fixture], bool]


def counted_on(db: Database, contest: Contest, board: Board, content: Content) -> FixtureTest:
    """A test of whether a match counts for a board.

    A match against a bot that has lost only its rank still counts.
    """
    then = contest.as_of_stage(board.stage)
    if board.kind != "final":
        return then.format.counts_while_open(content.roll, content.details)
    present = content.roll.everyone
    field = replace(current_field(db, then), **asdict(content.roll))
    counts = then.format.counts(field, content.details)
    against_baselines = {
        fixture for baseline in field.baselines for fixture in then.format.baseline_fixtures(field, baseline)
    }
    return lambda fixture: (
        fixture in against_baselines or (present.issuperset(fixture.players) and counts(fixture))
    )


def publish_matches(db: Database, contest: Contest, daily: Board) -> None:
    """Makes public the matches that a daily board counts."""
    roll = boards.content(db, daily).roll
    if contest.formats[daily.stage].keeps_history:
        results.publish_until(db, daily.pool, daily.made_at, but_for=roll.struck)
    else:
        results.publish(db, daily.pool, roll.everyone)


def superseded_standings(db: Database, contest: Contest, final: Board) -> Content | None:
    """The standings that filled the next stage, if a ruling has changed them since."""
    earlier = boards.advancement(db, contest.id, final.stage)
    return earlier if earlier and earlier.roll != boards.content(db, final).roll else None


@lru_cache(maxsize=32)
def deciding(db: Database, contest_id: int, final: Board) -> FixtureTest:
    """A test of whether a match of a revealed stage counted: for its standings, or for who went on."""
    contest = find_by_id(db, contest_id)
    assert contest
    contents = [boards.content(db, final), superseded_standings(db, contest, final)]
    tests = [counted_on(db, contest, final, content) for content in contents if content]
    return lambda fixture: any(counts(fixture) for counts in tests)


def is_void(db: Database, contest: Contest, match: MatchRecord) -> bool:
    """Whether a match was played for the final standings of a revealed stage, and did not count."""
    if not match.locked or contest.stages[match.stage].state != "revealed":
        return False
    final = boards.final(db, contest.id, match.stage)
    return final is not None and not deciding(db, contest.id, final)(match.fixture)


def version_numbers_on(db: Database, contest: Contest, board: Board) -> dict[int, int]:
    """Each bot's version number, by entrant."""
    if board.kind == "frozen":  # an upload from before the freeze can be accepted after it
        return contest.freeze.versions.get(board.stage, {}) if contest.freeze else {}
    playing = {line.entrant: line.player for line in boards.content(db, board).lines}
    numbers = uploads.version_numbers(db, contest.id)
    extensions = contest.as_of_stage(board.stage).extensions if board.kind in ("live", "final") else {}
    return {
        event.entrant_id: numbers[event.submission]
        for event in entrants.events(db, contest.id)
        if event.submission and event.player == playing.get(event.entrant_id)
        if event.at < extensions.get(event.entrant_id, board.cutoff or math.inf)
    }
