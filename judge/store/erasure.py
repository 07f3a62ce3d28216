"""Deletes what the database holds of one person. `judge.erasing` decides what that is."""

import math
import zlib
from collections.abc import Callable, Collection

import msgspec

from judge.errors import StoreError
from judge.store import results, similarity, uploads
from judge.store.database import BUSY_S, Database, DatabaseError
from judge.store.users import User
from submissions import Source

_OWN_ROWS = (
    "assistants",
    "credentials",
    "drafts",
    "former_names",
    "person_games",
    "repeats",
    "second_factors",
    "set_marks",
    "terminal_logins",
)
"""The tables whose rows belong to the account in their `user_id`."""

_TYPED_TEXTS = (
    # A table, a column, the slug of the contest that a row belongs to, and the row's time.
    ("announcements", "text", "(SELECT slug FROM contests WHERE id = contest_id)", "at"),
    ("host_faults", "reason", "(SELECT slug FROM contests WHERE id = contest_id)", "at"),
    (
        "roster_events",
        "reason",
        """(SELECT slug FROM entrants JOIN contests ON contests.id = contest_id
            WHERE entrants.id = entrant_id)""",
        "at",
    ),
    (
        "set_marks",
        "reason",
        "(SELECT slug FROM contests WHERE id = contest_id)",
        "(SELECT created_at FROM contests WHERE id = contest_id)",
    ),
    ("audit", "actor", "slug", "at"),
    ("outbox", "body", "NULL", "due_at"),
    ("outbox", "error", "NULL", "due_at"),
)


def empty_account(db: Database, user: User) -> None:
    """Removes all personal data from an account.

    Its row stays, since memberships, uploads and the audit log refer to it.
    """
    for table in _OWN_ROWS:
        db.write(f"DELETE FROM {table} WHERE user_id = ?", user.id)
    db.update(
        "users",
        user.id,
        email=f"erased account {user.id}",
        name="Erased account",
        password_hash="",
        session_stamp="",
        is_organizer=False,
        is_confirmed=False,
        is_proven=False,
        is_vouched_for=False,
        is_erased=True,
    )


def delete_letters(db: Database, addresses: Collection[str]) -> None:
    db.write("DELETE FROM outbox WHERE recipient IN (SELECT value FROM json_each(?))", list(addresses))


def names_in_use(db: Database) -> set[str]:
    """Every name and address that a person or a bot has now."""
    sql = """
        SELECT name FROM users UNION SELECT email FROM users
        UNION SELECT name FROM places UNION SELECT email FROM places
        UNION SELECT name FROM entrants"""
    return {name for (name,) in db.rows(sql)}


