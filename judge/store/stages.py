"""The stages that contests have begun. Only `judge.contests.lifecycle` changes their state."""

from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from judge.formats import Roll
from judge.store import contests
from judge.store.database import Database

StageState: TypeAlias = Literal["open", "locked", "drawn", "decided", "revealed"]


class StageRules(Struct, frozen=True):
    """The format that a stage is played by. The game's settings are those of its epoch."""

    format: str
    options: dict[str, Any]
    version: int
    # What a plug-in declared at the draw, since the seeds depend on it. None for a game folder's stage, whose
    # epoch has the version, and for one that was drawn before this was recorded.
    has_hidden_information: bool | None = None


class Seen(Struct, frozen=True, array_like=True):
    """How much of a scene the hall has seen, even if the organizer has since gone back."""

    chapters: int
    is_whole: bool


class Stage(Struct, frozen=True):
    id: int
    number: int  # from 0
    state: StageState
    epoch: int
    rejudge_epoch: int | None
    started_at: float
    qualified: list[int] | None  # entrants, the best first; None in the first stage, which takes anyone
    deadline: float | None  # of the versions that play it, once it is locked
    extensions: dict[int, float]  # later deadlines, by entrant
    skipped_days: list[str]  # whose daily boards fell into the last day of a deadline that has since moved
    rules: StageRules | None  # once it is drawn
    shown_at: float | None  # when the show first gave away any of it
    revealed_at: float | None
    tells_finalists: bool  # the organizer has told them, so the notices follow who goes on
    told: list[int]  # the entrants who have been told that they go on from here
    corrected: list[int]  # the entrants who were told so, and later told that they do not go on

    @property
    def is_drawn(self) -> bool:
        return self.state not in ("open", "locked")

    @property
    def is_decided(self) -> bool:
        return self.state in ("decided", "revealed")

    @property
    def is_public(self) -> bool:
        """Whether the public has seen any of the stage's final results."""
        return self.state == "revealed" or self.shown_at is not None


def of_contest(db: Database, contest_id: int) -> list[Stage]:
    """The stages without their rolls and scenes, which are large, and which few pages need."""
    sql = f"SELECT {', '.join(Stage.__struct_fields__)} FROM stages WHERE contest_id = ? ORDER BY number"
    return db.all(Stage, sql, contest_id)


def roll(db: Database, stage: Stage) -> Roll | None:
    stored = db.value("SELECT roll FROM stages WHERE id = ?", stage.id)
    return msgspec.convert(stored, Roll | None, str_keys=True)


def shown(db: Database, stage: Stage) -> dict[str, Seen]:
    """What the hall has seen, by scene."""
    return msgspec.convert(db.value("SELECT shown FROM stages WHERE id = ?", stage.id), dict[str, Seen])


def add(db: Database, contest_id: int, number: int, epoch: int, qualified: list[int] | None) -> None:
    with db.transaction():
        db.insert(
            "stages",
            contest_id=contest_id,
            number=number,
            epoch=epoch,
            qualified=qualified,
            started_at=db.now(),
        )
        contests.touch(db, contest_id)


def change(db: Database, contest_id: int, stage: Stage, **values: object) -> None:
    with db.transaction():
        db.update("stages", stage.id, **values)
        contests.touch(db, contest_id)


def delete(db: Database, contest_id: int, stage: Stage) -> None:
    """Deletes the latest stage with its boards and results, and the record of who went on to it."""
    with db.transaction():
        db.write("DELETE FROM boards WHERE contest_id = ? AND stage = ?", contest_id, stage.number)
        db.write("DELETE FROM advancements WHERE contest_id = ? AND stage = ?", contest_id, stage.number - 1)
        sql = "DELETE FROM results WHERE stage = ? AND epoch IN (SELECT id FROM epochs WHERE contest_id = ?)"
        db.write(sql, stage.number, contest_id)
        db.write("DELETE FROM stages WHERE id = ?", stage.id)
        contests.touch(db, contest_id)


def takes_results(db: Database, contest_id: int, number: int, locked: bool) -> bool:
    """Whether a result may still be added. The digest of a revealed stage's deciding matches is public."""
    state = db.value("SELECT state FROM stages WHERE contest_id = ? AND number = ?", contest_id, number)
    return state is not None and not (locked and state == "revealed")
