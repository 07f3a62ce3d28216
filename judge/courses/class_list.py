"""The organizer's changes to a class list and to teams. Each is one transaction, so none is half made."""

import secrets
from collections import defaultdict
from typing import NamedTuple

from judge.contests import visibility
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest
from judge.contests.effects import Effect
from judge.contests.people import lookup, teams
from judge.courses import enrolment
from judge.courses.class_list_file import MAX_PEOPLE, ClassList, ListedPerson
from judge.errors import InputError
from judge.people import accounts
from judge.store import Database, audit, contests, entrants, places, uploads, users
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.store.places import Place
from judge.store.users import User

_FIELDS = {"email": "address", "name": "name", "student_id": "id", "team": "team"}


class ImportReport(NamedTuple):
    """The addresses that an import touches, each with what happens to it."""

    added: list[tuple[str, str]]
    updated: list[tuple[str, str]]
    moved: list[tuple[str, str]]  # the updated people whose place another account held
    removed: list[tuple[str, str]]
    missing: list[tuple[str, str]]  # on the list, not in the file, and kept

    @property
    def has_changes(self) -> bool:
        return bool(self.added or self.updated or self.removed)

    @property
    def effects(self) -> list[Effect]:
        texts = (
            "These people are added:",
            "These are updated:",
            "These places move to a new address, with a new one-time link:",
            "These are taken off the list, and out of their teams:",
            "These are not in the file, and stay on the list:",
        )
        return [Effect(text, tuple(people)) for text, people in zip(texts, self, strict=True) if people]

    @property
    def result(self) -> ChangeResult:
        counts = f"{len(self.added)} added, {len(self.updated)} updated, {len(self.removed)} removed"
        message = f"The class list is imported: {counts}."
        return Applied(message, self.effects) if self.has_changes else Unchanged(message)


def import_list(
    db: Database, contest: Contest, actor: str, class_list: ClassList, removes_missing: bool
) -> tuple[ImportReport, ChangeResult]:
    """Imports a class list, and keeps the teacher's choices for the next file."""
    report = _import(db, contest, actor, class_list, removes_missing)
    habits = class_list.habits()
    if habits == places.habits(db, contest.id):
        return report, report.result
    places.keep_habits(db, contest.id, habits)
    audit.record(db, actor, contest.slug, Act.CHANGED_LIST_HABITS)
    effects = [*report.effects, Effect("Your choices are remembered for this contest's next files.")]
    return report, Applied(report.result.message, effects)


def _import(
    db: Database, contest: Contest, actor: str, class_list: ClassList, removes_missing: bool
) -> ImportReport:
    """People are matched by address, or else by id. An empty name or id leaves the listed one as it is."""
    report = ImportReport([], [], [], [], [])
    in_file = {each.email for each in class_list.people}
    before = places.of_contest(db, contest.id)
    unmatched = {each.email: each for each in before}
    by_id = {each.student_id: each.email for each in before if each.student_id and each.email not in in_file}
    vacated = []
    for person in class_list.people:
        place = unmatched.pop(person.email, None) or unmatched.pop(by_id.get(person.student_id, ""), None)
        if not place:
            _add(db, contest, person)
            report.added.append((person.email, ", ".join(filter(None, person[2:]))))
        elif changes := _update(db, place, person):
            report.updated.append((person.email, changes))
            if person.email != place.email and (holder := _other_holder(db, place, person.email)):
                team = _take_back(db, contest, place)
                report.moved.append((person.email, _move_in_words(holder, team)))
                vacated.append(team)
    for place in unmatched.values():
        if removes_missing:
            _remove(db, contest, actor, place)
        (report.removed if removes_missing else report.missing).append((place.email, place.name))
    if not report.has_changes:
        return report
    if len(listed := places.of_contest(db, contest.id)) > MAX_PEOPLE:
        raise InputError(f"The list would be too long: the limit is {MAX_PEOPLE:,} people.")
    for place in listed:
        if not place.user_id and (user := accounts.find(db, place.email)) and user.is_proven:
            enrolment.claim(db, contest, place, user)
    for team in filter(None, vacated):  # the new holder may have kept a bot of their own
        if entrants.by_id(db, team.id):
            teams.close_if_empty(db, contest, team, actor)
    rows = {each.email: each.row for each in class_list.people}
    _form_teams(db, contest, actor, {each.id: each.team for each in before}, rows)
    contests.touch(db, contest.id)
    audit.record(
        db,
        actor,
        contest.slug,
        Act.IMPORTED_CLASS_LIST,
        added=len(report.added),
        updated=len(report.updated),
        removed=len(report.removed),
    )
    return report


def _add(db: Database, contest: Contest, person: ListedPerson) -> None:
    values = {key: getattr(person, key) or "" for key in _FIELDS}
    places.add(db, contest_id=contest.id, link=secrets.token_urlsafe(16), **values)


def _update(db: Database, place: Place, person: ListedPerson) -> str:
    """Updates a place from a row of the list, and returns the changes in words."""
    given = {key: getattr(person, key) for key in _FIELDS}
    changed = {
        key: value
        for key, value in given.items()
        if value is not None and (value or key == "team") and value != getattr(place, key)
    }
    if changed:
        # The old link may have gone to the wrong address.
        link = secrets.token_urlsafe(16) if place.link and "email" in changed else place.link
        places.change(db, place.id, link=link, **changed)
    return "; ".join(
        f"{_FIELDS[key]} {getattr(place, key) or 'none'} → {value or 'none'}"
        for key, value in changed.items()
    )


def _other_holder(db: Database, place: Place, email: str) -> User | None:
    """The account that holds a place, unless it has proven this address."""
    holder = users.by_id(db, place.user_id) if place.user_id else None
    return None if holder and holder.is_proven and holder.email == email else holder


