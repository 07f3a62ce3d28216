"""Freezing a contest's public results, and lifting the freeze. `visibility` says what a freeze hides."""

from msgspec.structs import replace

from judge.contests import visibility
from judge.contests.boards import counting
from judge.contests.boards.counting import version_numbers_on
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest
from judge.errors import InputError
from judge.store import Database, audit, boards, contests, results
from judge.store.audit import Act
from judge.store.contests import Freeze, LastResult


def freeze(db: Database, contest: Contest, actor: str) -> ChangeResult:
    if contest.freeze:
        return Unchanged("The leaderboard was frozen already.")
    if contest.is_over:
        raise InputError("The contest is over, so there is nothing to freeze.")
    last_results = []
    versions = {}
    for board in visibility.public_boards(db, contest):
        if board.kind == "live":  # the next results will replace it, so the freeze keeps a copy
            cutoff = min(board.cutoff or db.now(), db.now())
            boards.add_copy(db, contest.id, board, replace(board, kind="frozen", cutoff=cutoff))
            last_results.append(LastResult(board.epoch, board.stage, results.last_id(db, board.pool)))
            versions[board.stage] = version_numbers_on(db, contest, board)
    last_board = max((each.id for each in boards.of_contest(db, contest.id)), default=0)
    frozen = Freeze(db.now(), contest.stage.number, last_board, last_results, versions)
    contests.change(db, contest.id, freeze=frozen)
    audit.record(db, actor, contest.slug, Act.FROZE)
    return Applied("The leaderboard is frozen. Only the desk shows newer results.")


def lift(db: Database, contest: Contest, actor: str) -> ChangeResult:
    if not contest.freeze:
        return Unchanged("The leaderboard is not frozen.")
    for board in boards.of_contest(db, contest.id):
        if board.kind == "frozen":
            boards.delete(db, contest.id, board.stage, "frozen")
        elif board.kind == "daily" and board.id > contest.freeze.last_board:
            counting.publish_matches(db, contest, board)
    contests.change(db, contest.id, freeze=None)
    audit.record(db, actor, contest.slug, Act.UNFROZE)
    return Applied("The freeze is lifted.")
