"""The one rule of who may see what. Pages, the API, counts and downloads all ask here."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from judge.contests.contest import Contest
from judge.matches.frames import Viewpoint
from judge.store import Database, assistants, boards, entrants, places
from judge.store.boards import Board
from judge.store.entrants import Entrant
from judge.store.results import MatchRecord, Pool
from judge.store.users import User


class Access(IntEnum):
    NONE = 0  # not even that it exists
    RESULT = 1
    REPLAY = 2


class Role(NamedTuple):
    """What someone is to one contest."""

    is_staff: bool = False  # an organizer, or one of its assistants
    entrant: Entrant | None = None

    def is_member(self, entrant_id: int) -> bool:
        return self.entrant is not None and self.entrant.id == entrant_id

    def sees_private(self, entrant_id: int) -> bool:
        """Sources, versions, trial games and logs."""
        return self.is_staff or self.is_member(entrant_id)


def is_staff(db: Database, contest: Contest, user: User) -> bool:
    return user.is_organizer or assistants.has(db, contest.id, user.id)


def role_of(db: Database, contest: Contest, user: User | None) -> Role:
    return Role(is_staff(db, contest, user), entrants.of_user(db, contest.id, user.id)) if user else Role()


def sees_contest(db: Database, contest: Contest, user: User | None) -> bool:
    if not contest.config.hidden:
        return True
    id = contest.record.rehearses or contest.id
    return user is not None and bool(any(role_of(db, contest, user)) or places.of_user(db, id, user.id))


def is_public(contest: Contest, board: Board) -> bool:
    if board.kind == "final":
        return contest.stages[board.stage].state == "revealed"
    return board.kind == "daily" or (board.kind == "live" and contest.config.publish == "live")


def public_boards(db: Database, contest: Contest) -> list[Board]:
    return [each for each in boards.of_contest(db, contest.id) if is_public(contest, each)]


def match_access(contest: Contest, role: Role, match: MatchRecord, seated: Sequence[int]) -> Access:
    """`seated` has the entrants who played it."""
    plays_in_it = any(map(role.is_member, seated))
    return label_access(contest, role, match.pool, match.label, match.is_published, plays_in_it)


def label_access(
    contest: Contest, role: Role, pool: Pool, label: str, is_published: bool, plays_in_it: bool
) -> Access:
    """The same, from all that it depends on."""
    if role.is_staff:
        return Access.REPLAY
    stage, exposure = contest.stages[pool.stage], contest.formats[pool.stage].exposure(label)
    if pool.epoch != stage.epoch and not is_published:  # a rejudge's, or one that it replaced
        return Access.NONE
    if contest.is_over:
        return Access.REPLAY
    if exposure != "ranked":
        return Access.REPLAY if exposure == "own" and plays_in_it else Access.NONE
    is_out = stage.state == "revealed" if pool.locked else is_published or contest.config.publish == "live"
    if not is_out:
        return Access.NONE
    return Access.REPLAY if plays_in_it or contest.config.replays == "public" else Access.RESULT


def viewpoint(contest: Contest, role: Role, seats: int, own_seats: Sequence[int]) -> Viewpoint:
    """How much of a replay someone sees. Short of all, they get neither its moves nor its seed."""
    if contest.is_over or seats == 1 or not contest.game.has_hidden_information or role.is_staff:
        return "all"
    return own_seats[0] if own_seats else "public"
