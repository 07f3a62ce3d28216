"""The grade file: a row for everyone who is listed or has entered."""

from typing import Any

from msgspec import Struct, to_builtins

from judge.contests import reports, times, visibility
from judge.contests.boards.fields import present_roster
from judge.contests.boards.roster import Entry
from judge.contests.contest import Contest
from judge.contests.people.lookup import entrant_of
from judge.store import Database, boards, entrants, places, uploads, users
from judge.store.entrants import Entrant
from judge.text.spreadsheets import to_csv


class BaselineRecord(Struct, frozen=True):
    wins: int = 0
    draws: int = 0
    losses: int = 0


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
    final: bool  # the last stage is decided


def _records(db: Database, contest: Contest) -> dict[str, dict[int, BaselineRecord]]:
    """The records against baselines, by baseline and entrant.

    Each is from the latest stage in which the two met.
    """
    names = entrants.names(db, contest.id)
    found: dict[str, dict[int, BaselineRecord]] = {
        each.name: {} for each in entrants.baselines(db, contest.id)
    }
    for board in reports.deciding_boards(db, contest):
        content = boards.content(db, board)
        for row in content.baselines:
            own = found.setdefault(names[content.roll.entrants[row.player]], {})
            own |= {
                content.roll.entrants[player]: BaselineRecord(*each) for player, each in row.records.items()
            }
    return found


def grades(db: Database, contest: Contest) -> list[Grade]:
    """Everyone's row, in the order of the class list. Entrants who are not listed come last."""
    roster = present_roster(db, contest)
    records = _records(db, contest)
    lines = {line.entrant: (rank, board, line) for rank, board, line in reports.overall_ranks(db, contest)}
    present = {
        each.user_id: each for each in entrants.members_of_contest(db, contest.id) if each.left_at is None
    }

    zone = contest.config.zone

    def grade(email: str, name: str, id: str, team: str, entrant: Entrant | None, **flags: bool) -> Grade:
        entrant = entrant if entrant and entrant.kind == "ranked" else None
        key = entrant.id if entrant else 0
        entry = roster.get(key, Entry())
        rank, board, line = lines.get(key, (None, None, None))
        counted = uploads.by_id(db, entry.submission or 0)
        columns = contest.formats[board.stage].columns if board else ()
        return Grade(
            email=email,
            name=name,
            id=id,
            team=(entrant.listed_as if entrant else "")
            or team
            or (entrant.name if entrant and contest.config.team_size > 1 else None),
            rank=rank,
            submitted_at=times.as_iso(counted.received_at, zone) if counted else None,
            baselines={baseline: own.get(key, BaselineRecord()) for baseline, own in records.items()},
            bot=entrant.name if entrant else None,
            state=entry.state if key in roster or uploads.of_entrant(db, key) else "nothing sent",
            points=line.figures[columns[0].key] if line and columns else None,
            extended_to=times.as_iso(contest.extensions[key], zone) if key in contest.extensions else None,
            final=contest.in_last_stage and contest.stage.is_decided,
            **flags,
        )

    rows = []
    listed = places.of_contest(db, contest.id)
    claimed = {each.user_id for each in listed}
    # Where no place is needed to enter, someone may have done so under a listed address without proving it.
    unproven = {each.email: id for id, each in present.items() if id not in claimed}
    for place in listed:
        member = present.pop(place.user_id or unproven.get(place.email, 0), None)
        entrant = entrants.by_id(db, member.entrant_id) if member else entrant_of(db, place)
        account = users.by_id(db, place.user_id or 0) or member
        name = place.name or (account.name if account else "")
        rows.append(
            grade(
                place.email,
                name,
                place.student_id,
                place.team,
                entrant,
                listed=True,
                confirmed=bool(place.user_id),
            )
        )
    for member in present.values():
        user = users.by_id(db, member.user_id)
        entrant = entrants.by_id(db, member.entrant_id)
        if user and not visibility.is_staff(db, contest, user):
            rows.append(grade(user.email, user.name, "", "", entrant, listed=False, confirmed=user.is_proven))
    return rows


def _with_records_spread(values: dict[str, Any]) -> dict[str, Any]:
    """A row's cells by heading, with three for each baseline in the place of `baselines`."""
    cells = {}
    for key, value in values.items():
        if key != "baselines":
            cells[key] = value
            continue
        cells |= {f"{name} {kind}": count for name, record in value.items() for kind, count in record.items()}
    return cells


def as_csv(rows: list[Grade]) -> str:
    table = [_with_records_spread(to_builtins(each)) for each in rows]
    headings = list(table[0]) if table else [key for key in Grade.__struct_fields__ if key != "baselines"]
    return to_csv(headings, (list(each.values()) for each in table))
