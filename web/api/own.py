"""An entrant's uploads, reports and comparisons."""

from collections import Counter
from typing import Annotated, Literal

import msgspec
from flask import Response, abort, url_for
from msgspec import Meta, Struct
from msgspec.structs import asdict

from judge.contests import finalists
from judge.contests.boards.fields import entry_of
from judge.contests.boards.roster import Entry
from judge.contests.contest import Contest
from judge.contests.uploads import admission, opponents
from judge.errors import InputError
from judge.store import entrants, practice, uploads
from judge.store.uploads import Submission
from web.api import shapes
from web.api.public import match_line
from web.api.routing import endpoint
from web.core.context import ID, contest_at, db, entered_in, own_entrant
from web.core.formatting import sender_of
from web.replay.bot_inputs import InputChoice, ReplayChoice, input_response, replay_response, seen_match
from web.replay.match_views import MatchView
from web.studio.report_and_compare import (
    ComparisonFields,
    Described,
    describe,
    own_comparison,
    take_comparison,
)
from web.studio.uploading import (
    AgainFields,
    ChallengeFields,
    UploadFields,
    original_response,
    own_submission,
    place_in_queue,
    seen_trial,
    submit_again,
    take_upload,
    upload_limit,
)
from web.studio.version_report import VersionReport, matches_of_version, report_on
from web.studio.version_slices import SliceFields
from web.studio.versions import opponent_groups, opponent_title, version_titles

_SUBMISSION = f"/submissions/<{ID}:id>"


class _MatchChoice(Struct):
    lost: Annotated[
        bool,
        Meta(description="Only the losses, the worst first. With one seat, all cases in that order."),
    ] = False


def _submission(
    contest: Contest, entry: Entry, submission: Submission, numbers: dict[int, int]
) -> shapes.SubmissionJson:
    return shapes.SubmissionJson(
        id=submission.id,
        contest=contest.slug,
        status=submission.status,
        message=submission.message,
        warning=submission.has_warning,
        active=submission.id in entry.playing,
        practice=submission.is_practice,
        language=submission.language,
        received=shapes.iso(submission.received_at),
        place_in_queue=place_in_queue(submission),
        page=url_for("entry.version", id=submission.id),
        sent_by=sender_of(submission),
        note=submission.note,
        version=numbers.get(submission.id),
        file=submission.file_name,
        digest=submission.original,
        program=submission.program,
    )


def _latest(id: int) -> shapes.SubmissionJson:
    contest, entrant, submission = own_submission(id)
    return _submission(
        contest,
        entry_of(db(), contest, entrant),
        submission,
        uploads.version_numbers(db(), contest.id, entrant.id),
    )


def _comparison(described: Described) -> shapes.ComparisonJson:
    record = described.record
    message = record.error or " ".join(described.sentences)
    return shapes.ComparisonJson(
        record.id, record.new, record.old, record.against, record.is_running, record.finding, message
    )


@endpoint("GET", "/contests/<slug>/entry", "owner")
def entry(slug: str) -> shapes.EntryJson:
    """Your bot, with all its uploads and its latest comparisons."""
    contest = contest_at(slug)
    now = db().now()
    entrant = entered_in(contest)
    own = entry_of(db(), contest, entrant)
    titles = version_titles(entrant)
    numbers = uploads.version_numbers(db(), contest.id, entrant.id)
    notice = finalists.notice_for(contest, entrant.id)
    return shapes.EntryJson(
        id=entrant.id,
        name=entrant.name,
        state=own.state,
        reason=own.reason,
        finalist_notice=notice.kind if notice else None,
        why_not_playing=finalists.why_not_playing(db(), contest, entrant.id),
        members=[each.name for each in entrants.members(db(), entrant.id)],
        extended_to=shapes.iso(until) if (until := contest.extensions.get(entrant.id)) else None,
        why_closed=admission.why_closed(db(), contest, entrant, now),
        left_today=admission.left_today(db(), contest, entrant, now),
        submissions=[
            _submission(contest, own, each, numbers) for each in uploads.of_entrant(db(), entrant.id)
        ],
        comparisons=[
            _comparison(describe(each, titles)) for each in practice.comparisons_of(db(), entrant.id)
        ],
        takes_challenges=entrant.takes_challenges,
        opponents={
            key: title for group in opponent_groups(contest, entrant).values() for key, title in group
        },
    )


@endpoint("POST", "/contests/<slug>/challenges", "owner")
def challenges(slug: str, given: ChallengeFields) -> shapes.ChallengesJson:
    """Says whether rivals may practise against your bot in play."""
    contest = contest_at(slug)
    is_open = given.open
    opponents.take_challenges(db(), contest, entered_in(contest), is_open)
    return shapes.ChallengesJson(is_open)


@endpoint("POST", "/contests/<slug>/submissions", "owner", answer=shapes.SubmissionJson)
@upload_limit
def submit(slug: str, given: UploadFields) -> Response:
    """Uploads a bot. Once this answers, the upload is safely stored."""
    if given.practice is None and (given.against or given.seed_of):
        raise InputError(
            "`against` and `seed_of` are for practice. Add practice=1, or leave them out to enter the bot."
        )
    id = take_upload(contest_at(slug), given).id
    headers = {"Location": url_for(".submission", id=id)}
    return Response(msgspec.json.encode(_latest(id)), 201, headers, "application/json")


@endpoint("GET", _SUBMISSION, "owner")
def submission(id: int) -> shapes.SubmissionJson:
    """An upload and its verdict."""
    return _latest(id)


