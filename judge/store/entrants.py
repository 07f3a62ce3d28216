"""Entrants, with their players, roster events, bot names and members.

A player is one program of one entrant. A bot's earlier names are kept, since a published board shows the
names that it was published with. A person is a member of at most one entrant of a contest at a time.
"""

import sys
from collections.abc import Collection
from typing import Literal, TypeAlias

from msgspec import Struct

from judge.store.database import Database, Listing
from judge.store.users import User

EntrantKind: TypeAlias = Literal["ranked", "test", "house", "baseline"]
EventKind: TypeAlias = Literal["activate", "withdraw", "disqualify", "reinstate", "readmit"]
"""`reinstate` ends a disqualification, and `readmit` a withdrawal."""

_SELECT_MEMBERSHIPS = """
    SELECT contest_id, entrant_id, user_id, name, email, joined_at, left_at
    FROM members JOIN users ON users.id = user_id"""


class Entrant(Struct, frozen=True):
    id: int
    contest_id: int
    kind: EntrantKind  # an entry by staff is a test; house bots fill empty seats
    name: str
    name_is_locked: bool = False
    invitation: str | None = None  # the secret of a team's link
    listed_as: str = ""  # a team's name on the class list, or a baseline's in the contest file
    baseline: int | None = None  # a baseline's player, for as long as it plays
    takes_challenges: bool = False


class PlayerRecord(Struct, frozen=True):
    id: int
    entrant_id: int
    program: str
    language: str
    reference_only: bool
    match_s: float  # the trial's estimate of the time that the player takes in a match
    erased_program: str | None  # the one that it had before its owner was erased


class Event(Struct, frozen=True):
    entrant_id: int
    at: float
    kind: EventKind
    submission: int | None
    player: int | None
    reason: str


def by_id(db: Database, id: int) -> Entrant | None:
    return db.one(Entrant, "SELECT * FROM entrants WHERE id = ?", id)


def of_user(db: Database, contest_id: int, user_id: int) -> Entrant | None:
    sql = """
        SELECT entrants.* FROM members JOIN entrants ON entrants.id = entrant_id
        WHERE members.contest_id = ? AND members.user_id = ? AND left_at IS NULL"""
    return db.one(Entrant, sql, contest_id, user_id)


def by_invitation(db: Database, contest_id: int, invitation: str) -> Entrant | None:
    sql = "SELECT * FROM entrants WHERE contest_id = ? AND invitation = ?"
    return db.one(Entrant, sql, contest_id, invitation)


def by_name_key(db: Database, contest_id: int, name_key: str) -> Entrant | None:
    sql = "SELECT * FROM entrants WHERE contest_id = ? AND name_key = ?"
    return db.one(Entrant, sql, contest_id, name_key)


def of_contest(db: Database, contest_id: int) -> list[Entrant]:
    return db.all(Entrant, "SELECT * FROM entrants WHERE contest_id = ? ORDER BY id", contest_id)


def listing(db: Database, contest_id: int, first: Collection[int]) -> Listing[Entrant]:
    """People's entrants, to be searched by their own and their people's names."""
    sql = """
        SELECT *, listed_as || ' ' || coalesce((
            SELECT group_concat(users.name || ' ' || email, ' ')
            FROM members JOIN users ON users.id = members.user_id
            WHERE entrant_id = entrants.id AND left_at IS NULL), '') AS person
        FROM entrants WHERE contest_id = ? AND kind IN ('ranked', 'test')
        ORDER BY entrants.id NOT IN (SELECT value FROM json_each(?)), entrants.id"""
    return Listing(db, Entrant, sql, "name || ' ' || person", contest_id, list(first))


def names(db: Database, contest_id: int) -> dict[int, str]:
    return dict(db.rows("SELECT id, name FROM entrants WHERE contest_id = ?", contest_id))


def add(db: Database, contest_id: int, kind: EntrantKind, name: str, name_key: str) -> int:
    with db.transaction():
        id = db.insert("entrants", contest_id=contest_id, kind=kind, name=name, name_key=name_key)
        record_name(db, id, name, since=0)
    return id


def change(db: Database, id: int, **values: object) -> None:
    db.update("entrants", id, **values)