def _team_through(db: Database, contest: Contest, place: Place) -> Entrant | None:
    """The team that someone has through their place. In an open contest, one who entered alone needs none."""
    team = lookup.entrant_of(db, place)
    is_through_place = (
        team and team.kind == "ranked" and (team.listed_as or contest.config.access == "roster")
    )
    return team if is_through_place else None


def _take_back(db: Database, contest: Contest, place: Place) -> Entrant | None:
    """Makes a place unclaimed again. Returns the team in which it keeps its seat."""
    if team := _team_through(db, contest, place):
        enrolment.seat(db, contest, place, None)
    places.change(db, place.id, user_id=None, entrant_id=team and team.id, link=secrets.token_urlsafe(16))
    return team


def _move_in_words(holder: User, team: Entrant | None) -> str:
    if not team:
        return f"takes the place from the account {holder.email}."
    return (
        f"takes the place in {team.name}, with its uploads, from the account {holder.email},"
        " which leaves that team and no longer sees its work."
    )


def _remove(db: Database, contest: Contest, actor: str, place: Place) -> None:
    if not contest.is_over and (team := _team_through(db, contest, place)):
        enrolment.seat(db, contest, place, None)
        teams.close_if_empty(db, contest, team, actor)
    places.delete(db, place.id)


def _form_teams(
    db: Database, contest: Contest, actor: str, before: dict[int, str], rows: dict[str, int]
) -> None:
    """Moves the people whose team on the list has changed. `before` has the earlier teams, by place."""
    wanted: dict[str, list[Place]] = defaultdict(list)
    for place in places.of_contest(db, contest.id):
        wanted[teams.list_key(place.team)].append(place)
    unplaced = wanted.pop("", [])
    known = {}
    for team in entrants.of_contest(db, contest.id):
        if team.kind == "ranked" and teams.list_key(team.listed_as) in wanted:
            known[teams.list_key(team.listed_as)] = team
        elif team.kind == "ranked" and team.listed_as:
            entrants.change(db, team.id, listed_as="")
    formed = {}
    moves = []
    for key, people in wanted.items():
        if movers := [each for each in people if teams.list_key(before.get(each.id, "")) != key]:
            team = (
                known.get(key)
                or _team_of_their_own(db, people)
                or teams.add_listed(db, contest, people[0].team)
            )
            entrants.change(db, team.id, listed_as=people[0].team, invitation=None)
            formed[key] = team
            moves += [(each, team) for each in movers]
    leavers = [each for each in unplaced if teams.list_key(before.get(each.id, "")) in known]
    teams_left = [lookup.entrant_of(db, each) for each in (*(place for place, _ in moves), *leavers)]
    for place, target in (*moves, *((each, None) for each in leavers)):
        enrolment.seat(db, contest, place, target)
    # Only now, since a team whose members are all replaced may have been empty in between.
    for former in {each.id: each for each in teams_left if each}.values():
        teams.close_if_empty(db, contest, former, actor)
    for key, team in formed.items():
        if (size := teams.size_of(db, team)) > contest.config.team_size:
            numbers = ", ".join(str(rows[each.email]) for each in wanted[key][:20] if each.email in rows)
            raise InputError(
                f"Rows {numbers}: the team {wanted[key][0].team} would have {size} people, but this contest's"
                f" team_size is {contest.config.team_size}. Raise that, or change the column of teams."
            )


def _team_of_their_own(db: Database, people: list[Place]) -> Entrant | None:
    """An entrant that has only people of this team, so that their work so far goes on."""
    found = [team for each in people if (team := lookup.entrant_of(db, each))]
    own = [
        team
        for team in found
        if team.kind == "ranked" and not team.listed_as and teams.size_of(db, team) == found.count(team)
    ]

    def latest_entry_at(team: Entrant) -> float:
        sent = (each for each in uploads.of_entrant(db, team.id) if not each.is_practice)
        return max((each.received_at for each in sent if each.status != "rejected"), default=0)

    return max(own, key=latest_entry_at, default=None)


def move_person(
    db: Database, contest: Contest, actor: str, email: str, team: Entrant, joins: bool
) -> ChangeResult:
    """Puts someone in a team or takes them out of it, even after teams have locked."""
    place, user = lookup.find_person(db, contest, email)
    who = place.email if place else accounts.tidy_email(email)
    former = entrants.of_user(db, contest.id, user.id) if user else place and lookup.entrant_of(db, place)
    if joins == bool(former and former.id == team.id):
        return Unchanged(f"Nothing has changed: {who} is {'already' if joins else 'not'} in {team.name}.")
    if team.kind != "ranked" or (user and visibility.is_staff(db, contest, user)):
        raise InputError("Staff cannot be in a team.")
    if joins and user:
        lookup.require_admitted(db, contest, user)
    if joins and teams.size_of(db, team) >= contest.config.team_size:
        raise InputError(f"{team.name} is full: this contest's team_size is {contest.config.team_size}.")
    if user:
        teams.move(db, contest, user, team if joins else None, actor)
    elif place:
        enrolment.seat(db, contest, place, team if joins else None)
    if former and not user:
        teams.close_if_empty(db, contest, former, actor)
    if place:
        places.change(db, place.id, team=team.listed_as if joins else "")
    person = user or place
    assert person
    audit.record(
        db, actor, contest.slug, Act.PUT_IN_TEAM if joins else Act.TOOK_OUT_OF_TEAM, person=person, bot=team
    )
    effects = (
        [Effect(f"{who} leaves this team, and no longer sees its work:", ((former.name, ""),))]
        if former
        else []
    )
    if joins:
        effects.append(Effect(f"{who} joins this team, and sees all its work:", ((team.name, ""),)))
    return Applied("The team is changed.", effects)