@endpoint("POST", f"{_SUBMISSION}/again", "owner")
@upload_limit
def again(id: int, given: AgainFields) -> shapes.SubmissionJson:
    """Makes an earlier version active again. It counts as a new submission."""
    return _latest(submit_again(id, given.against).id)


@endpoint("GET", f"{_SUBMISSION}/trial", "owner")
def trial(id: int) -> shapes.TrialGameJson:
    """An upload's trial or practice game, with your log."""
    contest, entrant, submission = own_submission(id)
    found = uploads.trial(db(), id) or abort(404, "It has not been checked yet.")
    result = found.result
    rival = opponent_title(contest, entrant, submission.opponent).name
    return shapes.TrialGameJson(
        submission.opponent,
        found.build_log,
        found.command,
        list(result.scores if result else ()),
        result.seats[0].without_input() if result else None,
        [entrant.name, *[rival] * (len(result.seats) - 1)] if result else [],
        list(result.ranks if result else ()),
    )


@endpoint("GET", f"{_SUBMISSION}/replay", "owner", answer=bytes)
def replay_of_trial(id: int, given: ReplayChoice) -> Response:
    """The replay of that game."""
    return replay_response(seen_trial(id), given)


@endpoint("GET", f"{_SUBMISSION}/input", "owner", answer=bytes)
def input_of_trial(id: int, given: InputChoice) -> Response:
    """All that your bot read in that game. The status 202 means that it is being made: ask again."""
    return input_response(seen_trial(id), given)


@endpoint("GET", f"/contests/<slug>/matches/<{ID}:key>/input", "owner", answer=bytes)
def match_input(slug: str, key: int, given: InputChoice) -> Response:
    """All that your bot read in a match. The status 202 means that it is being made: ask again."""
    return input_response(seen_match(contest_at(slug), key), given)


@endpoint("GET", f"{_SUBMISSION}/original", "owner", answer=bytes)
def original(id: int) -> Response:
    """The file as it was sent."""
    return original_response(id)


@endpoint("GET", f"{_SUBMISSION}/matches", "owner")
def matches(id: int, given: _MatchChoice) -> shapes.MatchesJson:
    """The matches of this version that can be shown so far."""
    contest, _, version = own_submission(id)
    views = matches_of_version(contest, version)
    if given.lost:
        losses = [each for each in views if _outcome(each) in ("loss", None)]
        views = sorted(losses, key=lambda each: _badness(contest, each), reverse=True)
    return shapes.MatchesJson(
        [
            shapes.OwnMatchJson(
                **asdict(match_line(each)), outcome=_outcome(each), verdict=each.match.verdict
            )
            for each in views
        ]
    )


def _outcome(view: MatchView) -> Literal["win", "draw", "loss"] | None:
    """A match is lost if anyone finished ahead. One without rivals has no outcome."""
    ranks = list(view.match.score.ranks)
    own = ranks.pop(view.seat)
    if not ranks:
        return None
    if own == min(ranks):
        return "draw"
    return "win" if own < min(ranks) else "loss"


def _badness(contest: Contest, view: MatchView) -> tuple[bool, int, float]:
    """A match with a fault is the worst. Then the place counts, and then the gap to the winner's score."""
    scores = view.match.score.scores
    ranks = view.match.score.ranks
    own = scores[view.seat]
    if len(scores) > 1:
        gap = abs(scores[ranks.index(min(ranks))] - own)
    else:
        gap = own if contest.game.lower_is_better else -own
    return view.match.verdict != "ok", ranks[view.seat], gap


@endpoint("GET", "/contests/<slug>/versions", "owner")
def versions(slug: str) -> shapes.VersionsJson:
    """Your bot's uploads apart from practice, each with its record."""
    contest = contest_at(slug)
    if not (entrant := own_entrant(contest)):
        return shapes.VersionsJson([])
    own = entry_of(db(), contest, entrant)
    numbers = uploads.version_numbers(db(), contest.id, entrant.id)
    entered = [each for each in uploads.of_entrant(db(), entrant.id) if not each.is_practice]
    return shapes.VersionsJson(
        [
            shapes.VersionJson(
                **asdict(_submission(contest, own, each, numbers)), record=_record(contest, each)
            )
            for each in entered
        ]
    )


def _record(contest: Contest, version: Submission) -> shapes.OutcomesJson:
    views = matches_of_version(contest, version)
    outcomes = Counter(map(_outcome, views))
    faults = sum(each.match.verdict != "ok" for each in views)
    return shapes.OutcomesJson(len(views), outcomes["win"], outcomes["draw"], outcomes["loss"], faults)


@endpoint("GET", f"{_SUBMISSION}/report", "owner")
def report(id: int, given: SliceFields) -> VersionReport:
    """This version's results by opponent and in slices, its faults with advice, and its times."""
    contest, _, version = own_submission(id)
    return report_on(contest, version, given)


@endpoint("POST", "/contests/<slug>/comparisons", "owner")
def compare(slug: str, given: ComparisonFields) -> shapes.ComparisonJson:
    """Starts a comparison of two of your versions."""
    return _comparison(own_comparison(take_comparison(contest_at(slug), given)))


@endpoint("GET", f"/comparisons/<{ID}:id>", "owner")
def comparison(id: int) -> shapes.ComparisonJson:
    """What a comparison has found so far."""
    return _comparison(own_comparison(id))
