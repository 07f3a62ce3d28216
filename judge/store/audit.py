"""The audit log. An entry is a kind, ids and values, and is put into words when it is shown.

No entry holds a copy of a person's or a bot's name, so erasing a person changes the log by itself.
"""

from enum import Enum, unique
from string import Formatter
from typing import Any, NamedTuple

from msgspec import Struct

from judge.store import entrants, users
from judge.store.database import Database
from judge.store.entrants import Entrant
from judge.store.places import Place
from judge.store.users import User
from judge.text.names import name_key
from judge.text.words import plural

_ACTOR = "actor"  # the role of the mention that says who did it


@unique
class Act(Enum):
    """The kinds of entry, with their sentences. The names are stored, so they never change.

    `{count:link}` is a count of links. A part in square brackets is left out if its value is empty.
    """

    SENTENCE = "{text}"  # from a data folder of format 1 or 2

    CREATED_CONTEST = "Created the contest."
    CARRIED_OVER = "Took over {count:entrant} from the contest {source}."
    DELETED_CONTEST = "Deleted the contest."
    CHANGED_CONTEST = "Changed {changes}."
    STARTED_STAGE = "Started the stage {stage}, with {count:entrant}."
    REVEALED_STAGE = "Revealed the stage {stage}."
    TOLD_FINALISTS = "Told {count:finalist}."
    BEGAN_SHOW = "Began the show."
    FROZE = "Froze the leaderboard."
    UNFROZE = "Lifted the freeze."
    REOPENED = "Reopened entries: the clock is before the deadline again."
    TOOK_BACK_FUTURE = "Took back what was dated in the future: {what}."
    CLEARED_FAULTS = "Cleared the host faults."

    UPLOADED_GAME_VERSION = "Uploaded version {version} of the game {game}."
    USED_GAME_VERSION = "Put version {version} of the game {game} in use."
    REMOVED_GAME_VERSION = "Removed version {version} of the game {game}."
    REMOVED_GAME = "Removed the game {game}."
    CHANGED_GAME_VERSION = "Changed to version {version} of the game."
    STARTED_REJUDGE = "Started a rejudge[, with {changes}]."
    APPLIED_REJUDGE = "Applied the rejudge[, with {changes}]."
    DISCARDED_REJUDGE = "Discarded the rejudge."

    WITHDREW = "Withdrew {bot}.[ {reason}]"
    DISQUALIFIED = "Disqualified {bot}.[ {reason}]"
    REINSTATED = "Reinstated {bot}.[ {reason}]"
    READMITTED = "Readmitted {bot}.[ {reason}]"
    RENAMED_BOT = "Renamed {bot} to {renamed}."
    REJECTED_UPLOAD = "Rejected submission {submission}, of {bot}."
    EXTENDED = "Extended the deadline of {bot} to {until}."
    ENDED_EXTENSION = "Ended the extension of {bot}."
    ADDED_BASELINE = "Made submission {submission} the baseline {bot}."
    REMOVED_BASELINE = "Removed the baseline {bot}."

    IMPORTED_CLASS_LIST = "The class list is imported: {added} added, {updated} updated, {removed} removed."
    CHANGED_LIST_HABITS = "Changed how the class list's files are read."
    SET_MARK = "Set the mark of {person} to {mark}. {reason}"
    UNSET_MARK = "Took back the mark that was set for {person}."
    PUT_IN_TEAM = "Put {person} in {bot}."
    TOOK_OUT_OF_TEAM = "Took {person} out of {bot}."
    EXPORTED_LINKS = "Exported {count:one-time link}."
    MAILED_LINKS = "Mailed {count:one-time link}."
    ADDED_ASSISTANT = "Made {person} an assistant."
    REMOVED_ASSISTANT = "Removed {person} as an assistant."

    ADDED_ACCOUNT = "Added an account for {person}."
    ADDED_ORGANIZER = "Added the organizer {person}."
    PROMOTED = "{person} is now an organizer."
    DEMOTED = "{person} is no longer an organizer."
    RESET_PASSWORD = "Reset the password of {person}."
    ENDED_SESSIONS = "Ended the sessions and tokens of {person}."
    CONFIRMED_ADDRESS = "Confirmed the address of {person}."
    ADDED_SECOND_FACTOR = "Added a second factor for {person}."
    REMOVED_SECOND_FACTOR = "Removed the second factor of {person}."
    ERASED_ACCOUNT = "Erased account {account}."
    ERASED_LISTED_PERSON = "Erased a person who was on a class list, and had no account."
    ERASED_PLACE = "Erased a person on the class list, with their row in the grades."
    GAVE_UP_LETTER = "Gave up a letter to {person}: {error}"

    EXPORTED_CONTACTS = "Exported {count:contact}."
    EXPORTED_ARCHIVE = "Exported the archive."
    EXPORTED_ARCHIVE_WITH_SOURCES = "Exported the archive, with sources."
    DOWNLOADED_SOURCES = "Downloaded the sources."

    ANNOUNCED = "Announced: {text}"
    DELETED_ANNOUNCEMENT = "Deleted an announcement."
    UPLOADED_PICTURE = "Uploaded the picture {name}."
    DELETED_PICTURE = "Deleted the picture {name}."
    ADDED_CHAT = "Added a chat: {title}."
    REMOVED_CHAT = "Removed a chat: {title}."
    MADE_WALL_LINK = "Made a link for a projector."
    REVOKED_WALL_LINK = "Revoked the link for a projector."
    NAMED_SITE = "Named the site {name}."

    STOPPED_MONOPOLY_RUN = "Stopped the Monopoly run {run}."
    STARTED_SOLVE = "Started a solve of {size}."
    STOPPED_SOLVE = "Stopped the solve of {size}."


