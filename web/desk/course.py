"""A contest as a course: its class list, assistants and baselines, and its copy for next term."""

from functools import partial

from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from msgspec.structs import replace

from judge.contests.boards.fields import baselines_in_order
from judge.contests.changes import Change, ChangeResult
from judge.contests.contest import Contest
from judge.contests.people import baselines, lookup
from judge.contests.setup import editing
from judge.courses import copying, enrolment
from judge.errors import InputError
from judge.store import Database, audit, entrants, notices, places, users
from judge.store.audit import Act
from judge.store.places import Place
from judge.text.words import plural
from web.account.mailed_links import require_mail
from web.core.addresses import public_url
from web.core.context import ID, contest_at, db, entrant_in, organizer, site
from web.core.formatting import Page
from web.desk import desk_routes
from web.desk.exports import csv_response
from web.desk.previews import make_change

routes = desk_routes("course", for_assistants=("page",))


class _BaselineName(Struct):
    name: str = ""


class _Copy(Struct):
    slug: str = ""
    opens: str = ""
    title: str = ""
    season: bool = False


def _change(slug: str, change: Change) -> ResponseReturnValue:
    return make_change(contest_at(slug), change, url_for(".page", slug=slug))


@routes.get("/contests/<slug>/desk/course")
def page(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    listed = Page[Place](places.listing(db(), contest.id))
    return render_template(
        "desk/course.html",
        page=listed,
        rows=[(each, lookup.entrant_of(db(), each)) for each in listed.items],
        unclaimed=len(enrolment.links(db(), contest, "")),
        assistants=users.assistants_of(db(), contest.id),
        baselines=baselines_in_order(db(), contest),
        names=entrants.names(db(), contest.id),
    )


@routes.post("/contests/<slug>/desk/roster/links.csv")
def links(slug: str) -> ResponseReturnValue:
    found = enrolment.links(db(), contest_at(slug), public_url())
    audit.record(db(), organizer().email, slug, Act.EXPORTED_LINKS, count=len(found))
    return csv_response(enrolment.links_as_csv(found), f"{slug}-links.csv")


@routes.post("/contests/<slug>/desk/roster/mail")
def mail_links(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    require_mail()
    title = contest.config.title
    with db().transaction():
        waiting = {(each.recipient, each.subject) for each in notices.outbox(db())}
        found = enrolment.links(db(), contest, site().url)
        subject = f"{title}: your place"
        for place, link in found:
            if (place.email, subject) not in waiting:
                body = f"You are on the class list of {title}. This link is for you alone:\n\n{link}\n"
                notices.post_letter(db(), place.email, subject, body)
        audit.record(db(), organizer().email, slug, Act.MAILED_LINKS, count=len(found))
    flash(f"{plural(len(found), 'link is', 'links are')} on the way.", "good")
    return redirect(url_for(".page", slug=slug))


@routes.post(f"/contests/<slug>/desk/uploads/<{ID}:id>/baseline")
def add_baseline(slug: str, id: int, given: _BaselineName) -> ResponseReturnValue:
    return _change(slug, partial(baselines.add_upload, submission_id=id, name=given.name))


@routes.post(f"/contests/<slug>/desk/baselines/<{ID}:id>/remove")
def remove_baseline(slug: str, id: int) -> ResponseReturnValue:
    return _change(slug, partial(baselines.remove_upload, baseline=entrant_in(contest_at(slug), id)))


@routes.post(f"/contests/<slug>/desk/baselines/<{ID}:id>/earlier")
def move_baseline(slug: str, id: int) -> ResponseReturnValue:
    baseline = entrant_in(contest_at(slug), id)

    def change(db: Database, contest: Contest, actor: str) -> ChangeResult:
        order = list(contest.config.baselines)
        if baseline.listed_as not in order[1:]:
            raise InputError("Only a house bot that is not the first can be moved.")
        place = order.index(baseline.listed_as)
        order.insert(place - 1, order.pop(place))
        return editing.save(
            db, contest, actor, replace(editing.wanted_config(db, contest), baselines=tuple(order))
        )

    return _change(slug, change)


@routes.post("/contests/<slug>/desk/copy")
def copy(slug: str, given: _Copy) -> ResponseReturnValue:
    typed = given.slug.strip(), given.opens.strip(), given.title.strip()
    made = copying.copy(db(), contest_at(slug), organizer().email, *typed, keeps_people=given.season)
    if given.season:
        flash("The new season has the same people and bots. Check its title and dates.", "good")
    else:
        flash("The contest is copied. Check its dates, and import its class list.", "good")
    return redirect(url_for("editor.edit", slug=made.slug))
