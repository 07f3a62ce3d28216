"""Teams. An entrant is a set of people, and one who enters alone is a team of one.

- People join and leave by themselves until the first deadline. An extension does not move that.
- Uploads stay with the team. A bot is withdrawn when its last member leaves.
- Someone who leaves keeps only the files that they sent, and the team's link stops working.
- An extension goes with the last member of its bot.
- What they used of the day's limits goes with them: see `uploads.counted_against`.
"""

import secrets

from judge.contests import finalists, joining, lifecycle, times, visibility
from judge.contests.boards.fields import entry_of
from judge.contests.contest import Contest, reloaded
from judge.contests.people import rulings
from judge.errors import NotAllowed
from judge.store import Database, audit, contests, entrants, places, uploads
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.store.users import User
from judge.text.names import name_key

NO_INVITATION = "This invitation is no longer valid. Ask the team for a new one."
LAST_MEMBER_LEFT = "Its last member has left."


def size_of(db: Database, team: Entrant) -> int:
    return len(entrants.members(db, team.id)) + len(places.awaited_by(db, team.id))


def list_key(label: str) -> str:
    """What two spellings of a team's name on a class list have in common."""
    return name_key(label).rstrip(".,; ")


def add_listed(db: Database, contest: Contest, label: str) -> Entrant:
    """Adds an empty team for a name on the class list."""
    name = joining.free_name(db, contest.id, f"Team {label}" if label.isdigit() else label)
    team = joining.add_entrant(db, contest.id, None, "ranked", name)
    entrants.change(db, team.id, listed_as=label)
    return team


def why_locked(db: Database, contest: Contest, user: User) -> str | None:
    """Why someone cannot start, join or leave a team, if they cannot."""
    role = visibility.role_of(db, contest, user)
    if contest.config.team_size == 1:
        return "This contest has no teams."
    if role.is_staff:
        return "Staff cannot be in a team."
    if reason := joining.why_not_admitted(db, contest, user):
        return reason
    if contest.stage.number or contest.phase(db.now()) in ("closed", "over"):
        return "Teams locked when entries closed. Ask the organizer for any change."
    return _why_fixed(db, contest, role.entrant) if role.entrant else None


def _why_fixed(db: Database, contest: Contest, team: Entrant) -> str | None:
    if team.listed_as:
        return "This team comes from the class list. Ask the organizer for any change."
    if entry_of(db, contest, team).is_disqualified:
        return "A team that is disqualified cannot be changed."
    return None


def why_cannot_join(db: Database, contest: Contest, user: User, team: Entrant) -> str | None:
    if reason := why_locked(db, contest, user) or _why_fixed(db, contest, team):
        return reason
    if size_of(db, team) >= contest.config.team_size:
        return f"This team is full: the limit is {contest.config.team_size} people."
    return None


def invite(
    db: Database, contest: Contest, user: User, name: str = "", invite_code: str = "", replaces: str = ""
) -> None:
    """Gives the user's team a link, if it has none or the one to replace. It may start the team."""
    with db.transaction():
        if reason := why_locked(db, contest := reloaded(db, contest), user):
            raise NotAllowed(reason)
        team = joining.join(db, contest, user, name, invite_code)
        if team.invitation in (None, replaces):
            entrants.change(db, team.id, invitation=secrets.token_urlsafe(16))


def join(db: Database, contest: Contest, user: User, invitation: str) -> None:
    with db.transaction():
        contest = reloaded(db, contest)
        team = entrants.by_invitation(db, contest.id, invitation)
        if not team:
            raise NotAllowed(NO_INVITATION)
        if visibility.role_of(db, contest, user).is_member(team.id):
            return
        if reason := why_cannot_join(db, contest, user, team):
            raise NotAllowed(reason)
        move(db, contest, user, team, user.email)


def leave(db: Database, contest: Contest, user: User, team_id: int) -> None:
    with db.transaction():
        contest = reloaded(db, contest)
        if not visibility.role_of(db, contest, user).is_member(team_id):
            return
        if reason := why_locked(db, contest, user):
            raise NotAllowed(reason)
        if len(entrants.members(db, team_id)) == 1:
            raise NotAllowed("You are the team's only member. Withdraw its bot, or join another team.")
        move(db, contest, user, None, user.email)


def move(db: Database, contest: Contest, user: User, team: Entrant | None, actor: str) -> None:
    """Puts someone in a team, or in none. The caller has decided that they may."""
    if former := reseat(db, contest, user, team):
        close_if_empty(db, contest, former, actor)


def reseat(db: Database, contest: Contest, user: User, team: Entrant | None) -> Entrant | None:
    """The first half of a move. It returns the team that they have left."""
    former = entrants.of_user(db, contest.id, user.id)
    if former and team and former.id == team.id:
        return None
    if former:
        entrants.end_membership(db, former.id, user.id)
        entrants.change(db, former.id, invitation=None)
    if team:
        entrants.add_member(db, contest.id, team.id, user.id)
    if former and team:
        take_extension_along(db, contest, former, team)
    contests.touch(db, contest.id)
    return former


def take_extension_along(db: Database, contest: Contest, former: Entrant, team: Entrant) -> None:
    """A running extension goes with the last member of its bot. A team that has a later one keeps that."""
    contest = reloaded(db, contest)
    granted = dict(contest.stage.extensions)
    if granted.get(former.id, 0) <= db.now() or size_of(db, former) or contest.stage.is_drawn:
        return
    granted[team.id] = max(granted.pop(former.id), granted.get(team.id, 0))
    lifecycle.set_extensions(db, contest, granted)
    until = times.in_words(granted[team.id], contest.config.zone)
    audit.record(db, "a change of team", contest.slug, Act.EXTENDED, bot=team, until=until)


def close_if_empty(db: Database, contest: Contest, team: Entrant, actor: str) -> None:
    """Withdraws the bot of a team that has nobody left, or deletes the team if nothing refers to it."""
    contest = reloaded(db, contest)
    if team.kind != "ranked" or size_of(db, team) or contest.is_over:
        return
    sent = uploads.of_entrant(db, team.id)
    # An upload that still waits for its trial has an earlier time, so the withdrawal outlasts it.
    if any(not each.is_practice and each.status != "rejected" for each in sent):
        rulings.apply(db, contest, actor, team, "withdraw", LAST_MEMBER_LEFT)
        finalists.follow(db, reloaded(db, contest))
    elif not (sent or entrants.events(db, contest.id, team.id) or team.id in contest.stage.extensions):
        entrants.delete(db, team.id)
