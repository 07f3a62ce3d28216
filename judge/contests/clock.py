"""Taking back what was done while the clock ran ahead."""

from judge.contests import lifecycle, visibility
from judge.contests.boards import counting
from judge.contests.changes import Applied
from judge.contests.contest import Contest, reloaded
from judge.contests.effects import Effect
from judge.errors import InputError
from judge.store import Database, audit, boards, contests, entrants, notices, results
from judge.store.audit import Act
from judge.store.boards import Board
from judge.text.words import plural

SLACK_S = 60.0  # a clock that is set right by less than this has not jumped


def _future_boards(db: Database, contest: Contest) -> list[Board]:
    limit = db.now() + SLACK_S
    return [
        each
        for each in boards.of_contest(db, contest.id)
        if each.kind == "daily" and (each.cutoff or 0) > limit
    ]


def _began_early(db: Database, contest: Contest) -> bool:
    stage = contest.stage
    limit = db.now() + SLACK_S
    return stage.number > 0 and not stage.is_public and stage.started_at > limit


def locked_early(db: Database, contest: Contest) -> bool:
    """Whether the current stage has locked for a deadline of its own that is still to come."""
    stage = contest.stage
    deadline = contest.last_deadline if stage.is_drawn and stage.extensions else stage.deadline
    is_ahead = (deadline or 0) > db.now() + SLACK_S
    return is_ahead and not stage.is_public and contest.window(stage.number) is not None


def ran_ahead(db: Database, contest: Contest) -> list[str]:
    """What is dated in the future, in words."""
    found = {
        plural(len(future := _future_boards(db, contest)), "daily board"): bool(future),
        "the start of a stage": _began_early(db, contest),
        "the lock of entries": locked_early(db, contest),
        "uploads or rulings": entrants.latest_event_at(db, contest.id) > db.now() + SLACK_S,
    }
    return [what for what, is_ahead in found.items() if is_ahead]


def take_back(db: Database, contest: Contest, actor: str) -> Applied:
    if not (what := ran_ahead(db, contest)):
        raise InputError("Nothing in this contest is dated in the future.")
    effects = []
    if future := _future_boards(db, contest):
        _withdraw(db, contest, future)
        days = future[0].day if len(future) == 1 else f"{future[0].day} to {future[-1].day}"
        text = (
            f"The server's clock was wrong, so the daily boards of {days} appeared early. They are withdrawn."
        )
        notices.announce(db, contest.id, text)
        effects.append(Effect(f"This is announced: “{text}”"))
    if entrants.latest_event_at(db, contest.id) > db.now() + SLACK_S:
        entrants.redate_after(db, contest.id, db.now() + SLACK_S)
        effects.append(
            Effect("Uploads and rulings that are dated in the future get earlier times, in their order.")
        )
    boards.drop_ratings_after(db, contest.id, db.now() + SLACK_S)
    while _began_early(db, contest):
        lifecycle.take_back_latest(db, contest)
        contest = reloaded(db, contest)
    if locked_early(db, contest):
        lifecycle.reopen(db, contest)
    contests.touch(db, contest.id)
    audit.record(db, actor, contest.slug, Act.TOOK_BACK_FUTURE, what=", ".join(what))
    return Applied("What was dated in the future is taken back.", effects)


def _withdraw(db: Database, contest: Contest, future: list[Board]) -> None:
    """Deletes daily boards, and hides the matches that only they had published."""
    for board in future:
        boards.delete(db, contest.id, board.stage, "daily", board.day)
    pools = {board.pool for board in future}
    for pool in pools:
        results.unpublish(db, pool)
    for board in boards.of_contest(db, contest.id):
        if board.kind == "daily" and board.pool in pools and visibility.is_public(contest, board):
            counting.publish_matches(db, contest, board)
