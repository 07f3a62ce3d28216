"""Whether an upload is taken now: the deadline, and the limits."""

from judge.contests import times
from judge.contests.boards.fields import entry_of
from judge.contests.contest import Contest
from judge.errors import NotAllowed, TooMany
from judge.store import Database, uploads
from judge.store.entrants import Entrant

MAX_WAITING = 50
PRACTICE_PER_HOUR = 240


def why_closed(db: Database, contest: Contest, entrant: Entrant | None, now: float) -> str | None:
    """Why an upload would not be entered now, if it would not."""
    opens, closes = contest.entry_window
    zone = contest.config.zone
    qualified = contest.stage.qualified
    if entrant and entrant.kind == "test":
        return None
    if entrant and (entry := entry_of(db, contest, entrant)).is_disqualified:
        return f"Your bot has been disqualified: {entry.reason}"
    if days_late := contest.days_late(entrant.id if entrant else None, now):
        return _why_no_late_upload(db, contest, entrant, days_late) if entrant else None
    is_locked = contest.stage.state != "open"
    if entrant and entrant.id in contest.extensions:
        closes = contest.extensions[entrant.id]
        is_locked = contest.stage.is_drawn
    if closes is not None and (now >= closes or is_locked):
        return f"Entries closed on {times.in_words(closes, zone)}."
    if now < opens:
        return f"Entries open on {times.in_words(opens, zone)}."
    if qualified is not None and not (entrant and entrant.id in qualified):
        return "Only those who qualified for this stage may enter it."
    return None


def _why_no_late_upload(db: Database, contest: Contest, entrant: Entrant, days_late: int) -> str | None:
    """Each late day has one upload. The best one counts, so with more a student could try for luck."""
    sent = (
        each
        for each in uploads.of_entrant(db, entrant.id)
        if not each.is_practice and each.status != "rejected"
    )
    if all(contest.days_late(entrant.id, each.received_at) != days_late for each in sent):
        return None
    return "You have sent a late upload today, and each late day has only one."


def left_today(db: Database, contest: Contest, entrant: Entrant, now: float) -> int | None:
    """How many more submissions the contest's daily limit allows. Rejected ones do not count."""
    limit = contest.config.submissions_per_day
    zone = contest.config.zone
    if limit is None or entrant.kind == "test":
        return None
    today = times.local_day(now, zone)
    used = sum(
        not (each.is_practice or each.is_free)
        and each.status != "rejected"
        and times.local_day(each.received_at, zone) == today
        for each in uploads.counted_against(db, contest.id, entrant.id)
    )
    return max(limit - used, 0)


def may_practise(db: Database, contest: Contest, entrant: Entrant | None, now: float) -> bool:
    """Whether practice is open: from the opening on, and also once entries have locked."""
    return now >= contest.opens and not (entrant and entry_of(db, contest, entrant).is_disqualified)


def check_admission(
    db: Database,
    contest: Contest,
    entrant: Entrant | None,
    now: float,
    is_practice: bool,
    is_free: bool = False,
) -> None:
    is_open = is_practice and may_practise(db, contest, entrant, now)
    if not is_open and (reason := why_closed(db, contest, entrant, now)):
        raise NotAllowed(reason)
    if not entrant:
        return
    earlier = uploads.counted_against(db, contest.id, entrant.id)
    if sum(each.is_waiting for each in earlier) >= MAX_WAITING:
        raise TooMany(f"You have {MAX_WAITING} uploads waiting to be checked. Let those finish first.")
    if is_practice:
        if sum(each.is_practice and each.received_at > now - 3600 for each in earlier) >= PRACTICE_PER_HOUR:
            raise TooMany(f"The limit is {PRACTICE_PER_HOUR} practice games an hour. Please wait a while.")
    elif not is_free and left_today(db, contest, entrant, now) == 0:
        raise TooMany(
            f"You have used today's {contest.config.submissions_per_day} submission(s). The count starts"
            f" again at midnight, {contest.config.timezone} time. Practice games are still open."
        )