def rewrite_typed_texts(
    db: Database, rewrite: Callable[[str, str | None], str], after: float = -math.inf
) -> None:
    """Passes all that organizers have typed through a function of the text and its contest's slug.

    With `after`, only later texts are passed. One that has no time counts as being as old as its contest.
    """
    for table, column, slug, at in _TYPED_TEXTS:
        sql = f"SELECT rowid, {column}, {slug} FROM {table} WHERE {at} > ?"
        for row, text, where in db.rows(sql, after).fetchall():
            if (new := rewrite(text, where)) != text:
                db.write(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", new, row)
    for id, slug, facts in db.rows("SELECT id, slug, facts FROM audit WHERE at > ?", after).fetchall():
        typed = {
            key: rewrite(facts[key], slug) for key in facts.keys() & {"text", "reason", "error", "person"}
        }
        if facts | typed != facts:
            db.update("audit", id, facts=facts | typed)
    for id, slug, config in db.rows(
        "SELECT id, slug, config FROM contests WHERE created_at > ?", after
    ).fetchall():
        if (about := rewrite(config["about"], slug)) != config["about"]:
            db.update("contests", id, config=config | {"about": about})


def erase_uploads(db: Database, entrant_id: int, erased: list[uploads.Submission]) -> set[str]:
    """Takes all content from some of an entrant's uploads. Returns the blobs that they referred to.

    Their results stay. So does the row of each entry, since the roster is a history of those.
    """
    blobs = {each.original for each in erased}
    nothing = uploads.keep_blob(db, b"")
    db.write("DELETE FROM comparisons WHERE entrant_id = ?", entrant_id)
    db.write("DELETE FROM person_games WHERE owner = ?", entrant_id)
    for each in erased:
        if each.is_practice:
            db.write("DELETE FROM submissions WHERE id = ?", each.id)
        else:
            status = "rejected" if each.is_waiting else each.status
            values = {"file_name": "erased", "original": nothing, "message": "", "note": "", "trial": None}
            db.update("submissions", each.id, status=status, has_warning=False, **values)
    erased_ids = {each.id for each in erased}
    kept = {each.player for each in uploads.of_entrant(db, entrant_id) if each.id not in erased_ids}
    sql = "SELECT id, program FROM players WHERE entrant_id = ? AND erased_program IS NULL"
    for player, program in db.rows(sql, entrant_id).fetchall():
        if player not in kept:
            blobs |= {program, *(each.digest for each in uploads.source(db, program).attachments.values())}
            _erase_player(db, player, program)
    similarity.forget(db, erased_ids)
    return blobs


def _erase_player(db: Database, player: int, program: str) -> None:
    """Replaces a player's program by one that only fails, so that nothing waits for a source that is gone."""
    text = f'raise SystemExit("Program {player} was erased with its owner.")\n'
    substitute = uploads.keep_source(db, Source("python", "main.py", {"main.py": text.encode()}))
    db.update("players", player, program=substitute, erased_program=program)
    db.write("DELETE FROM forbidden_acts WHERE player = ?", player)
    results.drop_reports_of(db, player)
    # Format 2 stored both sides' logs with a challenge, though it showed only the challenger's.
    for (id,) in db.rows("SELECT id FROM submissions WHERE opponent_player = ?", player).fetchall():
        if trial := uploads.trial(db, id):
            packed = zlib.compress(msgspec.msgpack.encode(uploads.without_rivals_reports(trial)))
            db.update("submissions", id, trial=packed)


def replace_original(db: Database, submission: uploads.Submission, file_name: str, original: str) -> None:
    message = submission.message.replace(submission.file_name, file_name)  # as in a note on its encoding
    db.update("submissions", submission.id, file_name=file_name, original=original, message=message)


def delete_unused_blobs(db: Database, digests: set[str]) -> set[str]:
    """Deletes the given blobs that nothing else refers to, and returns them.

    Two people may have sent the same file.
    """
    sql = """
        DELETE FROM programs WHERE digest = ?1
        AND NOT EXISTS (SELECT 1 FROM players WHERE program = ?1)
        AND NOT EXISTS (SELECT 1 FROM uploaded_games WHERE ?1 IN (bundle, referee))
        AND NOT EXISTS (SELECT 1 FROM person_games WHERE instr("match", ?1))"""
    for digest in digests:
        db.write(sql, digest)
    in_use = {digest for (digest,) in db.rows("SELECT original FROM submissions")}
    if digests:
        for (program,) in db.rows("SELECT digest FROM programs").fetchall():
            in_use |= {program, *(each.digest for each in uploads.source(db, program).attachments.values())}
    for digest in digests - in_use:
        db.write("DELETE FROM blobs WHERE digest = ?", digest)
    return digests - in_use


def not_stored(db: Database, digests: Collection[str]) -> list[str]:
    return [each for each in digests if not db.value("SELECT 1 FROM blobs WHERE digest = ?", each)]


def compact(db: Database) -> None:
    """Writes the file anew, since SQLite keeps deleted bytes in free space and in its log."""
    try:
        db.vacuum()
        db.value("PRAGMA busy_timeout = 5000")  # writers wait too, while this waits for a long reader
        is_blocked = db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    except DatabaseError as error:
        raise StoreError(f"The database could not be written anew: {error}.") from error
    finally:
        db.value(f"PRAGMA busy_timeout = {BUSY_S * 1000}")
    if is_blocked:
        raise StoreError("The database's log could not be emptied, since a backup is reading it.")