def delete(db: Database, id: int) -> None:
    db.write("DELETE FROM entrants WHERE id = ?", id)


def baselines(db: Database, contest_id: int) -> list[Entrant]:
    """The baselines that play at present."""
    sql = "SELECT * FROM entrants WHERE contest_id = ? AND baseline NOT NULL ORDER BY id"
    return db.all(Entrant, sql, contest_id)


def baseline_ids(db: Database, contest_id: int) -> set[int]:
    """The ids of all of a contest's baselines, including those that no longer play."""
    sql = "SELECT * FROM entrants WHERE contest_id = ? AND kind = 'baseline'"
    return {each.id for each in db.all(Entrant, sql, contest_id)}


def player_for(db: Database, entrant_id: int, program: str) -> int:
    db.insert("players", "IGNORE", entrant_id=entrant_id, program=program)
    return int(db.value("SELECT id FROM players WHERE entrant_id = ? AND program = ?", entrant_id, program))


def players(db: Database, ids: Collection[int]) -> dict[int, PlayerRecord]:
    sql = """
        SELECT id, entrant_id, program, language, reference_only, match_s, erased_program
        FROM players JOIN programs ON digest = program WHERE id IN (SELECT value FROM json_each(?))"""
    return {player.id: player for player in db.all(PlayerRecord, sql, list(ids))}


def erased_players(db: Database, contest_id: int) -> dict[int, int]:
    """The entrant of each erased player, by player."""
    sql = """
        SELECT players.id, entrant_id FROM players JOIN entrants ON entrants.id = entrant_id
        WHERE contest_id = ? AND erased_program NOT NULL"""
    return dict(db.rows(sql, contest_id))


def set_match_s(db: Database, player: int, match_s: float) -> None:
    db.update("players", player, match_s=match_s)


def house_players(db: Database, contest_id: int) -> dict[int, int]:
    """The entrant of each house bot, by player."""
    sql = """
        SELECT players.id, entrant_id FROM players JOIN entrants ON entrants.id = entrant_id
        WHERE contest_id = ? AND kind = 'house' ORDER BY players.id"""
    return dict(db.rows(sql, contest_id))


def add_event(db: Database, event: Event) -> None:
    db.insert("roster_events", **{name: getattr(event, name) for name in event.__struct_fields__})


def events(db: Database, contest_id: int, entrant_id: int | None = None) -> list[Event]:
    """The events of ranked entrants, by time of receipt, whenever their trials finished."""
    sql = f"""
        SELECT entrant_id, at, event.kind, submission, player, reason
        FROM roster_events AS event JOIN entrants ON entrants.id = entrant_id
        WHERE {"entrants.id" if entrant_id else "contest_id"} = ? AND entrants.kind = 'ranked'
        ORDER BY at, submission IS NULL, submission, event.id"""
    return [Event(*row) for row in db.rows(sql, entrant_id or contest_id)]


def events_as_of(
    db: Database, contest_id: int, cutoffs: Collection[float | None], versions: int
) -> list[Event]:
    """Enough of `events` to tell the roster at these cutoffs, with each entrant's latest `versions`.

    A ladder has twenty versions for each one that still plays.
    """
    sql = """
        SELECT entrant_id, at, kind, submission, player, reason FROM roster_events WHERE id IN (
            SELECT event.id FROM entrants
            CROSS JOIN roster_events AS event INDEXED BY roster_rulings ON entrant_id = entrants.id
            WHERE contest_id = ?1 AND entrants.kind = 'ranked' AND event.kind != 'activate'
            UNION ALL
            SELECT event.id FROM entrants CROSS JOIN json_each(?2) AS cutoff CROSS JOIN roster_events AS event
            WHERE contest_id = ?1 AND entrants.kind = 'ranked' AND event.id IN (
                SELECT id FROM roster_events AS own
                WHERE entrant_id = entrants.id AND kind = 'activate' AND at < cutoff.value AND NOT EXISTS (
                    SELECT 1 FROM roster_events INDEXED BY roster_events_by_player
                    WHERE player = own.player AND (at, id) > (own.at, own.id) AND at < cutoff.value)
                ORDER BY at DESC, submission DESC, id DESC LIMIT ?3))
        ORDER BY at, submission IS NULL, submission, id"""
    instants = [sys.float_info.max if each is None else each for each in cutoffs]
    return [Event(*row) for row in db.rows(sql, contest_id, instants, versions)]


