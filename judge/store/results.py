"""Results: narrow rows for standings, with each match's replay and logs kept apart."""

import zlib
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.formats import Fixture, Score
from judge.matches.values import Result, SeatReport
from judge.store import facts
from judge.store.database import Database


class Pool(NamedTuple):
    """Results that count together. A stage has one while entries are open, and a fresh one once they lock."""

    epoch: int
    stage: int
    locked: bool


class MatchRecord(Struct, frozen=True):
    id: int
    key: int  # the match's public name, which tells nothing of how many others there are
    epoch: int
    stage: int
    locked: bool
    label: str
    players: tuple[int, ...]
    score: Score
    is_starved: bool
    is_published: bool  # the match is part of a daily board
    # The next four fields are about the player by whom the match was looked up.
    verdict: str = ""
    moves: int = 0
    cpu_s: float = 0.0  # without the start-up allowance
    slowest_s: float = 0.0

    @property
    def pool(self) -> Pool:
        return Pool(self.epoch, self.stage, self.locked)

    @property
    def fixture(self) -> Fixture:
        return Fixture(self.players, self.label)


class MatchEntry(Struct, array_like=True, gc=False):
    """As much of a match as it takes to put it in a list."""

    id: int
    key: int
    is_published: int
    label: str
    players: tuple[int, ...]


class Recording(NamedTuple):
    played_at: float
    worker: str
    replay: bytes
    reports: list[SeatReport]


_LOG_DROPPED = "[This log is older than the server keeps logs for.]"
_SHARED_LABELS = 20_000  # a league repeats a few labels, and a ladder none
_IN_POOL = "epoch = ? AND stage = ? AND locked = ?"
# As text, since most scores repeat and can then share one object.
_NARROW = "SELECT label, players || '', score || '' FROM results"
_decode_players = msgspec.json.Decoder(tuple[int, ...]).decode
_decode_entries = msgspec.json.Decoder(list[MatchEntry]).decode
_decode_score = lru_cache(maxsize=4096)(msgspec.json.Decoder(Score).decode)


def add(db: Database, key: int, pool: Pool, fixture: Fixture, result: Result) -> bool:
    """Stores a match's result.

    A key has only one result: returns False, and drops this one, if the key had one already.
    """
    id = db.insert(
        "results",
        "IGNORE",
        key=key,
        **pool._asdict(),
        label=fixture.label,
        players=fixture.players,
        score=Score(result.scores, result.ranks),
        wall_s=sum(seat.wall_s for seat in result.seats),
        is_starved=result.starved,
    )
    if id:
        for player, seat in zip(fixture.players, result.seats, strict=True):
            times = {"moves": seat.played_moves, "cpu_s": seat.charged_s, "slowest_s": seat.slowest_s}
            db.insert("seats", player=player, result_id=id, verdict=seat.verdict, **times)
        db.insert(
            "recordings",
            result_id=id,
            played_at=db.now(),
            worker=result.worker,
            checksum=bytes.fromhex(result.checksum),
            replay=result.replay,
            reports=_pack_reports(_without_erased(db, fixture.players, result.seats)),
        )
    return bool(id)


def scores(db: Database, pool: Pool, player: int | None = None) -> Iterator[tuple[Fixture, Score]]:
    """Streams a pool, or only one player's part of it."""
    if player is None:
        rows = db.rows(f"{_NARROW} WHERE {_IN_POOL}", *pool)
    else:
        sql = f"{_NARROW} JOIN seats ON result_id = id WHERE player = ? AND +{_IN_POOL}"
        rows = db.rows(sql, player, *pool)
    labels: dict[str, str] = {}
    for label, players, score in rows:
        shared = labels.setdefault(label, label) if len(labels) < _SHARED_LABELS else label
        yield Fixture(_decode_players(players), shared), _decode_score(score)


def by_key(db: Database, key: int) -> MatchRecord | None:
    return db.one(MatchRecord, "SELECT * FROM results WHERE key = ?", key)


def of_player(db: Database, player: int, ids: Collection[int] | None = None) -> list[MatchRecord]:
    """All of a player's matches, or only the matches with these ids."""
    sql = """
        SELECT results.*, verdict, moves, cpu_s, slowest_s
        FROM seats JOIN results ON id = result_id WHERE player = ?"""
    if ids is None:
        return db.all(MatchRecord, sql, player)
    return db.all(MatchRecord, f"{sql} AND result_id IN (SELECT value FROM json_each(?))", player, list(ids))


def index_of_player(db: Database, pool: Pool, player: int) -> list[MatchEntry]:
    # As one text, since making thousands of rows would take longer than finding them.
    sql = f"""
        SELECT group_concat(printf('[%d,%d,%d,%s,%s]', id, key, is_published, json_quote(label), players))
        FROM seats CROSS JOIN results ON id = result_id WHERE player = ? AND {_IN_POOL}"""
    return _decode_entries(f"[{db.value(sql, player, *pool) or ''}]")


def of_pool(db: Database, pool: Pool) -> list[MatchRecord]:
    return db.all(MatchRecord, f"SELECT * FROM results WHERE {_IN_POOL} ORDER BY key", *pool)


def with_reports(db: Database, pool: Pool) -> Iterator[tuple[MatchRecord, list[SeatReport]]]:
    """A pool's matches with their reports, in the order in which they were stored."""
    for match in db.all(MatchRecord, f"SELECT * FROM results WHERE {_IN_POOL} ORDER BY id", *pool):
        yield match, reports_of(db, match)


def reports_of(db: Database, match: MatchRecord) -> list[SeatReport]:
    return _unpack_reports(db.value("SELECT reports FROM recordings WHERE result_id = ?", match.id))


