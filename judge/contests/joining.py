"""Who may join a contest, and the names of its bots."""

import hmac
from itertools import count

from judge.contests import visibility
from judge.contests.contest import Contest, reloaded
from judge.errors import InputError, NotAllowed
from judge.people import domains
from judge.store import Database, contests, entrants, places
from judge.store.entrants import Entrant, EntrantKind
from judge.store.users import User
from judge.text.names import MAX_NAME, clean_line, name_key


def join(db: Database, contest: Contest, user: User, name: str = "", invite_code: str = "") -> Entrant:
    """The user's entrant, added if need be. Without a name, the bot takes its owner's."""
    with db.transaction():
        if entrant := entrants.of_user(db, contest.id, user.id):
            return entrant
        if reason := why_not_admitted(db, contest, user):
            raise NotAllowed(reason)
        wanted, given = (name_key(code).encode() for code in (contest.config.invite_code, invite_code[:1000]))
        if needs_invite_code(db, contest, user) and not hmac.compare_digest(wanted, given):
            problem = "That is not the invite code" if given else "This contest needs an invite code"
            raise NotAllowed(f"{problem}. Ask the organizer for it.")
        name = name if name.strip() else free_name(db, contest.id, user.name)
        kind: EntrantKind = "test" if visibility.is_staff(db, contest, user) else "ranked"
        return add_entrant(db, contest.id, user.id, kind, name)


def _is_expected(db: Database, contest: Contest, user: User) -> bool:
    """Whether someone is on the contest's staff or on its class list."""
    return visibility.is_staff(db, contest, user) or bool(places.of_user(db, contest.id, user.id))


def needs_invite_code(db: Database, contest: Contest, user: User) -> bool:
    return bool(contest.config.invite_code) and not _is_expected(db, contest, user)


def why_not_admitted(db: Database, contest: Contest, user: User) -> str | None:
    """Why the contest's `access` and `domains` keep someone out, if they do."""
    access = contest.config.access
    if access == "open" or _is_expected(db, contest, user):
        return None
    if contest.config.domains and not domains.is_at(user.email, contest.config.domains):
        wanted = " or ".join(contest.config.domains)
        return f"This contest is for addresses at {wanted}, and {user.email} is not one."
    if user.is_proven:
        return None if access == "confirmed" else f"{user.email} is not on the class list. Ask the organizer."
    # The message is the same whether or not the address is listed, since anyone can type it.
    return (
        f"This contest is for {'people on its class list' if access == 'roster' else 'confirmed addresses'},"
        " and your address is not confirmed. Confirm it on your account page, or ask the organizer."
    )


def shut_out(db: Database, contest: Contest) -> set[tuple[str, str]]:
    """The members whom the contest does not admit as it stands: each one's name, and their bot's."""
    return {
        (user.name, entrant.name)
        for entrant in entrants.of_contest(db, contest.id)
        for user in entrants.members(db, entrant.id)
        if why_not_admitted(db, contest, user)
    }


def free_name(db: Database, contest_id: int, wish: str) -> str:
    names = (f"{wish[: MAX_NAME - 6]} {number}" if number > 1 else wish[:MAX_NAME] for number in count(1))
    return next(name for name in names if not entrants.by_name_key(db, contest_id, name_key(name)))


def add_entrant(db: Database, contest_id: int, user_id: int | None, kind: EntrantKind, name: str) -> Entrant:
    name = _unused_name(db, contest_id, name, None)
    id = entrants.add(db, contest_id, kind, name, name_key(name))
    if user_id:
        entrants.add_member(db, contest_id, id, user_id)
    return Entrant(id, contest_id, kind, name)


def why_name_is_locked(db: Database, contest: Contest, entrant: Entrant) -> str | None:
    if entrant.name_is_locked:
        return "The organizer has named this bot. Ask them if you want another name."
    is_closed = contest.phase(db.now()) in ("closed", "over") and not contest.is_extended(
        entrant.id, db.now()
    )
    if entrant.kind == "ranked" and (contest.stage.number or is_closed):
        return "Names locked when entries closed. Ask the organizer if you need another."
    return None


def rename(db: Database, contest: Contest, entrant: Entrant, name: str) -> None:
    """Renames a bot for its owner."""
    with db.transaction():
        if reason := why_name_is_locked(db, reloaded(db, contest), entrants.by_id(db, entrant.id) or entrant):
            raise NotAllowed(reason)
        set_name(db, entrant, name, by_organizer=False)


def set_name(db: Database, entrant: Entrant, name: str, by_organizer: bool) -> str:
    name = _unused_name(db, entrant.contest_id, name, entrant)
    entrants.change(db, entrant.id, name=name, name_key=name_key(name), name_is_locked=by_organizer)
    # Only the organizer's choice reaches back into published boards, since a name can offend.
    entrants.record_name(db, entrant.id, name, since=0 if by_organizer else db.now())
    contests.touch(db, entrant.contest_id)
    return name


def _unused_name(db: Database, contest_id: int, name: str, owner: Entrant | None) -> str:
    name = clean_line(name, "bot's name")
    holder = entrants.by_name_key(db, contest_id, name_key(name))
    if holder and not (owner and holder.id == owner.id):
        raise InputError(f"Another bot in this contest is called {name}. Choose a different name.")
    return name
