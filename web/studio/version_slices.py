"""A version's results in slices, from only those matches whose logs its owner may read."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean
from typing import Annotated

from msgspec import Meta, Struct

from games import about
from judge.contests.contest import Contest
from judge.errors import InputError
from judge.matches import isolation, replays
from judge.matches.logged_data import Value
from judge.store import results
from judge.workbench import slices
from judge.workbench.slices import Appearance, PlayedMatch, Slicing
from web.core.context import db
from web.replay.match_views import MatchView

_MAX_MATCHES = 2000  # the latest, since each one's log is read

_Words = Annotated[str, Meta(max_length=1000)]


class SliceFields(Struct):
    by: Annotated[_Words, about("A key to slice by, from the report's `keys`.")] = ""
    ranges: Annotated[_Words, about("Its values or ranges, such as `..10,11-20,21..`.")] = ""
    where: Annotated[_Words, about("Conditions with spaces between them, such as `seat=1`.")] = ""

    @property
    def slicing(self) -> str:
        return f"{self.by}={self.ranges}" if self.by and self.ranges.strip() else self.by


class Slice(Struct):
    """The matches with one value or range. In a game for one seat, `wins` are the valid answers."""

    value: Annotated[Value, about("The key's value, or a range.")]
    matches: Annotated[int, about("How many matches have it.")]
    wins: Annotated[int, about("How many of those it won.")]
    draws: Annotated[int, about("How many it drew.")]
    losses: Annotated[int, about("How many it lost.")]
    mean_score: Annotated[float | None, about("Of the valid answers, in a game for one seat.")]


def appearances_of(contest: Contest, views: Sequence[MatchView]) -> list[Appearance]:
    watchable = sorted((each for each in views if each.can_watch), key=lambda each: each.match.id)
    watchable = watchable[-_MAX_MATCHES:]
    matches = list(map(_as_played, watchable))
    cases = {}
    if contest.seats == 1 and contest.game.case_parameters and matches:
        with suppress(InputError):  # the other keys stand without them
            seeds = [each.seed for each in matches]
            cases = isolation.call(contest.game.address, slices.cases_of, contest.game.address, seeds)
    own_seats = {each.match.key: each.seat for each in watchable}
    return [each for each in slices.appearances_in(matches, cases) if each.seat == own_seats[each.match.key]]


def _as_played(view: MatchView) -> PlayedMatch:
    """A match without its rivals' data, and without its seed unless it was played alone."""
    match = view.match
    recording = results.recording(db(), match)
    seed = replays.unpack(recording.replay).match.seed if len(match.players) == 1 else match.key
    verdicts = tuple(each.verdict for each in recording.reports)
    data = tuple(each.data if seat == view.seat else {} for seat, each in enumerate(recording.reports))
    return PlayedMatch(match.key, seed, match.players, match.score.scores, match.score.ranks, verdicts, data)


def sliced(contest: Contest, appearances: Sequence[Appearance], given: SliceFields) -> list[Slice]:
    """A row for each value of the chosen key. With only conditions, one row for all that meet them."""
    chosen = slices.where(appearances, given.where.split())
    if given.by:
        groups = slices.grouped(chosen, Slicing.read(given.slicing, appearances))
    else:
        groups = [(given.where, chosen)] if chosen and given.where.strip() else []
    return [_slice_of(contest, value, members) for value, members in groups]


def _slice_of(contest: Contest, value: Value, members: list[Appearance]) -> Slice:
    scores = [each.match.scores[each.seat] for each in members]
    record = slices.record_of(members)
    if len(members[0].match.players) == 1:
        scores = [each for each in scores if each >= 0 or contest.game.has_signed_scores]
        record = {"wins": len(scores), "draws": 0, "losses": len(members) - len(scores)}
    return Slice(value, len(members), **record, mean_score=fmean(scores) if scores else None)
