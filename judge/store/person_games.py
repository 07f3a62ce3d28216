"""Games that a person plays against a bot. They have no part in any standings."""

import zlib
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from judge.matches.person import GameSoFar, PersonView
from judge.matches.values import Match
from judge.store.database import Database

PersonGameState: TypeAlias = Literal["thinking", "waiting", "over", "failed"]
"""While it is thinking, a worker is due. While it is waiting, the person is."""


class PersonGame(Struct, frozen=True):
    id: int
    contest_id: int
    key: str  # the secret in its address
    user_id: int | None  # none for a visitor who is not signed in
    opponent: str  # as `opponents` names them
    owner: int | None  # the entrant whose bot it is, if it is no house bot
    seat: int
    state: PersonGameState
    step: int  # how many moves the person has made
    started_at: float
    moved_at: float
    match: Match
    given: list[Any]


_SELECT = f"SELECT {', '.join(PersonGame.__struct_fields__)} FROM person_games"


def add(db: Database, **values: object) -> int:
    return db.insert("person_games", **values)


def by_key(db: Database, key: str) -> PersonGame | None:
    return db.one(PersonGame, f"{_SELECT} WHERE key = ?", key)


def of_user(db: Database, user_id: int, since: float) -> list[PersonGame]:
    """The newest first."""
    return db.all(
        PersonGame, f"{_SELECT} WHERE user_id = ? AND started_at > ? ORDER BY id DESC", user_id, since
    )


def thinking(db: Database) -> list[PersonGame]:
    """Those that need a worker, first the one that has waited longest."""
    return db.all(PersonGame, f"{_SELECT} WHERE state = 'thinking' ORDER BY moved_at")


def content(db: Database, id: int) -> tuple[GameSoFar, PersonView]:
    if not (packed := db.value("SELECT content FROM person_games WHERE id = ?", id)):
        return GameSoFar(), PersonView()
    return msgspec.json.decode(zlib.decompress(packed), type=tuple[GameSoFar, PersonView])


def put_content(db: Database, id: int, so_far: GameSoFar, view: PersonView) -> None:
    packed = zlib.compress(msgspec.json.encode((so_far, view)))
    change(db, id, content=packed, given=[], state="waiting" if view.choices else "over")


def change(db: Database, id: int, **values: object) -> None:
    db.update("person_games", id, **values)


def drop_idle(db: Database, since: float) -> None:
    db.write("DELETE FROM person_games WHERE moved_at < ?", since)
