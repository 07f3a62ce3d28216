"""Organizers and assistants. They see every source, so nobody is staff and in a ranked team at once."""

from judge.contests import visibility
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest, listed
from judge.contests.effects import Effect
from judge.contests.people import teams
from judge.errors import InputError
from judge.people import accounts
from judge.store import Database, audit, users
from judge.store.audit import Act
from judge.store.users import User


def _follow_role(db: Database, contest: Contest, actor: str, user: User) -> bool:
    """Takes someone out of an entrant of the wrong kind. True if that was a ranked one."""
    role = visibility.role_of(db, contest, user)
    if contest.is_over or not role.entrant or role.is_staff == (role.entrant.kind == "test"):
        return False
    teams.move(db, contest, user, None, actor)
    return role.is_staff


def set_organizer(db: Database, actor: User, user: User, is_organizer: bool) -> str:
    text = f"{user.email} is {'now' if is_organizer else 'no longer'} an organizer."
    with db.transaction():
        if user.is_organizer != is_organizer:
            users.change(db, user.id, is_organizer=is_organizer, promotions=actor.promotions + 1)
            audit.record(db, actor.email, "", Act.PROMOTED if is_organizer else Act.DEMOTED, person=user)
        user = accounts.reloaded(db, user)
        left = [each.config.title for each in listed(db) if _follow_role(db, each, actor.email, user)]
    return f"{text} They are no longer an entrant in {', '.join(left)}." if left else text


def add_assistant(db: Database, contest: Contest, actor: str, email: str) -> ChangeResult:
    user = accounts.named(db, email)
    if not user.is_proven:
        raise InputError(
            f"The address {user.email} is not confirmed, so anyone may have typed it. If you know that the"
            " account is theirs, confirm it under Accounts."
        )
    if visibility.is_staff(db, contest, user):
        return Unchanged(f"{user.email} is on the staff already.")
    users.add_assistant(db, contest.id, user.id)
    was_entered = _follow_role(db, contest, actor, user)
    audit.record(db, actor, contest.slug, Act.ADDED_ASSISTANT, person=user)
    effects = [Effect(f"{user.email} sees every entrant's sources and logs, and may give extensions.")]
    if was_entered:
        effects.append(Effect(f"{user.email} is no longer an entrant."))
    return Applied(f"{user.email} is now an assistant.", effects)


def remove_assistant(db: Database, contest: Contest, actor: str, user: User) -> ChangeResult:
    if not users.is_assistant(db, contest.id, user.id):
        return Unchanged(f"{user.email} is not an assistant.")
    users.remove_assistant(db, contest.id, user.id)
    _follow_role(db, contest, actor, user)
    audit.record(db, actor, contest.slug, Act.REMOVED_ASSISTANT, person=user)
    effect = Effect(f"{user.email} loses an assistant's access to the entrants' sources, logs and deadlines.")
    return Applied(f"{user.email} is no longer an assistant.", [effect])
