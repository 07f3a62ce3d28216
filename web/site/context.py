"""What every view needs: the site, the visitor, and the contest in the address."""

from dataclasses import dataclass
from functools import cached_property

from flask import abort, current_app, g, request
from flask_login import current_user

from judge.contests.contest import Contest, find
from judge.health.checks import Health
from judge.people import accounts
from judge.store import Database, entrants
from judge.store.entrants import Entrant
from judge.store.users import User

RECEIPT = "judge.receipt"
"""In the WSGI environment: the receipt of an upload, from when its last byte came."""

ID = "int(max=9223372036854775807)"  # SQLite's largest


@dataclass(frozen=True)
class Website:
    db: Database
    url: str = ""  # as the public reaches it. Links in mail never go by a request's own Host header
    has_mail: bool = False
    monitor: Health | None = None  # the server's, which knows its scheduler
    shared_games: tuple[str, ...] = ()  # the plug-ins whose code anyone may download

    @cached_property
    def health(self) -> Health:
        return self.monitor or Health(self.db)


def site() -> Website:
    found: Website = current_app.extensions["judge"]
    return found


def db() -> Database:
    return site().db


def received_at() -> float:
    """When this upload came. Time spent waiting for a free thread does not make it late."""
    if RECEIPT not in request.environ:
        request.environ[RECEIPT] = db().receipts.issue()
    return float(request.environ[RECEIPT].at)


def close_receipt(error: BaseException | None) -> None:
    if receipt := request.environ.pop(RECEIPT, None):
        db().receipts.close(receipt)


def bearer_token() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def visitor() -> User | None:
    """The API also knows a visitor by their token."""
    if "visitor" not in g:
        if request.blueprint in ("api", "monitoring") and "Authorization" in request.headers:
            g.visitor = accounts.by_token(db(), token) if (token := bearer_token()) else None
        else:
            g.visitor = current_user.user if current_user.is_authenticated else None
    user: User | None = g.visitor
    return user


def signed_in() -> User:
    return visitor() or abort(401)


def organizer() -> User:
    user = signed_in()
    return user if user.is_organizer else abort(403, "Only an organizer may do this.")


def contest_at(slug: str) -> Contest:
    """The contest with a slug. It also becomes the one whose heading and time zone the page has."""
    contest = find(db(), slug) or abort(404, "There is no such contest.")
    g.contest = contest
    return contest


def own_entrant(contest: Contest) -> Entrant | None:
    user = visitor()
    return entrants.of_user(db(), contest.id, user.id) if user else None


def entered_in(contest: Contest) -> Entrant:
    signed_in()
    return own_entrant(contest) or abort(404, "You have no bot in this contest.")


def entrant_in(contest: Contest, id: int) -> Entrant:
    entrant = entrants.by_id(db(), id)
    return entrant if entrant and entrant.contest_id == contest.id else abort(404, "There is no such bot.")
