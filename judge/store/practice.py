"""An entrant's practice, which has no part in any standings.

A draft is work in the studio that has not been run or submitted. A comparison is of two of an entrant's
versions. A game is one that a person plays against a bot.
"""

import zlib
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from judge.matches.person import GameSoFar, PersonView
from judge.matches.values import Match
from judge.store.database import Database
from judge.workbench.comparison import GameResult
from judge.workbench.evidence import Finding, Measure

# Drafts


class Work(Struct, frozen=True):
    """A whole project: an upload or a starter, and the text of each file that differs from it."""

    base: int | None  # the upload, or None for a starter
    language: str
    changes: dict[str, str]  # by path. The path of a bot's only file is ""

    @property
    def size(self) -> int:
        return sum(len(path.encode()) + len(text.encode()) for path, text in self.changes.items())


class Draft(Work, frozen=True):
    id: int
    entrant_id: int | None  # whose work it is. None before its author had an entrant
    revision: int
    saved_at: float

    @property
    def work(self) -> Work:
        return Work(self.base, self.language, self.changes)


def drafts_of(db: Database, contest_id: int, user_id: int) -> list[Draft]:
    """A person's drafts in a contest, the most recently saved first."""
    sql = "SELECT * FROM drafts WHERE contest_id = ? AND user_id = ? ORDER BY saved_at DESC, id DESC"
    return db.all(Draft, sql, contest_id, user_id)


def add_draft(db: Database, contest_id: int, user_id: int, entrant_id: int | None, work: Work) -> int:
    columns = _draft_columns(db, entrant_id, work)
    return db.insert("drafts", contest_id=contest_id, user_id=user_id, revision=1, **columns)


def replace_draft(db: Database, draft: Draft, entrant_id: int | None, work: Work) -> None:
    db.update("drafts", draft.id, revision=draft.revision + 1, **_draft_columns(db, entrant_id, work))


def _draft_columns(db: Database, entrant_id: int | None, work: Work) -> dict[str, object]:
    return {
        "entrant_id": entrant_id,
        "saved_at": db.now(),
        "base": work.base,
        "language": work.language,
        "changes": work.changes,
    }


def delete_draft(db: Database, user_id: int, id: int, revision: int) -> None:
    sql = "DELETE FROM drafts WHERE user_id = ? AND id = ? AND revision = ?"
    db.write(sql, user_id, id, revision)


# Comparisons


class ComparisonRecord(Struct, frozen=True):
    id: int
    entrant_id: int
    new: int  # `new` and `old` are submissions
    old: int
    against: list[str]  # house bots; none for head to head
    seats: int
    epoch: int
    asked_at: float
    is_running: bool
    spent_s: float
    finding: Finding | None
    error: str
    measure: Measure  # what decides the comparison


_SELECT_COMPARISONS = f"SELECT {', '.join(ComparisonRecord.__struct_fields__)} FROM comparisons"


def add_comparison(db: Database, **values: object) -> int:
    return db.insert("comparisons", **values)


def comparison_by_id(db: Database, id: int) -> ComparisonRecord | None:
    return db.one(ComparisonRecord, f"{_SELECT_COMPARISONS} WHERE id = ?", id)


def comparisons_of(db: Database, entrant_id: int) -> list[ComparisonRecord]:
    """An entrant's latest comparisons, the newest first."""
    return db.all(
        ComparisonRecord, f"{_SELECT_COMPARISONS} WHERE entrant_id = ? ORDER BY id DESC LIMIT 100", entrant_id
    )


def comparisons_counted_against(db: Database, contest_id: int, entrant_id: int, since: float) -> int:
    """How many comparisons an entrant has started, with those of its members' earlier entrants up to when
    they left.
    """
    sql = """SELECT count(*) FROM (
        SELECT id FROM comparisons WHERE entrant_id = ?2 AND asked_at > ?3
        UNION SELECT comparisons.id FROM members
        JOIN members AS earlier USING (user_id)
        JOIN comparisons ON comparisons.entrant_id = earlier.entrant_id AND asked_at <= earlier.left_at
        WHERE members.entrant_id = ?2 AND members.left_at IS NULL AND earlier.contest_id = ?1
            AND asked_at > ?3
    )"""
    return int(db.value(sql, contest_id, entrant_id, since))


