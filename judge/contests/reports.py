"""What the organizer looks through and takes away: everyone's standing, flags, and contact lists."""

from collections import defaultdict
from itertools import islice
from typing import Any, NamedTuple

from judge.contests.boards.fields import entry_of, present_roster
from judge.contests.boards.roster import Entry
from judge.contests.boards.standings import overall
from judge.contests.contest import Contest
from judge.contests.people.own_work import OwnWork
from judge.contests.uploads.answer_files import UNGRADED
from judge.matches.bots.admitting import languages_of, read_upload
from judge.matches.bots.starters import starters_of
from judge.store import Database, boards, entrants
from judge.store.boards import Board, Line
from judge.store.entrants import Entrant
from judge.store.users import User


class EntrantSummary(NamedTuple):
    entrant: Entrant
    people: list[User]
    entry: Entry
    flags: list[str]


def entrant_summaries(db: Database, contest: Contest) -> list[EntrantSummary]:
    roster = present_roster(db, contest)
    flags = flags_of(db, contest)
    return [
        EntrantSummary(each, entrants.members(db, each.id), roster.get(each.id, Entry()), flags[each.id])
        for each in entrants.of_contest(db, contest.id)
        if each.kind in ("ranked", "test")
    ]


def summary_of(db: Database, contest: Contest, entrant: Entrant, flags: list[str]) -> EntrantSummary:
    return EntrantSummary(entrant, entrants.members(db, entrant.id), entry_of(db, contest, entrant), flags)


def flags_of(db: Database, contest: Contest) -> dict[int, list[str]]:
    flags = defaultdict(list)
    names = entrants.names(db, contest.id)
    for entrant, act in entrants.forbidden_acts(db, contest.id):
        flags[entrant].append(f"Forbidden act: {act}")
    for entrant in entrants.ranked_with_an_organizer(db, contest.id):  # as released data may have
        flags[entrant].append("One of its members is an organizer, who sees every source.")
    senders = defaultdict(list)
    for entrant, program in entrants.programs_sent(db, contest.id):
        senders[program].append(entrant)
    senders.pop(UNGRADED.digest(), None)
    for starter in starters_of(
        game := contest.game, languages_of(game)
    ).values():  # everybody begins with these
        source = read_upload(game, starter.name, starter.text.encode())
        senders.pop(source.digest(), None)
    own_work = OwnWork(db, lambda taken: (each.program for each in taken))
    for program, group in senders.items():
        origins = {each: own_work.origins(each, {program}).keys() for each in group} if len(group) > 1 else {}
        for entrant, own in origins.items():
            strangers = (names[other] for other in group if own.isdisjoint(origins[other]))
            if others := list(islice(strangers, 6)):
                more = " and more" if len(others) > 5 else ""
                flags[entrant].append(f"Sent the same program as {', '.join(others[:5])}{more}.")
    return flags


def deciding_boards(db: Database, contest: Contest) -> list[Board]:
    """The final board, or else the latest, of each stage that has begun, hidden or not."""
    stored = boards.of_contest(db, contest.id)
    latest = {board.stage: board for board in stored if board.kind not in ("preview", "frozen")}
    return list(latest.values())


def overall_ranks(db: Database, contest: Contest) -> list[tuple[int, Board, Line]]:
    """Everyone's rank over all stages, renumbered without the disqualified entrants."""
    out = {id for id, entry in present_roster(db, contest).items() if entry.is_disqualified}
    places = (each for each in overall(db, deciding_boards(db, contest)) if each[1].entrant not in out)
    return [(rank, board, line) for rank, (board, line) in enumerate(places, 1)]


def ranking(
    db: Database, contest: Contest, top: int | None = None, contacts: bool = False
) -> list[dict[str, Any]]:
    """The ranking over all stages, with each entrant's figures from the last stage that has any.

    With `contacts`, a team has a row for each member.
    """
    found = {each.entrant.id: each for each in entrant_summaries(db, contest)}
    figures = {
        line.entrant: {"figures_from": contest.stage_title(board.stage), **line.figures}
        for board in deciding_boards(db, contest)
        for line in boards.content(db, board).lines
        if line.figures
    }
    rows = []
    for rank, board, line in overall_ranks(db, contest)[:top]:
        entrant, people, entry, _ = found[line.entrant]
        row = {
            "rank": rank,
            "name": entrant.name,
            "stage": contest.stage_title(board.stage),
            "final": board.kind == "final" and board.is_complete,
        }
        persons = [
            {"person": user.name, "email": user.email, "email_confirmed": user.is_confirmed or user.is_proven}
            for user in people
            if contacts
        ]
        rest = {"withdrawn": entry.is_withdrawn} | figures.get(line.entrant, {})
        rows += [row | person | rest for person in persons or [{}]]
    return rows
