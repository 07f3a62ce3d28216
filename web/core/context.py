"""What every view needs: the site, the visitor, and the contest in the address."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

from flask import abort, current_app, g, request
from flask_login import current_user

from judge.contests.contest import Contest, find, find_by_id, listed
from judge.contests.visibility import Role, is_insider, role_of, sees_contest
from judge.errors import InputError
from judge.health.checks import Health
from judge.people import accounts
from judge.store import Database, entrants
from judge.store.entrants import Entrant
from judge.store.users import User

RECEIPT = "judge.receipt"
"""In the WSGI environment: the receipt of an upload, from when its last byte came."""

ID = "int(max=9223372036854775807)"  # SQLite's largest


@dataclass(frozen=True)
class Provider:
    """An OpenID Connect provider, as the options `--oidc-*` give it."""

    url: str
    id: str
    secret: str = field(repr=False)
    name: str = ""
    only: bool = False
    trust_email: bool = False

    def __post_init__(self) -> None:
        if not (self.url and self.id and self.secret):
            raise InputError("Sign-on needs all of --oidc-url, --oidc-id and --oidc-secret.")
        if not re.match(r"https://[^/]|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$)", self.url):
            raise InputError("--oidc-url must start with https://, unless the provider is on this machine.")


@dataclass(frozen=True)
class Website:
    db: Database
    url: str = ""  # as the public reaches it. Links in mail never go by a request's own Host header
    has_mail: bool = False
    monitor: Health | None = None  # the server's, which knows its scheduler
    shared_games: tuple[str, ...] = ()  # the plug-ins whose code anyone may download
    may_sign_up: bool = True
    provider: Provider | None = None
    is_url_given: bool = True  # or else `url` is only the address that the server listens on
    owner: User | None = None  # of the ladders at home, who is then every visitor
    patience_s: float = 0.0  # how long a request may wait for a worker to make its file
    is_private: bool = False
    domains: tuple[str, ...] = ()  # of a private site: a proven address at one of them lets its holder in

    def __post_init__(self) -> None:
        if self.is_private and not self.domains:
            object.__setattr__(self, "may_sign_up", False)

    @property
    def takes_passwords(self) -> bool:
        return not (self.provider and self.provider.only)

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


def wants_json() -> bool:
    return request.path.startswith("/api/") or request.accept_mimetypes.best == "application/json"


def bearer_token() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def visitor() -> User | None:
    """The user who is signed in, if any. The API also knows a visitor by their token."""
    if "visitor" not in g:
        if site().owner:
            g.visitor = site().owner
        elif request.blueprint in ("api", "monitoring") and "Authorization" in request.headers:
            g.visitor = accounts.by_token(db(), token) if (token := bearer_token()) else None
        else:
            g.visitor = current_user.user if current_user.is_authenticated else None
    user: User | None = g.visitor
    return user


def signed_in() -> User:
    return visitor() or abort(401)


def is_let_in(user: User | None) -> bool:
    """Whether someone may use the site. Unless it is private, anyone may."""
    return not site().is_private or (user is not None and is_insider(db(), user, site().domains))


def is_for_projector() -> bool:
    """Whether a projector's link covers this very request. The gate has worked that out."""
    return bool(g.get("is_for_projector"))


def organizer() -> User:
    user = signed_in()
    return user if user.is_organizer else abort(403, "Only an organizer may do this.")


def staff_of(contest: Contest) -> User:
    user = signed_in()
    return user if role_in(contest).is_staff else abort(403, "Only this contest's staff may do this.")


def refuse_contest() -> NoReturn:
    """Answers alike for a missing contest and a hidden one. From an organizer, none is hidden."""
    user = visitor()
    if user and user.is_organizer:
        abort(404, "There is no such contest.")
    abort(404, "There is no such contest, or it is only for those who are signed in and may enter it.")


def contest_at(slug: str) -> Contest:
    """The contest with a slug. It also becomes the one whose heading and time zone the page has."""
    contest = find(db(), slug)
    if not contest or not (is_for_projector() or sees_contest(db(), contest, visitor())):
        refuse_contest()
    g.contest = contest
    return contest


def visible_contests() -> list[Contest]:
    return [each for each in listed(db()) if sees_contest(db(), each, visitor())]


def role_in(contest: Contest) -> Role:
    return role_of(db(), contest, visitor())


def private_contest(entrant_id: int, refusal: str) -> tuple[Contest, Entrant]:
    """An entrant whose work the visitor may see. Any other is answered exactly as one that does not exist."""
    signed_in()
    entrant = entrants.by_id(db(), entrant_id)
    contest = entrant and find_by_id(db(), entrant.contest_id)
    if not entrant or not contest or not role_in(contest).sees_private(entrant.id):
        abort(404, refusal)
    g.contest = contest
    return contest, entrant


def own_entrant(contest: Contest) -> Entrant | None:
    user = visitor()
    return entrants.of_user(db(), contest.id, user.id) if user else None


def entered_in(contest: Contest) -> Entrant:
    signed_in()
    return own_entrant(contest) or abort(404, "You have no bot in this contest.")


def entrant_in(contest: Contest, id: int) -> Entrant:
    entrant = entrants.by_id(db(), id)
    return entrant if entrant and entrant.contest_id == contest.id else abort(404, "There is no such bot.")
