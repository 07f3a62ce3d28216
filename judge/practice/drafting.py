"""A person's drafts in a contest.

A draft is only ever replaced or deleted by a page that has its latest revision. What an older page saves
becomes another draft, so neither text is lost. A draft is private to its author, and one that was made in a
team stays behind when its author leaves.
"""

import shutil
from typing import NamedTuple

from judge.contests import joining, visibility
from judge.contests.contest import Contest
from judge.contests.uploads import admission
from judge.errors import InputError, NotAllowed, StoreError, TooMany
from judge.store import Database, entrants, practice, uploads
from judge.store.practice import Draft, Work
from judge.store.uploads import Submission
from judge.store.users import User

MAX_DRAFTS = 20
DRAFT_MB = 1  # of changed files
ALL_DRAFTS_MB = 2  # of the changed files in all drafts
SPARED_MB = 100  # the last of the disk is for uploads and results


class DraftRevision(NamedTuple):
    """Which draft a page has, and which revision of it. Both are 0 for none."""

    id: int = 0
    revision: int = 0


def _own_entrants(db: Database, user: User) -> set[int]:
    """The entrants that someone is in, and the earlier ones that they had to themselves."""
    return {
        each.entrant_id
        for each in entrants.memberships_of(db, user.id)
        if each.left_at is None
        or all(member.user_id == user.id for member in entrants.membership_history(db, each.entrant_id))
    }


def own_upload(db: Database, contest: Contest, user: User, id: int) -> Submission | None:
    """The upload with this id, if a draft of theirs may start from it."""
    upload = uploads.by_id(db, id)
    if upload and upload.contest_id == contest.id and upload.entrant_id in _own_entrants(db, user):
        return upload
    return None


def visible(db: Database, contest: Contest, user: User) -> list[Draft]:
    """The drafts that a person may open, the most recently saved first."""
    own = _own_entrants(db, user)
    found = practice.drafts_of(db, contest.id, user.id)
    return [each for each in found if each.entrant_id is None or each.entrant_id in own]


def save(db: Database, contest: Contest, user: User, work: Work, shown: DraftRevision) -> DraftRevision:
    """Saves what a page holds. `shown` is the draft that the page was given, or saved last."""
    with db.transaction():
        entrant_id = _entrant_for(db, contest, user, work)
        existing = visible(db, contest, user)
        if same := next((each for each in existing if each.work == work), None):  # as after a lost answer
            if same.id != shown.id:
                discard(db, user, shown)
            return DraftRevision(same.id, same.revision)
        replaced = next((each for each in existing if (each.id, each.revision) == shown), None)
        _check_limits(db, work, [each for each in existing if each is not replaced])
        for each in practice.drafts_of(db, contest.id, user.id):
            if each not in existing:  # a former team's, which would escape the limits
                practice.delete_draft(db, user.id, each.id, each.revision)
        if replaced:
            practice.replace_draft(db, replaced, entrant_id, work)
            return DraftRevision(replaced.id, replaced.revision + 1)
        return DraftRevision(practice.add_draft(db, contest.id, user.id, entrant_id, work), 1)


def discard(db: Database, user: User, shown: DraftRevision) -> None:
    """Deletes a draft, unless another page has changed it since."""
    if shown.id:
        practice.delete_draft(db, user.id, shown.id, shown.revision)


def _entrant_for(db: Database, contest: Contest, user: User, work: Work) -> int | None:
    """The entrant whose work this is. Refuses someone who has no studio in the contest."""
    is_staff, entrant = visibility.role_of(db, contest, user)
    if not is_staff:
        if reason := joining.why_not_admitted(db, contest, user):
            raise NotAllowed(reason)
        if not admission.may_practise(db, contest, entrant, db.now()):
            raise NotAllowed(admission.why_closed(db, contest, entrant, db.now()))
    if work.base and (upload := uploads.by_id(db, work.base)):
        return upload.entrant_id
    return entrant.id if entrant else None


def _check_limits(db: Database, work: Work, others: list[Draft]) -> None:
    if work.size > DRAFT_MB << 20:
        raise InputError(f"The limit for the changed files of a draft is {DRAFT_MB} MB.")
    if len(others) >= MAX_DRAFTS or work.size + sum(each.size for each in others) > ALL_DRAFTS_MB << 20:
        raise TooMany(
            f"The limit in a contest is {MAX_DRAFTS} drafts, with {ALL_DRAFTS_MB} MB of changed files in all."
            " Open another draft in a new tab, and discard it."
        )
    if shutil.disk_usage(db.folder).free < SPARED_MB << 20:
        raise StoreError("The server's disk is too full for drafts.")
