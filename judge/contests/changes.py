"""The one path of every change to a running contest.

A change is made inside a transaction, and its effects are read from the contest before and after it. If the
organizer has yet to see them, the transaction is rolled back and they are shown. So a preview is the change
itself, and cannot differ from it.

A change says what it did by returning `Applied` or `Unchanged`, and `make` holds it to that. One that is
applied without an entry in the audit log, or writes although it says that it did not, is rolled back.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import msgspec

from judge.contests import finalists
from judge.contests.contest import Contest, reloaded
from judge.contests.effects import Effect, Snapshot, effects_between
from judge.store import Database, audit
from judge.store.audit import AuditEntry


class Applied(NamedTuple):
    """The result of a change that has changed something, and has written that in the audit log."""

    message: str
    effects: Sequence[Effect] = ()  # a change gives those that the contest's state does not tell


class Unchanged(NamedTuple):
    """The result of a change that found nothing to do, and has written nothing."""

    message: str

    @property
    def effects(self) -> Sequence[Effect]:
        return ()


ChangeResult: TypeAlias = Applied | Unchanged

Change: TypeAlias = Callable[[Database, Contest, str], ChangeResult]
"""A change, given the contest as it stands and who makes it."""


class Approval(NamedTuple):
    """What the organizer had before them."""

    revision: int | None = None  # of the page that they came from. With no page, any change is previewed
    token: str = ""  # of the preview, once they have confirmed one
    request: object = None  # what they asked for, as JSON can hold it. A token is good for that alone


class NeedsApproval(Exception):
    """A change that was not made, since its effects must be shown first."""

    def __init__(
        self,
        effects: list[Effect],
        approval: Approval,
        since: list[AuditEntry],
        is_repeat: bool,
        log: Sequence[str] = (),
    ) -> None:
        self.effects = effects
        self.approval = approval  # which confirms this preview
        self.since = since  # what others did after the organizer's page was loaded
        self.is_repeat = is_repeat  # they confirmed a preview that is no longer true
        self.log = log  # what the audit log would say of the change


class FalseResult(Exception):
    """A bug in a change: it did not do what its result says."""


def revision_of(db: Database, contest: Contest) -> int:
    """A number that every change raises. Uploads and results leave it alone, so they make no page stale."""
    return audit.latest_id(db, contest.slug)


def token_of(revision: int, effects: list[Effect], request: object = None) -> str:
    """A preview's token. It is the same for as long as the preview is true."""
    return hashlib.sha256(msgspec.json.encode((revision, effects, request))).hexdigest()[:32]


def make(db: Database, contest: Contest, actor: str, change: Change, approval: Approval) -> ChangeResult:
    """Makes an organizer's change, or raises `NeedsApproval`. The result has all its effects."""
    with db.transaction():
        revision = revision_of(db, contest)
        since = [] if approval.revision is None else audit.since(db, contest.slug, approval.revision)

        result = make_with_effects(db, contest, actor, change)
        if isinstance(result, Unchanged):
            return result

        effects = list(result.effects)
        token = token_of(revision, effects, approval.request)
        is_harmless_button = approval.revision is not None and not approval.token and not effects
        if approval.token != token and not is_harmless_button:
            log = [entry.text for entry in audit.since(db, contest.slug, revision)]
            confirming = Approval(revision, token, approval.request)
            raise NeedsApproval(effects, confirming, since, is_repeat=bool(approval.token), log=log)
    return result


def make_on_site(db: Database, change: Callable[[], ChangeResult], approval: Approval) -> ChangeResult:
    """Like `make`, for a change that belongs to no one contest. One without effects is made at once.

    It changes each contest that it reaches by `make_with_effects`, and returns those effects as its own.
    """
    with db.transaction():
        revision = audit.latest_id(db, "")
        result = change()
        if isinstance(result, Unchanged) or not result.effects:
            return result

        effects = list(result.effects)
        token = token_of(0, effects, approval.request)
        if approval.token != token:
            log = [entry.text for entry in audit.since(db, "", revision)]
            confirming = Approval(revision, token, approval.request)
            raise NeedsApproval(effects, confirming, [], is_repeat=bool(approval.token), log=log)
    return result


def make_with_effects(db: Database, contest: Contest, actor: str, change: Change) -> ChangeResult:
    """Makes a change in its caller's transaction, and adds the effects that the contest's state tells."""
    before = Snapshot(db, reloaded(db, contest))
    result = make_at_once(db, contest, actor, change)
    if isinstance(result, Unchanged):
        return result
    after = Snapshot(db, reloaded(db, contest))
    return Applied(result.message, [*result.effects, *effects_between(before, after)])


def make_at_once(db: Database, contest: Contest, actor: str, change: Change) -> ChangeResult:
    """Makes a change that no organizer is there to confirm, such as the schedule's or an entrant's own."""
    with db.transaction():
        contest = reloaded(db, contest)
        revision = revision_of(db, contest)
        rows_written = db.rows_written
        result = change(db, contest, actor)
        if isinstance(result, Unchanged):
            if db.rows_written != rows_written:
                raise FalseResult(f"A change wrote to the database, and said: {result.message}")
            return result
        if revision_of(db, contest) == revision:
            raise FalseResult(f"A change left no entry in the audit log, and said: {result.message}")
        finalists.follow(db, reloaded(db, contest))
    return result
