"""Finds the present problems. It keeps them in memory, since one may be that nothing can be stored."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from judge.contests import clock, finalists
from judge.contests.contest import Contest, listed
from judge.contests.setup import rejudging
from judge.errors import Problem, StoreError
from judge.health import status
from judge.people import mail_errors
from judge.store import Database, facts, notices, uploads
from judge.store.database import RESTORE_ADVICE, DatabaseError
from judge.text.words import duration
from judge.work.disk import why_unwritable

CLOCK_NOTICE_S = 900.0
_WORKER_GRACE_S = 15.0  # for workers to start, as long as nothing waits for them

log = logging.getLogger(__name__)


def _uptime() -> float:
    """A clock that nobody can set, and that runs on while the machine sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic()


class Health:
    def __init__(
        self, db: Database, of_scheduler: Callable[[], list[Problem]] = list, fresh_s: float = 0.0
    ) -> None:
        """The list is worked out again when it is `fresh_s` old."""
        self._db = db
        self._of_scheduler = of_scheduler
        self._fresh_s = fresh_s
        self._lock = threading.Lock()
        self._found: list[Problem] = []
        self._found_at = -fresh_s - 1
        self._added_checks: list[Callable[[], list[Problem]]] = []
        self._had_workers_at = _uptime()
        self._offset_s = db.now() - _uptime()
        self._jump_s = 0.0
        self._jumped_at = 0.0

    def add_check(self, check: Callable[[], list[Problem]]) -> None:
        """Adds the problems that another part of the server knows of."""
        self._added_checks.append(check)

    def problems(self) -> list[Problem]:
        """The present problems, the fatal ones first. Each is logged as it comes and as it goes."""
        # A check that hangs, as on a stalled disk, must not take every thread of the site with it.
        if self._lock.acquire(timeout=0.2):
            try:
                if _uptime() >= self._found_at + self._fresh_s:
                    found = sorted(self._find(), key=lambda each: not each.is_fatal)
                    self._log_changes(found)
                    self._found = found
                    self._found_at = _uptime()
            finally:
                self._lock.release()
        return self._found

    def _log_changes(self, found: list[Problem]) -> None:
        was, now = ({each.text: each for each in problems} for problems in (self._found, found))
        for text in now.keys() - was.keys():
            log.error("%s", f"{text} {now[text].detail}".strip(), extra={"problem": now[text].kind})
        for text in was.keys() - now.keys():
            log.info("No longer a problem: %s", text, extra={"problem": was[text].kind})

    def _find(self) -> Iterator[Problem]:
        db = self._db
        is_idle = False
        yield from self._disk()
        yield from self._clock()
        for check in self._added_checks:
            yield from check()
        try:
            is_idle = not uploads.waiting(db) and not status.read(db).progress
            for contest in listed(db):
                yield from problems_of(db, contest)
            yield from self._mail()
        except DatabaseError as error:
            db.note_error(error)
        if db.damage:
            yield Problem(
                "database", f"The database is damaged. Stop the server. {RESTORE_ADVICE}", db.damage, True
            )
        problems = self._of_scheduler()
        if not any(each.kind == "worker" and each.is_fatal for each in problems):
            self._had_workers_at = _uptime()
        is_early = is_idle and _uptime() < self._had_workers_at + _WORKER_GRACE_S
        yield from (
            each._replace(is_fatal=False) if is_early and each.kind == "worker" else each for each in problems
        )

    def _mail(self) -> Iterator[Problem]:
        held = [each for each in notices.outbox(self._db) if mail_errors.is_held_by_server(each)]
        if held and finalists.has_mail(self._db):
            text = "Mail cannot be sent, and is being retried. Check the mail server, and --smtp."
            yield Problem("mail", text, held[-1].error)

    def _disk(self) -> Iterator[Problem]:
        db = self._db
        for name, folder, loss in (
            ("data folder", db.folder, "stored"),
            ("cache", db.folder / "cache", "judged"),
        ):
            if folder.exists() and (trouble := why_unwritable(folder)):
                remedy = "Make room on it" if trouble == "full" else "Let judge write to it"
                text = f"The disk of the {name} is {trouble}, so nothing can be {loss}. {remedy} to go on."
                yield Problem("disk", text, str(folder), is_fatal=True)
                return
        if db.write_error:
            with suppress(StoreError, DatabaseError):
                facts.put(db, "probe", db.now())
        if db.write_error:
            text = "The database cannot be written, so nothing can be stored. Check its disk, and any quota."
            yield Problem("disk", text, db.write_error, is_fatal=True)

    def _clock(self) -> Iterator[Problem]:
        offset_s = self._db.now() - _uptime()
        if abs(offset_s - self._offset_s) > clock.SLACK_S:
            self._jump_s = offset_s - self._offset_s
            self._jumped_at = _uptime()
        self._offset_s = offset_s
        if self._jump_s and _uptime() < self._jumped_at + CLOCK_NOTICE_S:
            way = f"{duration(abs(self._jump_s))} {'ahead' if self._jump_s > 0 else 'back'}"
            yield Problem(
                "clock",
                f"The server's clock has jumped {way}. Check that it is right now.",
            )


def problems_of(db: Database, contest: Contest) -> Iterator[Problem]:
    """The problems of a contest that its stored state shows."""
    slug = contest.slug
    game = contest.config.game
    rests = f"The contest {slug} rests, with its pages up and its uploads kept,"
    if contest.load_error:
        effect = f"The contest {slug} cannot show its replays," if contest.is_over else rests
        remedy = "Install or mend the game on the server and on every worker, and restart them."
        yield Problem(
            "contest",
            f"{effect} since its game {game} is missing or broken. {remedy}",
            contest.load_error,
            slug=slug,
        )
    elif contest.is_resting:
        remedy = "Install the version that it was played with"
        if not contest.stage.is_public:
            steps = "Apply the" if contest.stage.rejudge_epoch else "Start and apply a"
            if rejudging.is_outdated(db, contest):
                steps = "Discard the rejudge, which is older than that. Start and apply another"
            remedy = f"{steps} rejudge at its desk, or {remedy.lower()}"
        yield Problem(
            "contest", f"{rests} since the installed game {game} {contest.game_change}. {remedy}.", slug=slug
        )
    if clock.ran_ahead(db, contest):
        remedy = "Set the clock right, or withdraw that part at its desk."
        yield Problem("clock", f"Part of the contest {slug} is dated in the future. {remedy}", slug=slug)