def players_of(db: Database, entrant_ids: Collection[int]) -> list[int]:
    sql = "SELECT id FROM players WHERE entrant_id IN (SELECT value FROM json_each(?)) ORDER BY id"
    return [id for (id,) in db.rows(sql, list(entrant_ids))]


def players_new_since(db: Database, contest_id: int, cutoff: float) -> list[int]:
    """The players that were first entered at the cutoff or after it."""
    sql = """
        SELECT DISTINCT player FROM entrants CROSS JOIN roster_events AS event ON entrant_id = entrants.id
        WHERE contest_id = ?1 AND event.kind = 'activate' AND at >= ?2 AND NOT EXISTS (
            SELECT 1 FROM roster_events WHERE player = event.player AND at < ?2)
        ORDER BY player"""
    return [id for (id,) in db.rows(sql, contest_id, cutoff)]


def redate_after(db: Database, contest_id: int, limit: float) -> None:
    """Backdates each upload and event that is dated after `limit`.

    Each gets the time of the next one that is dated correctly, which keeps their order.
    """
    own = "entrant_id IN (SELECT id FROM entrants WHERE contest_id = ?1)"
    for table, at in (("submissions", "received_at"), ("roster_events", "at")):
        sql = f"""
            UPDATE {table} AS early SET {at} = coalesce(
                (SELECT min({at}) FROM {table} WHERE id > early.id AND {at} <= ?2 AND {own}), ?3) - 0.001
            WHERE {at} > ?2 AND {own}"""
        db.write(sql, contest_id, limit, db.now())
    sql = f"""
        UPDATE roster_events SET at = (SELECT received_at FROM submissions WHERE id = submission)
        WHERE submission IS NOT NULL AND {own}"""
    db.write(sql, contest_id)


def latest_event_at(db: Database, contest_id: int) -> float:
    sql = "SELECT max(at) FROM roster_events JOIN entrants ON entrants.id = entrant_id WHERE contest_id = ?"
    return float(db.value(sql, contest_id) or 0)


def first_event_at(db: Database, contest_id: int) -> float | None:
    sql = """
        SELECT min((SELECT min(at) FROM roster_events WHERE entrant_id = entrants.id))
        FROM entrants WHERE contest_id = ? AND kind = 'ranked'"""
    first: float | None = db.value(sql, contest_id)
    return first


def add_forbidden_acts(db: Database, player: int, acts: Collection[str]) -> None:
    sql = """
        INSERT OR IGNORE INTO forbidden_acts
        SELECT id, ? FROM players WHERE id = ? AND erased_program IS NULL"""
    for act in acts:
        db.write(sql, act, player)


def forbidden_acts(db: Database, contest_id: int) -> list[tuple[int, str]]:
    """Each forbidden act in a contest, as a pair of entrant and act."""
    sql = """
        SELECT DISTINCT entrant_id, act FROM forbidden_acts
        JOIN players ON players.id = player JOIN entrants ON entrants.id = entrant_id WHERE contest_id = ?"""
    return db.rows(sql, contest_id).fetchall()


def programs_sent(db: Database, contest_id: int) -> list[tuple[int, str]]:
    """Each program that a ranked entrant has sent, as a pair of entrant and program."""
    sql = """
        SELECT entrant_id, program FROM players JOIN entrants ON entrants.id = entrant_id
        WHERE contest_id = ? AND kind = 'ranked' AND erased_program IS NULL"""
    return db.rows(sql, contest_id).fetchall()


# Bot names


def record_name(db: Database, entrant_id: int, name: str, since: float) -> None:
    """Records a bot's name. A name with `since` 0 holds on every board, however old."""
    db.insert("bot_names", entrant_id=entrant_id, name=name, since=since)


def name_id(db: Database, entrant_id: int, name: str) -> int | None:
    sql = "SELECT max(id) FROM bot_names WHERE entrant_id = ? AND name = ?"
    found: int | None = db.value(sql, entrant_id, name)
    return found


