"""All that is uploaded: submissions, their bytes and programs, and the versions of uploaded games.

Bytes are stored once, as blobs by digest. A program is a submission's source as it was read, and records the
libraries that were available when it last became a version. A game folder is stored like a program.
"""

import hashlib
import shutil
import tempfile
import threading
import zlib
from collections.abc import Iterable
from functools import partial
from typing import IO, Annotated, Literal, TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from games import about
from judge.matches.folders.game import FolderGame, game_of
from judge.matches.trials import Trial
from judge.store import users
from judge.store.database import Database
from submissions import Attachment, Source

UploadStatus: TypeAlias = Literal["queued", "checking", "accepted", "rejected"]

_SELECT_SUBMISSIONS = """
    SELECT submissions.id, contest_id, submissions.entrant_id, player, program, language, received_at,
        file_name, original, is_practice, opponent, status, has_warning, message, sent_by,
        opponent_player, seed_of, is_free, note
    FROM submissions JOIN entrants ON entrants.id = submissions.entrant_id
    JOIN players ON players.id = player JOIN programs ON digest = program"""
_WAITING = "status IN ('queued', 'checking')"


class Submission(Struct, frozen=True):
    id: int
    contest_id: int
    entrant_id: int
    player: int
    program: str
    language: str
    received_at: float
    file_name: str
    original: str  # the digest of the bytes as they were sent
    is_practice: bool  # the upload gets its trial game, and is never entered
    opponent: str  # in that game, as `opponents` names them
    status: UploadStatus
    has_warning: bool
    message: str
    sent_by: int | None
    opponent_player: int | None  # unless it is a house bot
    seed_of: int | None  # the earlier practice game whose seed it has
    is_free: bool  # of the daily limit
    note: str  # what its sender says is new in it

    @property
    def is_waiting(self) -> bool:
        return self.status in ("queued", "checking")


# Blobs and programs


