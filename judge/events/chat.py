"""Tells each receiver what it has not been told. Every message is sent in a thread of its own."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from judge.contests.contest import Contest, listed
from judge.errors import InputError, Problem, StoreError
from judge.events import receivers
from judge.events.news import NewsFinder, in_words
from judge.events.receivers import Delivery
from judge.store import Database, audit, facts, notices
from judge.store.audit import Act
from judge.store.database import DatabaseError
from judge.store.notices import NewsItem, Receiver

MAX_RECEIVERS = 10  # of a contest, or of the server's health
STALE_S = 3600  # news that is older is dropped
LASTING_S = 30  # a problem that passes sooner is not told
_FIRST_RETRY_S = 10
_LAST_RETRY_S = 600
_SUSPECT_AFTER = 3  # failures of one message, after which later news is tried too

log = logging.getLogger(__name__)


def add_receiver(db: Database, contest: Contest | None, typed: str, actor: str) -> None:
    url, title = receivers.read_address(typed)
    contest_id = contest.id if contest else None
    with db.transaction():
        present = [each.url for each in notices.receivers(db) if each.contest_id == contest_id]
        if url in present or len(present) >= MAX_RECEIVERS:
            raise InputError(
                "That address is there already."
                if url in present
                else f"The limit is {MAX_RECEIVERS} addresses."
            )
        if contest:
            NewsFinder(db).follow(contest)  # or it would be told the past
        notices.add_receiver(db, contest_id, url, title)
        audit.record(db, actor, contest.slug if contest else "", Act.ADDED_CHAT, title=title)


class _Message(NamedTuple):
    title: str
    text: str
    item: int = 0  # of the news
    problems: frozenset[str] | None = None  # all that the receiver then knows of
    is_test: bool = False


@dataclass
class _Sender:
    """Sends one receiver's messages. It remembers what was sent, even while nothing can be stored."""

    told_up_to: int = 0
    problems: frozenset[str] = frozenset()
    retry_at: float = 0.0
    failures: int = 0
    failed_up_to: int = 0  # an item, while the news after a suspect message is being tried
    message: _Message | None = None
    deliveries: list[Delivery] = field(default_factory=list)  # the thread's answer

    def start(self, url: str, message: _Message) -> None:
        def send() -> None:
            delivery = Delivery("It could not be sent.")
            try:
                delivery = receivers.send(url, message.title, message.text)
            finally:
                self.deliveries.append(delivery)

        self.message = message
        threading.Thread(target=send, daemon=True).start()

    def move_past(self, message: _Message) -> None:
        """Moves on after a message was delivered or refused.

        Earlier messages that kept failing are given up too.
        """
        self.told_up_to = max(self.told_up_to, message.item)
        if message.problems is not None:
            self.problems = message.problems
        self.failures = 0
        self.failed_up_to = 0
        self.retry_at = 0.0

    def retry_later(self, message: _Message, now: float) -> None:
        if not self.failed_up_to:
            self.retry_at = now + min(_FIRST_RETRY_S * 2 ** min(self.failures, 10), _LAST_RETRY_S)
            self.failures += 1
        if self.failures >= _SUSPECT_AFTER:
            self.failed_up_to = message.item


class Chat:
    def __init__(self, db: Database, site_url: str, problems: Callable[[], list[Problem]]) -> None:
        self._db = db
        self._site_url = site_url
        self._problems = problems
        self._finder = NewsFinder(db)
        self._senders: dict[int, _Sender] = {}
        self._receivers: list[Receiver] = []
        self._site_name = "judge"
        self._problems_since: dict[str, float] = {}

    @property
    def is_busy(self) -> bool:
        return any(each.message for each in self._senders.values())

    def step(self) -> None:
        db = self._db
        contests: dict[int, Contest] = {}
        with suppress(StoreError, DatabaseError):  # that is a problem to be told, to those last known
            self._receivers = notices.receivers(db)
            self._site_name = facts.site_name(db)
            contests = {each.id: each for each in listed(db)}
            for contest in contests.values():
                self._finder.follow(contest)
        self._problems_since = {
            each.text: self._problems_since.get(each.text, db.now()) for each in self._problems()
        }
        self._senders = {each.id: self._senders.get(each.id) or _Sender() for each in self._receivers}
        for receiver in self._receivers:
            sender = self._senders[receiver.id]
            if sender.deliveries:
                self._conclude(receiver, sender)
            elif not sender.message:
                with suppress(StoreError, DatabaseError):
                    if message := self._next(receiver, sender, contests.get(receiver.contest_id or 0)):
                        sender.start(receiver.url, message)

    def _next(self, receiver: Receiver, sender: _Sender, contest: Contest | None) -> _Message | None:
        db = self._db
        title = contest.config.title if contest and not contest.config.hidden else self._site_name
        if receiver.wants_test and not db.write_error:
            return _Message(title, "This is a test. Messages will appear here.", is_test=True)
        if contest and sender.failed_up_to:
            # If later news gets through at once, the fault was the message's and not the receiver's.
            later = notices.news_of(db, contest.id, sender.failed_up_to)
            if message := self._first_to_tell(later, contest, title):
                return message
            sender.failed_up_to = 0
        if db.now() < sender.retry_at:
            return None
        if receiver.contest_id is None:
            return self._about_health(sender)
        if not contest:
            return None
        told_up_to = max(receiver.told_up_to, sender.told_up_to)
        waiting = notices.news_of(db, contest.id, told_up_to)
        message = self._first_to_tell(waiting, contest, title)
        if waiting:  # what was passed over no longer holds
            sender.told_up_to = message.item - 1 if message else waiting[-1].id
        return message

    def _first_to_tell(self, items: list[NewsItem], contest: Contest, title: str) -> _Message | None:
        for item in items:
            is_wanted = item.at > self._db.now() - STALE_S and not contest.config.hidden
            if text := is_wanted and in_words(self._db, contest, item, self._site_url):
                return _Message(title, text, item.id)
        return None

    def _about_health(self, sender: _Sender) -> _Message | None:
        since = self._problems_since
        now = self._db.now()
        lasting = frozenset(
            text for text, at in since.items() if at <= now - LASTING_S or text in sender.problems
        )
        lines = sorted(lasting - sender.problems)
        lines += (f"No longer a problem: {text}" for text in sorted(sender.problems - lasting))
        return (
            _Message(self._site_name, "\n".join([*lines, f"{self._site_url}/desk"]), 0, lasting)
            if lines
            else None
        )

    def _conclude(self, receiver: Receiver, sender: _Sender) -> None:
        message = sender.message
        assert message
        sender.message = None
        error, is_refused = sender.deliveries.pop()
        now = self._db.now()
        if is_refused or (sender.failed_up_to and not error):
            log.warning("The chat %s refused a message, which is not sent again.", receiver.title)
        if error and not is_refused:
            sender.retry_later(message, now)
        else:
            sender.move_past(message)
        with suppress(StoreError, DatabaseError):
            notices.change_receiver(
                self._db,
                receiver.id,
                told_up_to=max(receiver.told_up_to, sender.told_up_to),
                sent_at=receiver.sent_at if error else now,
                error=error,
                **({"wants_test": False} if message.is_test else {}),
            )
