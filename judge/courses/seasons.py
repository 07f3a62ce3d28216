"""Takes a contest's people and their bots along into its copy."""

import secrets

from judge.contests import joining, visibility
from judge.contests.boards.fields import players_now, present_roster
from judge.contests.boards.roster import Entry
from judge.contests.contest import Contest
from judge.store import Database, audit, contests, entrants, places, uploads, users
from judge.store.audit import Act
from judge.store.entrants import Entrant


def carry_over(db: Database, old: Contest, new: Contest, actor: str) -> None:
    """Copies the assistants, the class list, the teams, and the versions in play. Results stay behind.

    A disqualified entrant is left out, and a withdrawn one comes without a bot.
    """
    for assistant in users.assistants_of(db, old.id):
        users.add_assistant(db, new.id, assistant.id)
    roster = present_roster(db, old)
    teams = {}  # the new entrants, by the old
    for entrant in entrants.of_contest(db, old.id):
        is_out = entrant.kind != "ranked" or roster.get(entrant.id, Entry()).is_disqualified
        if not is_out and (team := _same_team(db, new, entrant)):
            teams[entrant.id] = team
    for place in places.of_contest(db, old.id):
        places.add(
            db,
            contest_id=new.id,
            email=place.email,
            name=place.name,
            student_id=place.student_id,
            team=place.team,
            user_id=place.user_id,
            entrant_id=teams.get(place.entrant_id or 0),
            link=place.link and secrets.token_urlsafe(16),
        )
    active = {id: entry for id, entry in roster.items() if entry.is_active and id in teams}
    if old.formats[0].takes_answers:  # they answer cases that the new contest does not have
        active = {}
    for id, players in players_now(db, old, active).items():
        for submission in filter(None, map(active[id].versions.get, players)):
            _send_again(db, new, submission, teams[id])
    contests.add_season(db, new.id, follows=old.id)
    audit.record(db, actor, new.slug, Act.CARRIED_OVER, count=len(teams), source=old.slug)
    contests.touch(db, new.id)


def _same_team(db: Database, new: Contest, entrant: Entrant) -> int | None:
    """Adds an entrant with the same name and people, unless it has nobody left."""
    people = [
        each
        for each in entrants.members(db, entrant.id)
        if not each.is_erased and not visibility.is_staff(db, new, each)
    ]
    if not people and not places.awaited_by(db, entrant.id):
        return None
    team = joining.add_entrant(db, new.id, None, "ranked", entrant.name)
    entrants.change(
        db,
        team.id,
        name_is_locked=entrant.name_is_locked,
        listed_as=entrant.listed_as,
        takes_challenges=entrant.takes_challenges,
    )
    for each in people:
        entrants.add_member(db, new.id, team.id, each.id)
    return team.id


def _send_again(db: Database, new: Contest, submission_id: int, entrant_id: int) -> None:
    """Queues an upload for its trial, since the copy may have a newer version of the game."""
    old = uploads.by_id(db, submission_id)
    assert old
    uploads.add(
        db,
        entrant_id=entrant_id,
        player=entrants.player_for(db, entrant_id, old.program),
        received_at=db.now(),
        file_name=old.file_name,
        original=old.original,
        is_practice=False,
        sent_by=old.sent_by,
        opponent=new.game.sparring_partner,
        is_free=True,
        note=old.note,
    )
