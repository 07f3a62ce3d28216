"""The organizer's announcements on a contest's front page."""

from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest
from judge.contests.effects import Effect
from judge.errors import InputError
from judge.store import Database, audit, notices
from judge.store.audit import Act
from judge.text.names import plain_text

MAX_ANNOUNCEMENT = 10_000
_REPEAT_S = 60  # the same text within this time was sent twice by mistake


def announce(db: Database, contest: Contest, actor: str, text: str) -> ChangeResult:
    text = plain_text(text).replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_ANNOUNCEMENT:
        raise InputError(f"An announcement needs some text, of at most {MAX_ANNOUNCEMENT:,} characters.")
    latest = next(iter(notices.announcements(db, contest.id)), None)
    if latest and latest.text == text and latest.at > db.now() - _REPEAT_S:
        return Unchanged("The announcement is on the contest's front page already.")
    notices.announce(db, contest.id, text)
    audit.record(db, actor, contest.slug, Act.ANNOUNCED, text=text[:200])
    effect = Effect(f"This is announced: “{text}”")
    return Applied("The announcement is on the contest's front page.", [effect])


def retract(db: Database, contest: Contest, actor: str, id: int) -> ChangeResult:
    if all(each.id != id for each in notices.announcements(db, contest.id)):
        return Unchanged("The announcement was deleted already.")
    notices.retract_announcement(db, contest.id, id)
    audit.record(db, actor, contest.slug, Act.DELETED_ANNOUNCEMENT)
    return Applied("The announcement is deleted.")
