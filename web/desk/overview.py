"""A contest's desk: where it stands, and what to do next."""

from flask import abort, render_template
from flask.typing import ResponseReturnValue
from msgspec import Struct

from games import game_names
from judge.contests import changes, clock, finalists, reports
from judge.contests.boards import cutoffs
from judge.contests.boards.fields import present_roster
from judge.contests.boards.plan import Plan
from judge.contests.contest import Contest, listed
from judge.contests.people import rulings
from judge.contests.setup import creating, editing, estimates, rejudging
from judge.contests.setup.announcing import MAX_ANNOUNCEMENT
from judge.contests.setup.presets import PRESETS
from judge.health import status
from judge.store import boards, entrants, notices, results, uploads
from judge.store.audit import AuditLog
from web.archive.job import archive_of, export_of
from web.contest.published import board_name
from web.core.context import contest_at, db
from web.core.formatting import Page
from web.core.inputs import Id
from web.desk import desk_routes, game_picker
from web.show.wall import join_address

routes = desk_routes("desk")
routes.add_app_template_global(cutoffs.cutoffs)
routes.add_app_template_global(editing.declared_sample_size)

_MAX_ESTIMATED = 5000


class _GameSearch(Struct):
    q: str = ""
    kind: str = ""


class _FieldSize(Struct):
    entrants: Id | None = None  # for the estimates of time


@routes.app_template_global()
def revision_of(contest: Contest) -> int:
    return changes.revision_of(db(), contest)


@routes.get("/desk")
def home() -> ResponseReturnValue:
    return render_template(
        "desk/home.html",
        contests=listed(db()),
        presets=PRESETS,
        games=game_picker.shortlist(),
        game_count=len(game_names()) + len(uploads.game_names(db())),
        status=status.read(db()),
        letters=notices.outbox(db()),
    )


@routes.get("/desk/games")
def games(given: _GameSearch) -> ResponseReturnValue:
    query = given.q[:100].strip()
    preset = PRESETS.get(given.kind)
    shelves = game_picker.shelves(preset)
    found = game_picker.found_by(query, shelves.all_games()) if query else []
    return render_template(
        "desk/games.html", query=query, shelves=shelves, found=found, kind=given.kind, preset=preset
    )


@routes.get("/desk/audit")
@routes.get("/contests/<slug>/desk/audit")
def audit(slug: str | None = None) -> ResponseReturnValue:
    entries = AuditLog(db(), slug and contest_at(slug).slug)
    return render_template("desk/audit.html", page=Page(entries))


@routes.get("/contests/<slug>/desk")
def contest_desk(slug: str, given: _FieldSize) -> ResponseReturnValue:
    contest = contest_at(slug)
    state = status.read(db())
    plan = Plan(db(), contest)
    names = entrants.names(db(), contest.id)
    field = plan.current.field
    entered = len({field.entrants[player] for player in field.players})
    everyone = sum(entry.is_active for entry in present_roster(db(), contest).values())
    expected = given.entrants or (everyone if contest.stage.is_drawn else max(everyone, 100))
    expected = min(max(expected, 2), _MAX_ESTIMATED)
    deciding = {board.stage: board for board in reports.deciding_boards(db(), contest)}
    return render_template(
        "desk/contest.html",
        plan=plan,
        names=names,
        entered=entered,
        address=join_address(contest),
        cautions=creating.cautions(db(), contest),
        advancing=finalists.qualifiers(db(), contest),
        export=export_of(db(), contest),
        has_archive=bool(archive_of(db(), contest)),
        dated_ahead=clock.ran_ahead(db(), contest),
        is_rejudge_outdated=rejudging.is_outdated(db(), contest),
        pending_changes=rejudging.pending_changes(db(), contest),
        starts_at=contest.next_stage_starts_at,
        deciding=deciding,
        content=boards.content(db(), deciding[contest.stage.number])
        if contest.stage.number in deciding
        else None,
        status=state,
        progress=[each for each in state.progress if each.contest_id == contest.id],
        waiting=[each for each in uploads.waiting(db()) if each.contest_id == contest.id],
        faults=notices.faults(db(), contest.id),
        starved=results.starved(db(), plan.current.pool) if contest.stage.is_drawn else [],
        expected=expected,
        estimates=list(estimates.estimates(db(), contest, expected, state.jobs or 1)),
        announcements=notices.announcements(db(), contest.id),
        max_announcement=MAX_ANNOUNCEMENT,
    )


@routes.get("/contests/<slug>/desk/boards/<name>")
def board(slug: str, name: str) -> ResponseReturnValue:
    """A board, hidden or not. A rejudge's is shown against the standings that it would replace."""
    contest = contest_at(slug)
    stored = (each for each in boards.of_contest(db(), contest.id) if each.kind != "frozen")
    found = next((each for each in stored if board_name(each) == name), None)
    if not found:
        abort(404, "There is no such board.")
    present = reports.deciding_boards(db(), contest)[-1] if found.kind == "preview" else None
    content = boards.content(db(), found)
    names = entrants.names(db(), contest.id)
    return render_template(
        "desk/board.html",
        board=found,
        content=content,
        names=names,
        page=Page(content.lines, lambda line: names[line.entrant]),
        before=present and {line.entrant: line.rank for line in boards.content(db(), present).lines},
        pending_changes=rejudging.pending_changes(db(), contest),
        rulings=rulings.later_rulings(db(), contest, found, content) if found.kind == "final" else [],
    )
