"""The grade file: a row for everyone who is listed or has entered."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct, to_builtins

from judge.contests import reports, times, visibility
from judge.contests.boards.fields import present_roster
from judge.contests.boards.roster import Entry
from judge.contests.contest import Contest
from judge.contests.people.lookup import entrant_of
from judge.courses.marks import BaselineRecord, Marker, records_on
from judge.store import Database, entrants, marks, places, uploads, users
from judge.store.entrants import Entrant
from judge.store.places import Place
from judge.text.names import name_key
from judge.text.spreadsheets import to_csv, to_xlsx
from judge.text.words import number


class Grade(Struct, frozen=True, kw_only=True):
    email: str
    name: str
    id: str
    team: str | None
    rank: int | None
    submitted_at: str | None  # of the version that counts
    baselines: dict[str, BaselineRecord]
    bot: str | None
    state: str
    points: float | None  # the first figure of its line on the board
    extended_to: str | None
    listed: bool
    confirmed: bool  # the account's address is proven
    final: bool  # the last stage is decided, and no late upload can change the mark
    mark: float | None  # without `[marks]`, the points
    days_late: int  # of the version that earns it
    mark_reason: str | None  # if staff have set it


class _Student(NamedTuple):
    email: str
    name: str
    place: Place | None
    user_id: int | None
    entrant: Entrant | None
    is_confirmed: bool


def _students(db: Database, contest: Contest) -> Iterator[_Student]:
    """Everyone on the class list, in its order, and then the entrants who are not on it."""
    present = {
        each.user_id: each for each in entrants.members_of_contest(db, contest.id) if each.left_at is None
    }
    listed = places.of_contest(db, contest.id)
    claimed = {each.user_id for each in listed}
    # Where no place is needed to enter, someone may have done so under a listed address without proving it.
    unproven = {each.email: id for id, each in present.items() if id not in claimed}
    for place in listed:
        member = present.pop(place.user_id or unproven.get(place.email, 0), None)
        entrant = entrants.by_id(db, member.entrant_id) if member else entrant_of(db, place)
        account = users.by_id(db, place.user_id or 0) or member
        name = place.name or (account.name if account else "")
        user_id = member.user_id if member else place.user_id
        yield _Student(place.email, name, place, user_id, entrant, bool(place.user_id))
    for member in present.values():
        user = users.by_id(db, member.user_id)
        if user and not visibility.is_staff(db, contest, user):
            yield _Student(
                user.email, user.name, None, user.id, entrants.by_id(db, member.entrant_id), user.is_proven
            )


class _Grader:
    def __init__(self, db: Database, contest: Contest) -> None:
        self._db = db
        self._contest = contest
        self._roster = present_roster(db, contest)
        self._records = records_on(db, contest, reports.deciding_boards(db, contest))
        self._lines = {
            line.entrant: (rank, board, line) for rank, board, line in reports.overall_ranks(db, contest)
        }
        marking = contest.config.marks
        self._marker = Marker(db, contest, marking, is_public=False) if marking else None

    def grade_of(self, student: _Student) -> Grade:
        db = self._db
        contest = self._contest
        place = student.place
        entrant = student.entrant if student.entrant and student.entrant.kind == "ranked" else None
        key = entrant.id if entrant else 0
        rank, board, line = self._lines.get(key, (None, None, None))
        columns = contest.formats[board.stage].columns if board else ()
        points = line.figures[columns[0].key] if line and columns else None
        mark = self._marker.mark_of(key) if self._marker else None
        worked_out = number(mark.best.total) if mark else points
        chosen = marks.set_mark_of(db, contest.id, place.id if place else None, student.user_id)
        days_late = mark.best.days_late if mark else 0
        submission = mark.best.submission if mark and days_late else self._roster.get(key, Entry()).submission
        counted = uploads.by_id(db, submission or 0)
        records = {baseline: own.get(key, BaselineRecord()) for baseline, own in self._records.items()}
        if mark and days_late:
            records = {each: mark.best.records.get(name_key(each), BaselineRecord()) for each in records}
        zone = contest.config.zone
        return Grade(
            email=student.email,
            name=student.name,
            id=place.student_id if place else "",
            team=self._team_of(place, entrant),
            rank=rank,
            submitted_at=times.as_iso(counted.received_at, zone) if counted else None,
            baselines=records,
            bot=entrant.name if entrant else None,
            state=self._state_of(student, key, days_late),
            points=points,
            extended_to=times.as_iso(contest.extensions[key], zone) if key in contest.extensions else None,
            listed=place is not None,
            confirmed=student.is_confirmed,
            final=mark.is_final if mark else contest.in_last_stage and contest.stage.is_decided,
            mark=number(chosen.mark) if chosen else worked_out,
            days_late=days_late,
            mark_reason=chosen.reason if chosen else None,
        )

    def _team_of(self, place: Place | None, entrant: Entrant | None) -> str | None:
        if entrant and entrant.listed_as:
            return entrant.listed_as
        if place and place.team:
            return place.team
        return entrant.name if entrant and self._contest.config.team_size > 1 else None

    def _state_of(self, student: _Student, entrant: int, days_late: int) -> str:
        entry = self._roster.get(entrant, Entry())
        if days_late and not entry.takes_part:
            return "sent late"
        if entrant in self._roster or uploads.of_entrant(self._db, entrant):
            return entry.state
        has_sent = student.user_id and uploads.sent_by(self._db, self._contest.id, student.user_id)
        return "left their team" if has_sent else "nothing sent"


def grades(db: Database, contest: Contest) -> list[Grade]:
    return list(map(_Grader(db, contest).grade_of, _students(db, contest)))


def _with_records_spread(values: dict[str, Any]) -> dict[str, Any]:
    """A row's cells by heading, with three for each baseline in the place of `baselines`."""
    cells = {}
    for key, value in values.items():
        if key != "baselines":
            cells[key] = value
            continue
        cells |= {f"{name} {kind}": count for name, record in value.items() for kind, count in record.items()}
    return cells


def _as_table(rows: list[Grade]) -> tuple[list[str], list[list[Any]]]:
    table = [_with_records_spread(to_builtins(each)) for each in rows]
    headings = list(table[0]) if table else [key for key in Grade.__struct_fields__ if key != "baselines"]
    return headings, [list(each.values()) for each in table]


def as_csv(rows: list[Grade]) -> str:
    return to_csv(*_as_table(rows))


def as_xlsx(rows: list[Grade]) -> bytes:
    return to_xlsx(*_as_table(rows))