def latest(db: Database, pool: Pool, count: int, up_to: float) -> list[MatchRecord]:
    """The latest of the matches that are on a daily board, or whose ids are at most `up_to`."""
    sql = f"SELECT * FROM results WHERE {_IN_POOL} AND (is_published OR id <= ?) ORDER BY id DESC LIMIT ?"
    return db.all(MatchRecord, sql, *pool, up_to, count)


def last_id(db: Database, pool: Pool) -> int:
    return int(db.value(f"SELECT max(id) FROM results WHERE {_IN_POOL}", *pool) or 0)


def checksums(db: Database, pool: Pool) -> list[str]:
    sql = f"SELECT lower(hex(checksum)) FROM results JOIN recordings ON result_id = id WHERE {_IN_POOL}"
    return [checksum for (checksum,) in db.rows(sql, *pool)]


def recording(db: Database, match: MatchRecord) -> Recording:
    sql = "SELECT played_at, worker, replay, reports FROM recordings WHERE result_id = ?"
    ((played_at, worker, replay, reports),) = db.rows(sql, match.id)
    return Recording(played_at, worker, replay, _unpack_reports(reports))


def replay(db: Database, key: int) -> bytes:
    return bytes(db.value("SELECT replay FROM results JOIN recordings ON result_id = id WHERE key = ?", key))


def drop_some_logs(db: Database, before: float) -> None:
    """Drops the logs of the next few hundred matches that were played before `before`.

    Their replays, verdicts and times stay.
    """
    done = facts.get(db, "logs_dropped_up_to", int) or 0
    sql = "SELECT result_id, played_at FROM recordings WHERE result_id > ? ORDER BY result_id LIMIT 300"
    old = [id for id, _ in takewhile(lambda row: row[1] < before, db.rows(sql, done).fetchall())]
    if old:
        with db.transaction():
            for id in old:
                seats = _unpack_reports(db.value("SELECT reports FROM recordings WHERE result_id = ?", id))
                bare = [
                    replace(seat, log=seat.log and _LOG_DROPPED, log_marks=[], output="", notes={}, input=b"")
                    for seat in seats
                ]
                db.write("UPDATE recordings SET reports = ? WHERE result_id = ?", _pack_reports(bare), id)
            facts.put(db, "logs_dropped_up_to", old[-1])


def _without_erased(db: Database, players: tuple[int, ...], seats: list[SeatReport]) -> list[SeatReport]:
    """Removes erased players' text from a match's reports.

    An erased player's report keeps its verdicts and times, and nothing that the bot wrote.
    """
    sql = "SELECT id FROM players WHERE id IN (SELECT value FROM json_each(?)) AND erased_program NOT NULL"
    erased = {player for (player,) in db.rows(sql, players)}
    return [
        seat.without_text() if player in erased else seat for player, seat in zip(players, seats, strict=True)
    ]


def drop_reports_of(db: Database, erased_player: int) -> None:
    for match in of_player(db, erased_player):
        reports = _without_erased(db, match.players, recording(db, match).reports)
        db.write("UPDATE recordings SET reports = ? WHERE result_id = ?", _pack_reports(reports), match.id)


def _pack_reports(seats: list[SeatReport]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(seats), 3)


def _unpack_reports(packed: bytes) -> list[SeatReport]:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=list[SeatReport])


def publish(db: Database, pool: Pool, players: Collection[int]) -> None:
    """Marks the matches among these players as part of a daily board."""
    sql = f"""
        UPDATE results SET is_published = 1 WHERE {_IN_POOL} AND NOT is_published AND NOT EXISTS (
            SELECT 1 FROM seats WHERE result_id = results.id
            AND +player NOT IN (SELECT value FROM json_each(?)))"""
    db.write(sql, *pool, list(players))


def publish_until(db: Database, pool: Pool, instant: float, but_for: Collection[int]) -> None:
    """Like `publish`, for all matches that were played by an instant, but for those of some players."""
    sql = f"""
        UPDATE results SET is_published = 1 WHERE {_IN_POOL} AND NOT is_published
        AND (SELECT played_at FROM recordings WHERE result_id = results.id) <= ? AND NOT EXISTS (
            SELECT 1 FROM seats WHERE result_id = results.id
            AND +player IN (SELECT value FROM json_each(?)))"""
    db.write(sql, *pool, instant, list(but_for))


def unpublish(db: Database, pool: Pool) -> None:
    db.write(f"UPDATE results SET is_published = 0 WHERE {_IN_POOL} AND is_published", *pool)


def any_in(db: Database, epoch: int, stage: int) -> bool:
    return bool(db.value("SELECT 1 FROM results WHERE epoch = ? AND stage = ? LIMIT 1", epoch, stage))


def recent_mean_s(db: Database, epoch: int) -> float | None:
    sql = (
        "SELECT avg(wall_s) FROM (SELECT wall_s FROM results WHERE epoch = ? LIMIT 2000) HAVING count() >= 10"
    )
    mean_s: float | None = db.value(sql, epoch)
    return mean_s


def recent_cpu_s(db: Database, pool: Pool, player: int) -> float | None:
    """A player's mean CPU time in its latest matches of an epoch."""
    sql = """
        SELECT avg(cpu_s) FROM (SELECT cpu_s FROM seats JOIN results ON id = result_id
        WHERE player = ? AND +epoch = ? ORDER BY result_id DESC LIMIT 8)"""
    mean_s: float | None = db.value(sql, player, pool.epoch)
    return mean_s


def starved(db: Database, pool: Pool) -> list[MatchRecord]:
    sql = f"SELECT * FROM results INDEXED BY results_starved WHERE is_starved AND {_IN_POOL} LIMIT 200"
    return db.all(MatchRecord, sql, *pool)
