"""When the leaderboard has an upload's matches. The answer depends on no result that is still hidden."""

import math
from typing import Any

from judge.contests import times
from judge.contests.boards.fields import entry_of
from judge.contests.contest import Contest
from judge.store import uploads
from judge.store.boards import Board
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from web.api.routing import endpoint
from web.api.shapes import ProgressJson, iso
from web.contest.board_versions import versions_on
from web.contest.published import Published
from web.core.context import ID, db
from web.studio.uploading import own_submission


@endpoint("GET", f"/submissions/<{ID}:id>/progress", "owner")
def progress(id: int) -> ProgressJson:
    """Whether the leaderboard has this upload's matches, or when it will."""
    contest, entrant, submission = own_submission(id)
    if submission.is_waiting:
        return ProgressJson("playing", "Its trial is not over yet.")
    if reason := _why_never(contest, entrant, submission):
        return ProgressJson("never", reason)
    published = Published(contest)
    board = published.chosen(None)
    if board and _has_matches_of(published, board, submission):
        row: Any = next(each for each in published.rows(board) if each["id"] == entrant.id)
        return ProgressJson("ready", "The leaderboard has this version's matches.", standing=row)
    return _still_to_come(published, submission)


def _why_never(contest: Contest, entrant: Entrant, submission: Submission) -> str | None:
    if submission.is_practice:
        return "Practice is on no leaderboard."
    if submission.status == "rejected":
        return "A rejected upload is on no leaderboard."
    if entrant.kind == "test":
        return "The staff's own bots are on no leaderboard."
    if contest.days_late(entrant.id, submission.received_at):
        return "A late upload counts for marks, and is on no leaderboard."
    entry = entry_of(db(), contest, entrant)
    if not entry.is_active:
        return "Your bot is not in play, so it gets no more matches."
    if entry.versions.get(submission.player) not in entry.playing:
        return "A newer version has replaced this one, so it gets no more matches."
    qualified = contest.stage.qualified
    if qualified is not None and entrant.id not in qualified:
        return "Your bot is not in the current stage, so it gets no more matches."
    return None


def _has_matches_of(published: Published, board: Board, submission: Submission) -> bool:
    stage = published.contest.stage
    content = published.content(board)
    if (board.stage, board.epoch) != (stage.number, stage.epoch):
        return False
    line = next((each for each in content.lines if each.entrant == submission.entrant_id), None)
    if not line or submission.player not in content.roll.players:
        return False
    if board.kind == "live" and _lacks_a_rival(published.contest, board, submission):
        return False
    return board.is_complete or not (line.pending or any(each.pending for each in content.baselines))


def _lacks_a_rival(contest: Contest, board: Board, submission: Submission) -> bool:
    """Whether a live board is behind the roster, or an earlier upload may still join that."""
    unchecked_since = uploads.earliest_unchecked(db(), contest.id) or math.inf
    return unchecked_since <= submission.received_at or not versions_on(contest, board).is_current


def _still_to_come(published: Published, submission: Submission) -> ProgressJson:
    contest = published.contest
    if contest.freeze:
        return ProgressJson("later", "The leaderboard is frozen. It has this version once that is lifted.")
    if contest.is_resting:
        return ProgressJson("later", "The contest is paused. This version plays once it is resumed.")
    has_open_boards = contest.format.has_open_boards and contest.window(contest.stage.number)
    if has_open_boards and contest.config.publish == "live" and not contest.stage.is_public:
        return ProgressJson("playing", "Its matches are being played.")
    if daily := published.next_due():
        return _on_a_daily_board(contest, submission, cutoff=daily[1])
    message = "No leaderboard has this version until the organizer publishes the results."
    if deadline := contest.last_deadline:
        message += f" The deadline is {times.in_words(deadline, contest.config.zone)}."
    return ProgressJson("later", message)


def _on_a_daily_board(contest: Contest, submission: Submission, cutoff: float) -> ProgressJson:
    if cutoff > db().now():
        when = times.in_words(cutoff, contest.config.zone)
        return ProgressJson("later", f"This version is on the next daily board, on {when}.", iso(cutoff))
    if submission.received_at < cutoff:
        return ProgressJson("playing", "The matches of the daily board are being played.")
    return ProgressJson("playing", "An earlier daily board is still being played.")
