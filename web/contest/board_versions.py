"""Which version of each bot a board's figures are of, and whether a live board is behind the roster."""

from functools import lru_cache
from typing import NamedTuple

from judge.contests.boards.counting import version_numbers_on
from judge.contests.boards.fields import open_field
from judge.contests.contest import Contest, find_by_id
from judge.store import Database, boards
from judge.store.boards import Board
from web.core.context import db


class BoardVersions(NamedTuple):
    numbers: dict[int, int]  # by entrant
    outdated: frozenset[int] = frozenset()  # the entrants on it who have since changed their bots
    is_current: bool = True  # the same bots are in play, by the same rules


def versions_on(contest: Contest, board: Board) -> BoardVersions:
    return _work_out(db(), contest.id, contest.record.revision, board)


@lru_cache(maxsize=64)
def _work_out(db: Database, contest_id: int, revision: int, board: Board) -> BoardVersions:
    if not (contest := find_by_id(db, contest_id)):
        return BoardVersions({})
    numbers = version_numbers_on(db, contest, board)
    if board.kind != "live" or contest.stage.is_public or board.stage < contest.stage.number:
        return BoardVersions(numbers)
    roll = boards.content(db, board).roll
    now = open_field(db, contest)
    on_the_board = {roll.entrants[player] for player in roll.players}
    changed = {now.entrants[player] for player in set(now.players) - set(roll.players)}
    is_current = set(now.players) == set(roll.players) and board.epoch == contest.stage.epoch
    return BoardVersions(numbers, frozenset(changed & on_the_board), is_current)
