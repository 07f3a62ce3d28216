"""A contest as a course: its class list, assistants, baselines and grades, and its copy for next term."""

from functools import partial

import msgspec
from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from judge.contests import baselines, staff
from judge.contests.changes import Applied, Change
from judge.contests.contest import Contest
from judge.courses import class_list, copying, enrolment, grades
from judge.courses.class_list_file import read_class_list
from judge.errors import InputError
from judge.store import Database, assistants, entrants, notices, places, users
from judge.store.places import Place
from judge.text.validation import decode_text
from judge.text.words import plural
from web.desk import desk_routes
from web.desk.exports import csv_response, json_response
from web.desk.previews import make_change
from web.rendering.formatting import Page
from web.site.context import ID, contest_at, db, entrant_in, organizer, site
from web.site.mailed_links import require_mail

routes = desk_routes("course", for_assistants=("page",))


def _change(slug: str, change: Change) -> ResponseReturnValue:
    return make_change(contest_at(slug), change, url_for(".page", slug=slug))


@routes.get("/contests/<slug>/desk/course")
def page(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    listed = Page[Place](places.listing(db(), contest.id))
    return render_template(
        "desk/course.html",
        page=listed,
        rows=[(each, enrolment.entrant_of(db(), each)) for each in listed.items],
        unclaimed=len(enrolment.links(db(), contest, "")),
        assistants=assistants.of_contest(db(), contest.id),
        baselines=entrants.baselines(db(), contest.id),
        names=entrants.names(db(), contest.id),
    )


@routes.post("/contests/<slug>/desk/roster")
def import_list(slug: str) -> ResponseReturnValue:
    """Takes a `file`, or the `text` that its preview sends back."""
    contest, file = contest_at(slug), request.files.get("file")
    if not (text := decode_text(file.read()) if file else request.form.get("text", "")):
        raise InputError("Choose a class list that is not empty.")

    def change(db: Database, contest: Contest, actor: str) -> Applied:
        return class_list.import_list(db, contest, actor, listed, "remove_missing" in request.form).applied

    try:
        listed = read_class_list(text, contest.config.team_size > 1)
        if listed.ignored:
            flash(f"These columns are not read: {', '.join(listed.ignored[:20])}.", "")
        return make_change(contest, change, url_for(".page", slug=slug), carried={"text": listed.as_text()})
    except InputError as error:
        raise InputError(f"{error} Nothing was imported.") from error


@routes.post("/contests/<slug>/desk/roster/links.csv")
def links(slug: str) -> ResponseReturnValue:
    found = enrolment.links(db(), contest_at(slug), request.url_root)
    notices.audit(db(), organizer().email, slug, f"Exported {plural(len(found), 'one-time link')}.")
    return csv_response(enrolment.links_as_csv(found), f"{slug}-links.csv")


@routes.post("/contests/<slug>/desk/roster/mail")
def mail_links(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    require_mail()
    title = contest.config.title
    with db().transaction():
        waiting = {(each.recipient, each.subject) for each in notices.outbox(db())}
        found, subject = enrolment.links(db(), contest, site().url), f"{title}: your place"
        for place, link in found:
            if (place.email, subject) not in waiting:
                body = f"You are on the class list of {title}. This link is for you alone:\n\n{link}\n"
                notices.post(db(), place.email, subject, body)
        notices.audit(db(), organizer().email, slug, f"Mailed {plural(len(found), 'one-time link')}.")
    flash(f"{plural(len(found), 'link is', 'links are')} on the way.", "good")
    return redirect(url_for(".page", slug=slug))


@routes.post("/contests/<slug>/desk/assistants")
def add_assistant(slug: str) -> ResponseReturnValue:
    return _change(slug, partial(staff.add_assistant, email=request.form.get("email", "")))


@routes.post(f"/contests/<slug>/desk/assistants/<{ID}:id>/remove")
def remove_assistant(slug: str, id: int) -> ResponseReturnValue:
    user = users.by_id(db(), id) or abort(404, "There is no such account.")
    return _change(slug, partial(staff.remove_assistant, user=user))


@routes.post(f"/contests/<slug>/desk/uploads/<{ID}:id>/baseline")
def add_baseline(slug: str, id: int) -> ResponseReturnValue:
    return _change(slug, partial(baselines.add_upload, submission_id=id, name=request.form.get("name", "")))


@routes.post(f"/contests/<slug>/desk/baselines/<{ID}:id>/remove")
def remove_baseline(slug: str, id: int) -> ResponseReturnValue:
    return _change(slug, partial(baselines.remove_upload, baseline=entrant_in(contest_at(slug), id)))


@routes.get("/contests/<slug>/desk/grades.<any(csv, json):suffix>")
def grade_file(slug: str, suffix: str) -> ResponseReturnValue:
    rows, name = grades.grades(db(), contest_at(slug)), f"{slug}-grades.{suffix}"
    if suffix == "json":
        return json_response({"grades": msgspec.to_builtins(rows)}, name)
    return csv_response(grades.as_csv(rows), name)


@routes.post("/contests/<slug>/desk/copy")
def copy(slug: str) -> ResponseReturnValue:
    typed = (request.form.get(key, "").strip() for key in ("slug", "opens", "title"))
    made = copying.copy(db(), contest_at(slug), organizer().email, *typed)
    flash("The contest is copied. Check its dates, and import its class list.", "good")
    return redirect(url_for("editor.edit", slug=made.slug))
