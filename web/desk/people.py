"""Entrants, as the staff deal with them."""

from functools import partial

from flask import abort, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests import reports
from judge.contests.people import extensions
from judge.courses import class_list
from judge.store import entrants, places
from judge.store.entrants import Entrant, listing
from web.core.context import ID, contest_at, db, entrant_in
from web.core.formatting import Page
from web.desk import desk_routes
from web.desk.previews import make_change
from web.studio.versions import versions_of

routes = desk_routes("people", for_assistants=("entrant_list", "entrant"))


class _Member(Struct):
    email: str = ""


@routes.get("/contests/<slug>/desk/entrants")
def entrant_list(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    flags = reports.flags_of(db(), contest)
    page = Page[Entrant](listing(db(), contest.id, first=flags))
    rows = [reports.summary_of(db(), contest, each, flags[each.id]) for each in page.items]
    return render_template("desk/entrants.html", page=page, rows=rows)


@routes.get(f"/contests/<slug>/desk/entrants/<{ID}:id>")
def entrant(slug: str, id: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    if (found := entrant_in(contest, id)).kind not in ("ranked", "test"):
        abort(404, "There is no such bot.")
    summary = reports.summary_of(db(), contest, found, reports.flags_of(db(), contest)[id])
    return render_template(
        "desk/entrant.html",
        **summary._asdict(),
        page=Page(versions_of(found)),
        awaited=places.awaited_by(db(), id),
        former=[each for each in entrants.membership_history(db(), id) if each.left_at],
        why_no_extension=extensions.why_impossible(contest, found),
    )


@routes.post(f"/contests/<slug>/desk/entrants/<{ID}:id>/<any(add, remove):action>")
def move_person(slug: str, id: int, action: str, given: _Member) -> ResponseReturnValue:
    contest = contest_at(slug)
    email = given.email
    change = partial(class_list.move_person, email=email, team=entrant_in(contest, id), joins=action == "add")
    # A team that this leaves empty may be gone.
    return make_change(
        contest,
        change,
        url_for(".entrant", slug=slug, id=id) if action == "add" else url_for(".entrant_list", slug=slug),
    )
