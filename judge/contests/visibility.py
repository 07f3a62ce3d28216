"""The one rule of who may see what. Pages, the API, the wall, the chat and downloads all ask here.

Results are public as of the present, or as of the contest's freeze while it has one.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from judge.contests.contest import Contest
from judge.matches.frames import Viewpoint
from judge.matches.replays import Replay
from judge.matches.secrecy import has_secrets
from judge.people import domains
from judge.store import Database, boards, entrants, places, users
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
        """Whether this role may see an entrant's sources, versions, trial games and logs."""
        return self.is_staff or self.is_member(entrant_id)


def is_staff(db: Database, contest: Contest, user: User) -> bool:
    return user.is_organizer or users.is_assistant(db, contest.id, user.id)


def role_of(db: Database, contest: Contest, user: User | None) -> Role:
    return Role(is_staff(db, contest, user), entrants.of_user(db, contest.id, user.id)) if user else Role()


def is_insider(db: Database, user: User, site_domains: Sequence[str]) -> bool:
    """Whether a private site lets someone in. An account is not enough, since anyone may have made it."""
    if user.is_organizer or user.is_vouched_for or domains.is_proven_at(user, site_domains):
        return True
    return users.has_place_or_post(db, user.id)


def sees_contest(db: Database, contest: Contest, user: User | None) -> bool:
    if not contest.config.hidden:
        return True
    if user and domains.is_proven_at(user, contest.config.domains):
        return True
    id = contest.record.rehearses or contest.id
    return user is not None and bool(any(role_of(db, contest, user)) or places.of_user(db, id, user.id))


def is_public(contest: Contest, board: Board) -> bool:
    if board.kind == "final":
        return contest.stages[board.stage].state == "revealed"
    if board.kind == "daily":
        return not contest.freeze or board.id <= contest.freeze.last_board
    return contest.config.publish == "live" and board.kind == ("frozen" if contest.freeze else "live")


def public_boards(db: Database, contest: Contest) -> list[Board]:
    return [each for each in boards.of_contest(db, contest.id) if is_public(contest, each)]


def public_names(db: Database, contest: Contest, board: Board | None = None) -> dict[int, str]:
    """The bots' names by entrant: as a daily board was published with them, or as of the freeze."""
    if board and board.kind == "daily":
        return entrants.names_before(db, contest.id, board.made_at)
    if contest.freeze:
        return entrants.names_before(db, contest.id, contest.freeze.at)
    return entrants.names(db, contest.id)


def last_public_result(contest: Contest, pool: Pool) -> float:
    """The id up to which a pool's results are public.

    Results that a public daily board counts are public too.
    """
    stage = contest.stages[pool.stage]
    if pool.locked:
        return math.inf if stage.state == "revealed" and pool.epoch == stage.epoch else 0
    if contest.is_over:
        return math.inf if pool.epoch == stage.epoch else 0
    if contest.config.publish != "live":
        return 0
    if contest.freeze:
        marks = contest.freeze.last_results
        return next((each.id for each in marks if (each.epoch, each.stage) == (pool.epoch, pool.stage)), 0)
    return math.inf if pool.epoch == stage.epoch else 0  # not a rejudge's, nor those that it replaced


def match_access(contest: Contest, role: Role, match: MatchRecord, seated: Sequence[int]) -> Access:
    """How much of a match a role may see. `seated` has the entrants who played the match."""
    is_out = match.is_published or match.id <= last_public_result(contest, match.pool)
    plays_in_it = any(map(role.is_member, seated))
    return label_access(contest, role, match.pool, match.label, is_out, plays_in_it)


def label_access(
    contest: Contest, role: Role, pool: Pool, label: str, is_out: bool, plays_in_it: bool
) -> Access:
    """Like `match_access`, without a stored match. `is_out` means that a public board counts it."""
    if role.is_staff:
        return Access.REPLAY
    if contest.is_over:
        return Access.REPLAY if is_out else Access.NONE
    exposure = contest.formats[pool.stage].exposure(label)
    if exposure != "ranked":
        is_current = is_out or pool.epoch == contest.stages[pool.stage].epoch
        return Access.REPLAY if exposure == "own" and plays_in_it and is_current else Access.NONE
    if not is_out:
        return Access.NONE
    return Access.REPLAY if plays_in_it or contest.config.replays == "public" else Access.RESULT


def has_public_notes(contest: Contest) -> bool:
    """Whether exports, such as PGN, have every bot's notes on its moves. Else they go with its logs."""
    return contest.is_over and contest.config.notes == "public"


def viewpoint(contest: Contest, role: Role, replay: Replay, own_seats: Sequence[int]) -> Viewpoint:
    """How much of a replay someone sees.

    A visitor who does not see all of it gets neither its moves nor its seed.
    """
    if contest.is_over or role.is_staff or not is_secret(contest, replay):
        return "all"
    return own_seats[0] if own_seats else "public"


def readable_seats(replay: Replay, seen: Viewpoint) -> list[int]:
    """The seats whose input someone may download, given their copy of a replay and their viewpoint."""
    return [seat for seat in replay.reports if seen in ("all", seat)]


def is_secret(contest: Contest, replay: Replay) -> bool:
    """Whether an audience gets only the public's views of a match."""
    return len(replay.match.programs) > 1 and (contest.has_hidden_information or has_secrets(replay))
