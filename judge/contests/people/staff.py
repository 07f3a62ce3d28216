"""Organizers and assistants. They see every source, so nobody is staff and in a ranked team at once.

Someone who leaves the staff returns to their team on the class list, or else to the one that they had left.
"""

from functools import partial

from judge.contests import changes, finalists, joining, visibility
from judge.contests.boards.fields import entry_of
from judge.contests.changes import Applied, Approval, ChangeResult, Unchanged
from judge.contests.contest import Contest, listed, reloaded
from judge.contests.effects import Effect, Snapshot, effects_between
from judge.contests.people import rulings, teams
from judge.errors import InputError
from judge.people import accounts
from judge.store import Database, audit, entrants, places, users
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.store.users import User


def _follow_role(db: Database, contest: Contest, actor: str, user: User) -> list[Effect]:
    """Moves someone whose role has changed out of their team, or back into it."""
    role = visibility.role_of(db, contest, user)
    is_ranked = role.entrant is not None and role.entrant.kind == "ranked"
    if role.is_staff and role.entrant and is_ranked and not contest.is_over:
        return _leave_team(db, contest, actor, user, role.entrant)
    if role.is_staff or is_ranked:
        return []
    if role.entrant and not contest.is_over:
        teams.move(db, contest, user, None, actor)
    team = _team_to_return_to(db, contest, user)
    return _return_to_team(db, contest, actor, user, team) if team else []


def _leave_team(db: Database, contest: Contest, actor: str, user: User, team: Entrant) -> list[Effect]:
    entrants.mark_leaving_for_staff(db, team.id, user.id)
    teams.move(db, contest, user, None, actor)
    text = f"{user.email} is no longer an entrant."
    if not entrants.by_id(db, team.id):  # it had no other member and no upload
        return [Effect(text)]
    text += " If they leave the staff while this team has room, they return to it:"
    return [Effect(text, ((team.name, ""),))]


def _team_to_return_to(db: Database, contest: Contest, user: User) -> Entrant | None:
    """The class list comes first, since it may have changed while they were on the staff."""
    former = entrants.left_for_staff(db, contest.id, user.id)
    place = places.of_user(db, contest.id, user.id)
    if place and place.team and not contest.is_over:
        return _listed_team(db, contest, place.team)
    is_taken_out = place and not place.team and former and former.listed_as
    return None if is_taken_out else former


def _listed_team(db: Database, contest: Contest, label: str) -> Entrant:
    """The team with this name on the class list. One that was deleted for being empty is made again."""
    for team in entrants.of_contest(db, contest.id):
        if (
            team.kind == "ranked"
            and team.listed_as
            and teams.list_key(team.listed_as) == teams.list_key(label)
        ):
            return team
    return teams.add_listed(db, contest, label)


def _return_to_team(db: Database, contest: Contest, actor: str, user: User, team: Entrant) -> list[Effect]:
    named = ((team.name, ""),)
    if joining.why_not_admitted(db, contest, user):
        return [
            Effect(f"{user.email} may not enter this contest, so they do not return to this team:", named)
        ]
    if teams.size_of(db, team) >= contest.config.team_size:
        return [Effect(f"{user.email} does not return to this team, since it is full:", named)]
    teams.move(db, contest, user, team, actor)
    audit.record(db, actor, contest.slug, Act.PUT_IN_TEAM, person=user, bot=team)
    effects = [Effect(f"{user.email} returns to this team, and sees all its work:", named)]
    if not contest.is_over and _is_withdrawn_for_being_empty(db, contest, team):
        effects += rulings.apply(db, reloaded(db, contest), actor, team, "reinstate").effects
    return effects


def _is_withdrawn_for_being_empty(db: Database, contest: Contest, team: Entrant) -> bool:
    """Whether that alone keeps a bot out. What its members or an organizer decided stands."""
    entry = entry_of(db, contest, team)
    if (
        not entry.is_withdrawn
        or entry.is_disqualified
        or entry.player in entrants.erased_players(db, contest.id)
    ):
        return False
    withdrawals = [each for each in entrants.events(db, contest.id, team.id) if each.kind == "withdraw"]
    return withdrawals[-1].reason == teams.LAST_MEMBER_LEFT


def set_organizer(db: Database, actor: User, user: User, is_organizer: bool, token: str = "") -> ChangeResult:
    """Raises `NeedsApproval` if that changes a team, unless `token` is of its preview."""
    change = partial(_set_organizer, db, actor, user, is_organizer)
    return changes.make_on_site(db, change, Approval(0, token))


def _set_organizer(db: Database, actor: User, user: User, is_organizer: bool) -> ChangeResult:
    if accounts.reloaded(db, user).is_organizer == is_organizer:
        return Unchanged(f"{user.email} is {'already' if is_organizer else 'not'} an organizer.")
    users.change(db, user.id, is_organizer=is_organizer, promotions=actor.promotions + 1)
    audit.record(db, actor.email, "", Act.PROMOTED if is_organizer else Act.DEMOTED, person=user)
    user = accounts.reloaded(db, user)
    theirs = {each.contest_id for each in entrants.memberships_of(db, user.id)}
    theirs |= {each.contest_id for each in places.of_person(db, user.email, user.id)}
    effects = []
    for contest in (each for each in listed(db) if each.id in theirs):
        before = Snapshot(db, contest)
        if found := _follow_role(db, contest, actor.email, user):
            finalists.follow(db, reloaded(db, contest))
            found += effects_between(before, Snapshot(db, reloaded(db, contest)))
            effects += [Effect(f"{contest.config.title}: {each.text}", each.items) for each in found]
    return Applied(f"{user.email} is {'now' if is_organizer else 'no longer'} an organizer.", effects)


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
    moves = _follow_role(db, contest, actor, user)
    audit.record(db, actor, contest.slug, Act.ADDED_ASSISTANT, person=user)
    effect = Effect(f"{user.email} sees every entrant's sources and logs, and may give extensions.")
    return Applied(f"{user.email} is now an assistant.", [effect, *moves])


def remove_assistant(db: Database, contest: Contest, actor: str, user: User) -> ChangeResult:
    if not users.is_assistant(db, contest.id, user.id):
        return Unchanged(f"{user.email} is not an assistant.")
    users.remove_assistant(db, contest.id, user.id)
    audit.record(db, actor, contest.slug, Act.REMOVED_ASSISTANT, person=user)
    moves = _follow_role(db, contest, actor, user)
    effect = Effect(f"{user.email} loses an assistant's access to the entrants' sources, logs and deadlines.")
    return Applied(f"{user.email} is no longer an assistant.", [effect, *moves])
