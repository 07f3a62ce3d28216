"""The one path of every change to a running contest.

A change is made inside a transaction, and its effects are read from the contest before and after it. If the
organizer has yet to see them, the transaction is rolled back and they are shown. So a preview is the change
itself, and cannot differ from it.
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
    message: str
    effects: Sequence[Effect] = ()  # those that the contest's state does not tell


Change: TypeAlias = Callable[[Database, Contest, str], Applied]
"""A change, given the contest as it stands and who makes it. It writes the audit log."""


class Approval(NamedTuple):
    """What the organizer had before them."""

    revision: int | None = None  # of the page that they came from. With no page, any change is previewed
    token: str = ""  # of the preview, once they have confirmed one


class NeedsApproval(Exception):
    """A change that was not made, since its effects must be shown first."""

    def __init__(
        self, effects: list[Effect], approval: Approval, since: list[AuditEntry], is_repeat: bool
    ) -> None:
        self.effects, self.approval = effects, approval
        self.since = since  # what others did after the organizer's page was loaded
        self.is_repeat = is_repeat  # they confirmed a preview that is no longer true


def revision_of(db: Database, contest: Contest) -> int:
    """A number that every change raises. Uploads and results leave it alone, so they make no page stale."""
    return audit.latest_id(db, contest.slug)


def token_of(revision: int, effects: list[Effect]) -> str:
    """A preview's token. It is the same for as long as the preview is true."""
    return hashlib.sha256(msgspec.json.encode((revision, effects))).hexdigest()[:32]


def make(db: Database, contest: Contest, actor: str, change: Change, approval: Approval | None = None) -> str:
    """Makes a change and returns its message. Without an `approval` to check, it acts at once."""
    with db.transaction():
        contest = reloaded(db, contest)
        revision, before = revision_of(db, contest), Snapshot(db, contest) if approval else None
        has_page = approval is not None and approval.revision is not None
        since = audit.since(db, contest.slug, approval.revision or 0) if approval and has_page else []
        applied = change(db, contest, actor)
        finalists.follow(db, reloaded(db, contest))
        if approval and before and revision_of(db, contest) != revision:
            effects = [*applied.effects, *effects_between(before, Snapshot(db, reloaded(db, contest)))]
            token = token_of(revision, effects)
            if (effects or approval.token or not has_page) and approval.token != token:
                raise NeedsApproval(effects, Approval(revision, token), since, bool(approval.token))
    return applied.message