def running_comparisons(db: Database) -> list[ComparisonRecord]:
    """The running comparisons, first the one that has had the least of the workers' time."""
    return db.all(ComparisonRecord, f"{_SELECT_COMPARISONS} WHERE is_running ORDER BY spent_s, id")


def comparison_games(db: Database, id: int) -> dict[int, GameResult]:
    stored = db.value("SELECT games FROM comparisons WHERE id = ?", id)
    return msgspec.convert(stored, dict[int, GameResult], str_keys=True)


def continue_comparison(
    db: Database, id: int, played: dict[int, GameResult], finding: Finding, spent_s: float
) -> None:
    db.update("comparisons", id, games=played, finding=finding, spent_s=spent_s)


def end_comparison(db: Database, id: int, error: str = "") -> None:
    db.update("comparisons", id, is_running=False, error=error, games={})


# People's games


PersonGameState: TypeAlias = Literal["thinking", "waiting", "over", "failed"]
"""While it is thinking, a worker is due. While it is waiting, the person is."""


class PersonGame(Struct, frozen=True):
    id: int
    contest_id: int | None  # none for one of a game's exhibitions
    key: str  # the secret in its address
    user_id: int | None  # none for a visitor who is not signed in
    opponent: str  # as `opponents` names them, or an exhibition's title
    owner: int | None  # the entrant whose bot it is, if it is no house bot
    seat: int
    state: PersonGameState
    step: int  # how many moves the person has made
    started_at: float
    moved_at: float
    match: Match
    given: list[Any]


_SELECT_GAMES = f"SELECT {', '.join(PersonGame.__struct_fields__)} FROM person_games"


def add_game(db: Database, **values: object) -> int:
    return db.insert("person_games", **values)


def game_by_key(db: Database, key: str) -> PersonGame | None:
    return db.one(PersonGame, f"{_SELECT_GAMES} WHERE key = ?", key)


def games_of(db: Database, user_id: int, since: float) -> list[PersonGame]:
    """A person's games that were started after `since`, the newest first."""
    return db.all(
        PersonGame, f"{_SELECT_GAMES} WHERE user_id = ? AND started_at > ? ORDER BY id DESC", user_id, since
    )


def thinking_games(db: Database) -> list[PersonGame]:
    """The games that need a worker, first the one that has waited longest."""
    return db.all(PersonGame, f"{_SELECT_GAMES} WHERE state = 'thinking' ORDER BY moved_at")


def game_content(db: Database, id: int) -> tuple[GameSoFar, PersonView]:
    if not (packed := db.value("SELECT content FROM person_games WHERE id = ?", id)):
        return GameSoFar(), PersonView()
    return msgspec.json.decode(zlib.decompress(packed), type=tuple[GameSoFar, PersonView])


def put_game_content(db: Database, id: int, so_far: GameSoFar, view: PersonView) -> None:
    packed = zlib.compress(msgspec.json.encode((so_far, view)))
    change_game(db, id, content=packed, given=[], state="waiting" if view.choices else "over")


def change_game(db: Database, id: int, **values: object) -> None:
    db.update("person_games", id, **values)


def drop_idle_games(db: Database, since: float) -> None:
    db.write("DELETE FROM person_games WHERE moved_at < ?", since)


# The versions of a ladder at home


class HomeVersion(Struct, frozen=True):
    player: int
    entrant: int
    name: str
    program: str
    added_at: float
    params: dict[str, str]
    note: str
    seeds: list[int]  # the cases that it is to play, in a game for one seat


def home_versions(db: Database, contest_id: int) -> list[HomeVersion]:
    sql = """
        SELECT players.id AS player, entrant_id AS entrant, name, program, added_at, params, note, seeds
        FROM home_versions JOIN players USING (id) JOIN entrants ON entrants.id = entrant_id
        WHERE contest_id = ? ORDER BY players.id"""
    return db.all(HomeVersion, sql, contest_id)


def add_home_version(db: Database, player: int, params: dict[str, str]) -> None:
    db.insert("home_versions", id=player, added_at=db.now(), params=params)


def change_home_version(db: Database, player: int, **values: object) -> None:
    db.update("home_versions", player, **values)