class AuditEntry(NamedTuple):
    """An entry in words."""

    at: float
    actor: str
    slug: str
    text: str


class _StoredEntry(Struct, frozen=True):
    id: int
    at: float
    actor: str  # empty if it is an account
    slug: str
    kind: str
    facts: dict[str, Any]


def record(
    db: Database, actor: str, slug: str, act: Act, **values: str | int | User | Place | Entrant
) -> None:
    """Adds an entry. `actor` is an account's address, or words such as "the schedule".

    Give a person as their `User` or `Place`, and a bot as its `Entrant`, never by name.
    """
    with db.transaction():
        if account := users.by_email(db, actor):
            values[_ACTOR] = account
        plain = {role: value for role, value in values.items() if isinstance(value, str | int)}
        entry_id = db.insert(
            "audit", at=db.now(), actor="" if account else actor, slug=slug, kind=act.name, facts=plain
        )
        for role, value in values.items():
            if isinstance(value, User):
                db.insert("mentions", entry_id=entry_id, role=role, user_id=value.id)
            elif isinstance(value, Place):
                db.insert("mentions", entry_id=entry_id, role=role, place_id=value.id)
            elif isinstance(value, Entrant):
                name_id = entrants.name_id(db, value.id, value.name)
                db.insert("mentions", entry_id=entry_id, role=role, bot_name_id=name_id)


def latest_id(db: Database, slug: str) -> int:
    return int(db.value("SELECT id FROM audit WHERE slug = ? ORDER BY id DESC LIMIT 1", slug) or 0)


def since(db: Database, slug: str, id: int) -> list[AuditEntry]:
    """The entries after the one with this id, the oldest first."""
    return _read(db, "WHERE slug = ? AND id > ? ORDER BY id", slug, id)


class AuditLog:
    """The entries of one contest or of the whole site, the newest first. They are read a page at a time."""

    def __init__(self, db: Database, slug: str | None = None) -> None:
        self._db = db
        self._slug = slug

    def containing(self, words: str) -> list[AuditEntry]:
        key = name_key(words)
        everything = self[0 : len(self)]
        return [each for each in everything if key in name_key(f"{each.actor} {each.slug} {each.text}")]

    def __len__(self) -> int:
        return int(self._db.value("SELECT count() FROM audit WHERE slug = coalesce(?, slug)", self._slug))

    def __getitem__(self, span: slice) -> list[AuditEntry]:
        choice = "WHERE slug = coalesce(?, slug) ORDER BY id DESC LIMIT ? OFFSET ?"
        return _read(self._db, choice, self._slug, span.stop - span.start, span.start)


def _read(db: Database, choice: str, *values: object) -> list[AuditEntry]:
    stored = db.all(_StoredEntry, f"SELECT * FROM audit {choice}", *values)
    names = _names_mentioned(db, [each.id for each in stored])
    entries = []
    for each in stored:
        own = names.get(each.id, {})
        text = _in_words(Act[each.kind], each.facts | own)
        entries.append(AuditEntry(each.at, own.get(_ACTOR, each.actor), each.slug, text))
    return entries


def _names_mentioned(db: Database, entry_ids: list[int]) -> dict[int, dict[str, str]]:
    """The name of each person and bot, by entry and role."""
    sql = """
        SELECT entry_id, role, coalesce(users.email, places.email, bot_names.name) FROM mentions
        LEFT JOIN users ON users.id = mentions.user_id
        LEFT JOIN places ON places.id = place_id
        LEFT JOIN bot_names ON bot_names.id = bot_name_id
        WHERE entry_id IN (SELECT value FROM json_each(?))"""
    found: dict[int, dict[str, str]] = {}
    for entry_id, role, name in db.rows(sql, entry_ids):
        gone = "someone who is no longer listed" if role == "person" else "a bot that was deleted"
        found.setdefault(entry_id, {})[role] = name or gone
    return found


class _Sentences(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return plural(value, format_spec) if format_spec else str(value)


def _in_words(act: Act, values: dict[str, Any]) -> str:
    always, _, optional = act.value.partition("[")
    optional, _, ending = optional.partition("]")
    has_values = all(values[role] for _, role, _, _ in _Sentences().parse(optional) if role)
    return _Sentences().format(always + optional + ending if has_values else always + ending, **values)
