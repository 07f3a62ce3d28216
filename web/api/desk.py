"""What only an organizer sees."""

from typing import Any

from judge.contests import reports
from judge.contests.boards.cutoffs import cutoffs
from judge.health import status
from judge.store import boards, entrants, notices, uploads
from web.api import shapes
from web.api.routing import endpoint
from web.contest.board_versions import versions_on
from web.contest.published import board_name, rows_of
from web.core.context import contest_at, db, site


@endpoint("GET", "/contests/<slug>/desk", "organizer")
def desk(slug: str) -> shapes.DeskJson:
    """The hidden standings and how sure they are, the entrants, and the queue."""
    contest = contest_at(slug)
    state = status.read(db())
    names = entrants.names(db(), contest.id)
    hidden = []
    for board in reports.deciding_boards(db(), contest):
        content = boards.content(db(), board)
        rows: list[Any] = rows_of(content, names, versions_on(contest, board).numbers, with_intervals=True)
        found = [shapes.CutoffJson(*each) for each in cutoffs(contest, board.stage, content)]
        hidden.append(shapes.HiddenBoardJson(board_name(board), board.is_complete, rows, found))
    return shapes.DeskJson(
        boards=hidden,
        entrants=[
            shapes.DossierJson(
                entrant.id,
                entrant.name,
                entry.state,
                flags,
                [each.email for each in people],
            )
            for entrant, people, entry, flags in reports.entrant_summaries(db(), contest)
        ],
        uploads_waiting=sum(each.contest_id == contest.id for each in uploads.waiting(db())),
        matches_remaining=state.matches_remaining(contest.id),
        worker_slots=state.jobs,
        host_faults=[
            *(f"{each.text} {each.detail}".strip() for each in site().health.problems() if each.slug == slug),
            *(each.reason for each in notices.faults(db(), contest.id)),
        ],
    )
