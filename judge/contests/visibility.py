"""The one rule of who may see what. Pages, the API, counts and downloads all ask here."""

from collections.abc import Sequence
from enum import IntEnum

from judge.contests.contest import Contest
from judge.matches.frames import Viewpoint
from judge.store.boards import Board
from judge.store.entrants import Entrant
from judge.store.results import MatchRecord
from judge.store.users import User


class Access(IntEnum):
    NONE = 0  # not even that it exists
    RESULT = 1
    REPLAY = 2


def is_public(contest: Contest, board: Board) -> bool:
    if board.kind == "final":
        return contest.stages[board.stage].state == "revealed"
    return board.kind == "daily" or (board.kind == "live" and contest.config.publish == "live")


def sees_private(user: User | None, entrant: Entrant) -> bool:
    """Sources, versions, trial games and logs."""
    return user is not None and (user.is_organizer or user.id == entrant.user_id)


def match_access(contest: Contest, user: User | None, match: MatchRecord, plays_in_it: bool) -> Access:
    if user and user.is_organizer:
        return Access.REPLAY
    stage = contest.stages[match.stage]
    exposure = contest.formats[match.stage].exposure(match.fixture)
    if match.epoch != stage.epoch and not match.is_published:  # a rejudge's, or one that it replaced
        return Access.NONE
    if contest.is_over:
        return Access.REPLAY
    if exposure != "ranked":
        return Access.REPLAY if exposure == "own" and plays_in_it else Access.NONE
    if match.locked:
        is_out = stage.state == "revealed"
    else:
        is_out = match.is_published or contest.config.publish == "live"
    if not is_out:
        return Access.NONE
    return Access.REPLAY if plays_in_it or contest.config.replays == "public" else Access.RESULT


def viewpoint(contest: Contest, user: User | None, seats: int, own_seats: Sequence[int]) -> Viewpoint:
    """How much of a replay someone sees. Short of all, they get neither its moves nor its seed."""
    is_open = contest.is_over or seats == 1 or not contest.game.has_hidden_information
    if is_open or (user and user.is_organizer):
        return "all"
    return own_seats[0] if own_seats else "public"