def names_before(db: Database, contest_id: int, instant: float) -> dict[int, str]:
    """The names that a contest's bots had just before an instant, by entrant."""
    sql = """
        SELECT entrant_id, bot_names.name FROM bot_names JOIN entrants ON entrants.id = entrant_id
        WHERE contest_id = ? AND since < ? ORDER BY bot_names.id"""
    return dict(db.rows(sql, contest_id, instant))


def names_ever_of(db: Database, entrant_id: int) -> set[str]:
    return {name for (name,) in db.rows("SELECT name FROM bot_names WHERE entrant_id = ?", entrant_id)}


def overwrite_names(db: Database, entrant_id: int, old: str, new: str) -> None:
    db.write("UPDATE bot_names SET name = ? WHERE entrant_id = ? AND name = ?", new, entrant_id, old)


# Members


class Membership(Struct, frozen=True):
    contest_id: int
    entrant_id: int
    user_id: int
    name: str
    email: str
    joined_at: float
    left_at: float | None


def add_member(db: Database, contest_id: int, entrant_id: int, user_id: int) -> None:
    db.insert("members", contest_id=contest_id, entrant_id=entrant_id, user_id=user_id, joined_at=db.now())


def end_membership(db: Database, entrant_id: int, user_id: int) -> None:
    sql = "UPDATE members SET left_at = ? WHERE entrant_id = ? AND user_id = ? AND left_at IS NULL"
    db.write(sql, db.now(), entrant_id, user_id)


def mark_leaving_for_staff(db: Database, entrant_id: int, user_id: int) -> None:
    sql = "UPDATE members SET left_for_staff = 1 WHERE entrant_id = ? AND user_id = ? AND left_at IS NULL"
    db.write(sql, entrant_id, user_id)


def left_for_staff(db: Database, contest_id: int, user_id: int) -> Entrant | None:
    """Someone's last ranked entrant in a contest, if they left it to join the staff."""
    sql = """
        SELECT * FROM (
            SELECT entrants.*, left_for_staff FROM members JOIN entrants ON entrants.id = entrant_id
            WHERE members.contest_id = ? AND members.user_id = ? AND kind = 'ranked'
            ORDER BY members.id DESC LIMIT 1)
        WHERE left_for_staff"""
    return db.one(Entrant, sql, contest_id, user_id)


def members(db: Database, entrant_id: int) -> list[User]:
    sql = """
        SELECT users.* FROM members JOIN users ON users.id = user_id
        WHERE entrant_id = ? AND left_at IS NULL ORDER BY members.id"""
    return db.all(User, sql, entrant_id)


def membership_history(db: Database, entrant_id: int) -> list[Membership]:
    return db.all(Membership, f"{_SELECT_MEMBERSHIPS} WHERE entrant_id = ? ORDER BY members.id", entrant_id)


def memberships_of(db: Database, user_id: int) -> list[Membership]:
    return db.all(Membership, f"{_SELECT_MEMBERSHIPS} WHERE user_id = ? ORDER BY members.id", user_id)


def members_of_contest(db: Database, contest_id: int) -> list[Membership]:
    """A contest's memberships, present and past."""
    return db.all(Membership, f"{_SELECT_MEMBERSHIPS} WHERE contest_id = ? ORDER BY members.id", contest_id)


def ranked_with_an_organizer(db: Database, contest_id: int) -> list[int]:
    sql = """
        SELECT DISTINCT entrant_id FROM members
        JOIN users ON users.id = members.user_id JOIN entrants ON entrants.id = entrant_id
        WHERE members.contest_id = ? AND left_at IS NULL AND is_organizer AND kind = 'ranked'"""
    return [id for (id,) in db.rows(sql, contest_id)]


def sharing_a_member(db: Database, entrant_id: int) -> list[Entrant]:
    """The entrants of other contests that have one of this one's members. Erased people link none."""
    sql = """
        SELECT DISTINCT entrants.* FROM members AS own
        JOIN users ON users.id = own.user_id
        JOIN members AS other ON other.user_id = own.user_id
        JOIN entrants ON entrants.id = other.entrant_id
        WHERE own.entrant_id = ?1 AND other.entrant_id != ?1 AND kind = 'ranked'
        AND own.left_at IS NULL AND other.left_at IS NULL AND NOT is_erased"""
    return db.all(Entrant, sql, entrant_id)