def keep_blob(db: Database, data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    db.insert("blobs", "IGNORE", digest=digest, data=data)
    return digest


def blob(db: Database, digest: str) -> bytes:
    return bytes(db.value("SELECT data FROM blobs WHERE digest = ?", digest))


def keep_attachment(db: Database, attachment: Attachment) -> str:
    """Stores a blob that is too large to hold in memory."""
    with db.transaction():
        if not db.value("SELECT 1 FROM blobs WHERE digest = ?", attachment.digest):
            row = db.write("INSERT INTO blobs VALUES (?, zeroblob(?))", attachment.digest, attachment.size)
            with (
                attachment.open() as file,
                db.connection.blobopen("blobs", "data", row.lastrowid or 0) as kept,
            ):
                shutil.copyfileobj(file, kept)
    return attachment.digest


def open_blob(db: Database, digest: str) -> IO[bytes]:
    """A copy of a blob, which any thread may read at any pace without holding up the database."""
    copy = tempfile.SpooledTemporaryFile(1 << 20, dir=str(db.folder))  # noqa: SIM115
    row = db.value("SELECT rowid FROM blobs WHERE digest = ?", digest)
    with db.connection.blobopen("blobs", "data", row, readonly=True) as kept:
        shutil.copyfileobj(kept, copy)
    copy.seek(0)
    return copy


def keep_source(db: Database, source: Source) -> str:
    for each in source.attachments.values():
        keep_attachment(db, each)
    digest = keep_blob(db, source.pack())
    db.insert("programs", "IGNORE", digest=digest, language=source.language)
    return digest


def source(db: Database, program: str) -> Source:
    return Source.unpack(blob(db, program), partial(open_blob, db))


def keep_off_fast_path(db: Database, program: str) -> None:
    db.write("UPDATE programs SET reference_only = 1 WHERE digest = ?", program)


# Submissions


def add(db: Database, **values: object) -> Submission:
    id = db.insert("submissions", **values)
    (added,) = db.all(Submission, f"{_SELECT_SUBMISSIONS} WHERE submissions.id = ?", id)
    return added


def amend(db: Database, submission: Submission, **values: object) -> Submission:
    db.update("submissions", submission.id, **values)
    return by_id(db, submission.id) or submission


def by_id(db: Database, id: int) -> Submission | None:
    return db.one(Submission, f"{_SELECT_SUBMISSIONS} WHERE submissions.id = ?", id)


def of_entrant(db: Database, entrant_id: int) -> list[Submission]:
    sql = f"{_SELECT_SUBMISSIONS} WHERE submissions.entrant_id = ? ORDER BY received_at, submissions.id"
    return db.all(Submission, sql, entrant_id)


def version_numbers(db: Database, contest_id: int, entrant_id: int | None = None) -> dict[int, int]:
    """Each entry's number among its bot's, from 1, by submission. Practice has none."""
    sql = f"""
        SELECT submissions.id,
            row_number() OVER (PARTITION BY entrant_id ORDER BY received_at, submissions.id)
        FROM submissions JOIN entrants ON entrants.id = entrant_id
        WHERE {"entrant_id" if entrant_id else "contest_id"} = ? AND NOT is_practice"""
    return dict(db.rows(sql, entrant_id or contest_id))


def counted_against(db: Database, contest_id: int, entrant_id: int) -> list[Submission]:
    """An entrant's uploads, and those of its members' earlier entrants up to when they left."""
    sql = f"""{_SELECT_SUBMISSIONS} WHERE submissions.entrant_id = ?2 UNION {_SELECT_SUBMISSIONS}
        JOIN (
            SELECT earlier.entrant_id AS former, earlier.left_at
            FROM members JOIN members AS earlier USING (user_id)
            WHERE members.entrant_id = ?2 AND members.left_at IS NULL AND earlier.contest_id = ?1
        ) ON submissions.entrant_id = former AND received_at <= left_at"""
    return db.all(Submission, sql, contest_id, entrant_id)


def sent_by(db: Database, contest_id: int, user_id: int) -> list[Submission]:
    sql = f"""{_SELECT_SUBMISSIONS} WHERE contest_id = ?1 AND sent_by = ?2
        AND submissions.entrant_id IN (SELECT entrant_id FROM members WHERE user_id = ?2)
        ORDER BY submissions.id DESC"""
    return db.all(Submission, sql, contest_id, user_id)


def waiting(db: Database) -> list[Submission]:
    """The unchecked uploads, in the order of checking: entries before practice, and entrants in turn."""
    sql = f"""{_SELECT_SUBMISSIONS} WHERE {_WAITING} ORDER BY is_practice,
        row_number() OVER (PARTITION BY submissions.entrant_id, is_practice ORDER BY submissions.id),
        last_turn, submissions.id"""
    return db.all(Submission, sql)


def messages_of_latest_rejections(db: Database, contest_id: int) -> list[str]:
    """The message of each entrant's latest upload, if that was rejected."""
    sql = """
        SELECT message FROM entrants JOIN submissions ON submissions.id = (
            SELECT max(id) FROM submissions WHERE entrant_id = entrants.id
        ) WHERE contest_id = ? AND status = 'rejected'"""
    return [message for (message,) in db.rows(sql, contest_id)]


def begin_check(db: Database, submission: Submission) -> None:
    """Marks an upload as being checked, which sends its entrant to the back of the line."""
    with db.transaction():
        set_status(db, submission.id, "checking")
        sql = """
            UPDATE entrants SET last_turn = 1 + (SELECT max(last_turn) FROM entrants WHERE contest_id = ?)
            WHERE id = ?"""
        db.write(sql, submission.contest_id, submission.entrant_id)


def earliest_unchecked(db: Database, contest_id: int) -> float | None:
    sql = f"""
        SELECT min(received_at) FROM submissions JOIN entrants ON entrants.id = entrant_id
        WHERE {_WAITING} AND contest_id = ? AND kind = 'ranked' AND NOT is_practice"""
    earliest: float | None = db.value(sql, contest_id)
    return earliest


def set_status(db: Database, id: int, status: UploadStatus) -> None:
    db.write(f"UPDATE submissions SET status = ? WHERE id = ? AND {_WAITING}", status, id)


def without_rivals_reports(trial: Trial) -> Trial:
    """A trial without the text that the opponent wrote. Nobody is shown that text, so it is not stored."""
    if not trial.result:
        return trial
    own, *rivals = trial.result.seats
    return replace(
        trial, result=replace(trial.result, seats=[own, *(each.without_text() for each in rivals)])
    )


def conclude(db: Database, id: int, trial: Trial, message: str) -> bool:
    """Stores an upload's verdict. False if it has one already."""
    status = "accepted" if trial.accepted else "rejected"
    packed = zlib.compress(msgspec.msgpack.encode(without_rivals_reports(trial)))
    sql = f"""
        UPDATE submissions SET status = ?, has_warning = ?, message = ?, trial = ?
        WHERE id = ? AND {_WAITING}"""
    return db.write(sql, status, trial.warning, message, packed, id).rowcount == 1


def trial(db: Database, id: int) -> Trial | None:
    packed = db.value("SELECT trial FROM submissions WHERE id = ?", id)
    return msgspec.msgpack.decode(zlib.decompress(packed), type=Trial) if packed else None


# The libraries of programs


class ProgramLibraries(Struct, frozen=True):
    digest: str
    language: str
    libraries: list[str] | None  # None if it never was a version


def put_libraries(db: Database, program: str, titles: list[str]) -> None:
    db.write(
        "UPDATE programs SET libraries = ? WHERE digest = ?", msgspec.json.encode(titles).decode(), program
    )


def libraries_of(db: Database, programs: Iterable[str]) -> list[ProgramLibraries]:
    sql = "SELECT digest, language, libraries FROM programs WHERE digest IN (SELECT value FROM json_each(?))"
    return db.all(ProgramLibraries, sql, msgspec.json.encode(list(programs)).decode())


# Uploaded games

_SELECT_VERSIONS = """
    SELECT uploaded_games.id, uploaded_games.name, number, title, bundle, referee, uploaded_at, size, turn,
        changes, coalesce(users.email, uploader) AS uploader
    FROM uploaded_games LEFT JOIN users ON users.id = uploader_id WHERE bundle != ''"""


class FileChanges(Struct, frozen=True):
    """How a version differs from the one that was in use when it was uploaded."""

    since: Annotated[int, about("The number of the version that it is compared with.")]
    files: Annotated[
        dict[str, Literal["added", "changed", "removed"]], about("The first few files that differ, by name.")
    ]
    count: Annotated[int, about("How many files differ.")]
    alters_results: Annotated[bool, about("Whether any of them can alter a result.")]


class GameVersion(Struct, frozen=True):
    id: int
    name: str
    number: int  # from 1. That of a removed version is not given again
    title: str
    bundle: str  # the digest of all its files
    referee: str  # of those that can change a result
    uploaded_at: float
    uploader: str  # an address, or words such as "the command line". Empty if it is not known
    size: int  # in bytes, unpacked
    turn: int  # its place in the order in which versions were last put in use, or 0 if it never was
    changes: FileChanges | None


def add_game_version(db: Database, game: FolderGame, actor: str, changes: FileChanges | None) -> GameVersion:
    """Stores a version, which is not in use yet."""
    with db.transaction():
        account = users.by_email(db, actor)
        number = 1 + (db.value("SELECT max(number) FROM uploaded_games WHERE name = ?", game.name) or 0)
        db.insert(
            "uploaded_games",
            name=game.name,
            number=number,
            title=game.title,
            bundle=keep_source(db, game.bundle),
            referee=keep_source(db, game.rules),
            uploaded_at=db.now(),
            uploader="" if account else actor,
            uploader_id=account.id if account else None,
            size=_held_bytes(game) + sum(each.size for each in game.bundle.attachments.values()),
            changes=changes,
        )
        return game_versions(db, game.name)[0]


def put_in_use(db: Database, version: GameVersion) -> None:
    with db.transaction():
        last_turn = db.value("SELECT max(turn) FROM uploaded_games WHERE name = ?", version.name)
        db.update("uploaded_games", version.id, turn=last_turn + 1)


def remove_game_version(db: Database, version: GameVersion) -> None:
    """Removes a version, but not its blobs. Its row keeps its number for as long as the game has others."""
    with db.transaction():
        db.update("uploaded_games", version.id, bundle="", referee="", uploader_id=None, changes=None)
        if not game_versions(db, version.name):
            db.write("DELETE FROM uploaded_games WHERE name = ?", version.name)


def game_versions(db: Database, name: str) -> list[GameVersion]:
    """The versions of an uploaded game, the newest first. They include those that never were in use."""
    return db.all(GameVersion, f"{_SELECT_VERSIONS} AND uploaded_games.name = ? ORDER BY number DESC", name)


def every_game_version(db: Database) -> list[GameVersion]:
    return db.all(GameVersion, f"{_SELECT_VERSIONS} ORDER BY uploaded_games.name, number DESC")


def game_names(db: Database) -> list[str]:
    """The uploaded games that have a version in use."""
    sql = "SELECT DISTINCT name FROM uploaded_games WHERE turn AND bundle != '' ORDER BY name"
    return [name for (name,) in db.rows(sql)]


def version_in_use(db: Database, name: str, referee: str = "") -> GameVersion | None:
    """The version that a new contest takes. With `referee`, the one that stands for that referee."""
    sql = f"""{_SELECT_VERSIONS} AND uploaded_games.name = ?1 AND turn AND ?2 IN ('', referee)
        ORDER BY turn DESC LIMIT 1"""
    return db.one(GameVersion, sql, name, referee)


def find_game(db: Database, name: str, referee: str = "") -> FolderGame | None:
    """The game that `version_in_use` makes."""
    version = version_in_use(db, name, referee)
    return load_version(db, version) if version else None


_LOADED_BYTES = 512 << 20
_LOADED_COUNT = 100
_loaded: dict[tuple[Database, str], FolderGame] = {}  # by bundle, the least recently used first
_loaded_lock = threading.Lock()


def load_version(db: Database, version: GameVersion) -> FolderGame:
    """A version as a game. It is kept in memory, so that a page need not read and hash it again."""
    key = (db, version.bundle)
    game = _loaded.get(key)
    if not game or not game.folder.exists():  # the cache folder may be emptied at any time
        game = game_of(source(db, version.bundle), db.folder / "cache")
    with _loaded_lock:
        is_new = _loaded.pop(key, None) is None
        _loaded[key] = game
        while is_new and len(_loaded) > 1 and _is_too_much_loaded():
            del _loaded[next(iter(_loaded))]
    return game


def unload_version(db: Database, version: GameVersion) -> None:
    with _loaded_lock:
        _loaded.pop((db, version.bundle), None)


def _is_too_much_loaded() -> bool:
    return len(_loaded) > _LOADED_COUNT or sum(map(_held_bytes, _loaded.values())) > _LOADED_BYTES


def _held_bytes(game: FolderGame) -> int:
    return sum(map(len, game.bundle.files.values()))
