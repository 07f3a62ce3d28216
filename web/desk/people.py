"""Entrants, as the staff deal with them."""

from functools import partial

from flask import abort, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests import reports
from judge.contests.changes import Applied
from judge.contests.contest import Contest
from judge.contests.people import extensions, rulings
from judge.courses import class_list, enrolment
from judge.store import Database, entrants, places
from judge.store.entrants import Entrant, listing
from web.core.context import ID, contest_at, db, entrant_in
from web.core.formatting import Page
from web.core.inputs import Id
from web.desk import desk_routes
from web.desk.previews import make_change
from web.studio.versions import versions_of

routes = desk_routes("people", for_assistants=("entrant_list", "entrant", "extend", "end_extension"))


class _Reason(Struct):
    reason: str = ""


class _NewName(Struct):
    name: str = ""


class _Member(Struct):
    email: str = ""


class _Extension(Struct):
    until: str = ""
    entrant: Id | None = None
    email: str = ""  # of one of its members, in place of `entrant`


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


@routes.post(f"/contests/<slug>/desk/entrants/<{ID}:id>/<any(disqualify, reinstate, withdraw):ruling>")
def rule(slug: str, id: int, ruling: rulings.Ruling, given: _Reason) -> ResponseReturnValue:
    contest, reason = contest_at(slug), given.reason
    change = partial(rulings.apply, entrant=entrant_in(contest, id), ruling=ruling, reason=reason)
    return make_change(contest, change, url_for(".entrant", slug=slug, id=id))


@routes.post(f"/contests/<slug>/desk/entrants/<{ID}:id>/name")
def rename(slug: str, id: int, given: _NewName) -> ResponseReturnValue:
    contest = contest_at(slug)
    change = partial(rulings.rename, entrant=entrant_in(contest, id), name=given.name)
    return make_change(contest, change, url_for(".entrant", slug=slug, id=id))


@routes.post(f"/contests/<slug>/desk/entrants/<{ID}:id>/<any(add, remove):action>")
def move_person(slug: str, id: int, action: str, given: _Member) -> ResponseReturnValue:
    contest, email = contest_at(slug), given.email
    change = partial(class_list.move_person, email=email, team=entrant_in(contest, id), joins=action == "add")
    # A team that this leaves empty may be gone.
    return make_change(
        contest,
        change,
        url_for(".entrant", slug=slug, id=id) if action == "add" else url_for(".entrant_list", slug=slug),
    )


@routes.post("/contests/<slug>/desk/extensions")
def extend(slug: str, given: _Extension) -> ResponseReturnValue:
    def change(db: Database, contest: Contest, actor: str) -> Applied:
        team = (
            entrant_in(contest, given.entrant)
            if given.entrant is not None
            else enrolment.entrant_for(db, contest, given.email)
        )
        return extensions.grant(db, contest, actor, team, given.until)

    return make_change(contest_at(slug), change, url_for("course.page", slug=slug))


@routes.post(f"/contests/<slug>/desk/extensions/<{ID}:id>/end")
def end_extension(slug: str, id: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    return make_change(
        contest, partial(extensions.end, entrant=entrant_in(contest, id)), url_for("course.page", slug=slug)
    )
