"""Standings as they were worked out at one time. Their content never changes: a newer board has a new id."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct, field

from judge.formats import BaselineRow, Certainty, Column, Roll, Row
from judge.store.database import Database
from judge.store.results import Pool

BoardKind: TypeAlias = Literal["daily", "live", "frozen", "early", "final", "preview"]
"""A frozen board is a live one's copy. An early one has the deciding matches of those with no extension."""


class Board(Struct, frozen=True):
    id: int
    stage: int
    kind: BoardKind
    day: str  # of a daily board, as 2027-04-13
    cutoff: float | None  # the board has the bots that were submitted before this
    made_at: float
    epoch: int
    basis: str  # a digest of what it was worked out from, which tells when it is out of date
    is_complete: bool

    @property
    def stands_at(self) -> float:
        """The instant that the board shows. A daily one may have been made late."""
        return self.cutoff if self.kind == "daily" and self.cutoff else self.made_at

    @property
    def pool(self) -> Pool:
        return Pool(self.epoch, self.stage, self.kind in ("early", "final"))


class Line(Struct, frozen=True):
    entrant: int
    player: int
    rank: int
    figures: dict[str, int | float]
    pending: int
    note: str
    certainty: Certainty | None = None  # on a finished board, of a format that can tell

    @property
    def row(self) -> Row:
        return Row(self.player, self.rank, self.figures, self.pending, self.note)


class Content(Struct, frozen=True):
    columns: list[Column]
    lines: list[Line]
    roll: Roll
    versus: list[list[tuple[int, int, int]]]  # among the first lines: wins, draws and losses
    details: Any  # the format's own, such as a bracket
    # How many legs, games or cases are behind the lines' certainty. Released boards store it as `effort`.
    sample_size: int = field(default=0, name="effort")
    baselines: list[BaselineRow] = []


def of_contest(db: Database, contest_id: int) -> list[Board]:
    """A contest's boards, from the earliest to the latest."""
    sql = f"""
        SELECT {", ".join(Board.__struct_fields__)} FROM boards WHERE contest_id = ?
        ORDER BY stage, kind = 'final', kind = 'early', kind = 'live', kind = 'frozen', day"""
    return db.all(Board, sql, contest_id)


def content(db: Database, board: Board) -> Content:
    """A board's content, or its successor's if it was replaced a moment ago."""
    sql = """
        SELECT content FROM boards JOIN epochs USING (contest_id)
        WHERE epochs.id = ? AND stage = ? AND kind = ? AND day = ?"""
    return msgspec.json.decode(db.value(sql, board.epoch, board.stage, board.kind, board.day), type=Content)


def put(db: Database, contest_id: int, content: Content, **values: object) -> Board:
    packed = msgspec.json.encode(content)
    id = db.insert("boards", "REPLACE", contest_id=contest_id, content=packed, made_at=db.now(), **values)
    (board,) = db.all(Board, f"SELECT {', '.join(Board.__struct_fields__)} FROM boards WHERE id = ?", id)
    return board


def add_copy(db: Database, contest_id: int, original: Board, copy: Board) -> None:
    values = {key: value for key, value in msgspec.structs.asdict(copy).items() if key != "id"}
    packed = db.value("SELECT content FROM boards WHERE id = ?", original.id)
    db.insert("boards", contest_id=contest_id, content=packed, **values)


def final(db: Database, contest_id: int, stage: int) -> Board | None:
    return next(
        (each for each in of_contest(db, contest_id) if (each.stage, each.kind) == (stage, "final")), None
    )


def delete(db: Database, contest_id: int, stage: int, kind: BoardKind, day: str = "") -> None:
    sql = "DELETE FROM boards WHERE contest_id = ? AND stage = ? AND kind = ? AND day = ?"
    db.write(sql, contest_id, stage, kind, day)


def mark_incomplete(db: Database, contest_id: int, stage: int) -> None:
    """Marks a final board as one that is being worked out again."""
    sql = "UPDATE boards SET is_complete = 0 WHERE contest_id = ? AND stage = ? AND kind = 'final'"
    db.write(sql, contest_id, stage)


def keep_advancement(db: Database, contest_id: int, board: Board) -> None:
    """Keeps the standings by which the next stage was filled. A later ruling may replace the board itself."""
    packed = msgspec.json.encode(content(db, board))
    db.insert("advancements", contest_id=contest_id, stage=board.stage, content=packed)


def advancement(db: Database, contest_id: int, stage: int) -> Content | None:
    packed = db.value(
        "SELECT content FROM advancements WHERE contest_id = ? AND stage = ?", contest_id, stage
    )
    return msgspec.json.decode(packed, type=Content) if packed else None


# Ratings over time


class RatingPoint(Struct, frozen=True):
    """A version's rating on the last public board of a day."""

    player: int
    at: float
    rating: float
    margin: float


def keep_ratings(db: Database, contest_id: int, board: Board, day: str, lines: Iterable[Line]) -> None:
    sql = """
        INSERT INTO rating_points
        SELECT ?, ?, ?, json_extract(value, '$[0]'), ?,
        json_extract(value, '$[1]'), json_extract(value, '$[2]')
        FROM json_each(?) WHERE true ON CONFLICT (contest_id, stage, day, player)
        DO UPDATE SET at = excluded.at, rating = excluded.rating, margin = excluded.margin"""
    points = [(line.player, line.figures["rating"], line.figures["margin"]) for line in lines]
    db.write(sql, contest_id, board.stage, day, board.stands_at, points)


def ratings_of(db: Database, entrant_id: int, stage: int) -> list[RatingPoint]:
    sql = """
        SELECT player, at, rating, margin FROM players CROSS JOIN rating_points ON player = players.id
        WHERE entrant_id = ? AND stage = ? ORDER BY at, player"""
    return db.all(RatingPoint, sql, entrant_id, stage)


def drop_ratings_after(db: Database, contest_id: int, instant: float) -> None:
    db.write("DELETE FROM rating_points WHERE contest_id = ? AND at > ?", contest_id, instant)
