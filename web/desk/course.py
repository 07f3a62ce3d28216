"""A contest as a course: its class list, assistants, baselines and grades, and its copy for next term."""

import base64
from functools import partial

import msgspec
from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.datastructures import FileStorage

from judge.contests.changes import Change, ChangeResult
from judge.contests.contest import Contest
from judge.contests.people import baselines, lookup
from judge.courses import class_list, copying, enrolment, grades
from judge.courses.class_list_file import ENCODINGS, decode_class_list, read_class_list
from judge.errors import InputError
from judge.store import Database, audit, entrants, notices, places, users
from judge.store.audit import Act
from judge.store.places import Place
from judge.text.words import plural
from web.account.mailed_links import require_mail
from web.core.addresses import public_url
from web.core.context import ID, contest_at, db, entrant_in, organizer, site
from web.core.formatting import Page
from web.core.inputs import show_note
from web.desk import desk_routes
from web.desk.exports import csv_response, json_response
from web.desk.previews import make_change

routes = desk_routes("course", for_assistants=("page",))


_ENCODING_CHOICES = [(name, f"{title} ({name})") for name, title in ENCODINGS.items()]


class _ListImport(Struct):
    file: FileStorage | None = None
    text: str = ""  # in place of the file, as its preview sends it back
    original: bytes = b""  # in place of the file, in base64, to be read again in another encoding
    encoding: str = ""
    remove_missing: bool = False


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
        encodings=_ENCODING_CHOICES,
        rows=[(each, lookup.entrant_of(db(), each)) for each in listed.items],
        unclaimed=len(enrolment.links(db(), contest, "")),
        assistants=users.assistants_of(db(), contest.id),
        baselines=entrants.baselines(db(), contest.id),
        names=entrants.names(db(), contest.id),
    )


@routes.post("/contests/<slug>/desk/roster")
def import_list(slug: str, given: _ListImport) -> ResponseReturnValue:
    contest = contest_at(slug)
    if not (data := given.file.read() if given.file else given.original or given.text.encode()):
        raise InputError("Choose a class list that is not empty.")

    def change(db: Database, contest: Contest, actor: str) -> ChangeResult:
        return class_list.import_list(db, contest, actor, listed, given.remove_missing).result

    try:
        decoded = decode_class_list(data, given.encoding)
        if note := decoded.note("The file", "choose its encoding"):
            show_note(note)
        listed = read_class_list(decoded.text, contest.config.team_size > 1)
        if listed.ignored:
            flash(f"These columns are not read: {', '.join(listed.ignored[:20])}.", "")
        render = partial(
            render_template,
            "desk/class_list_preview.html",
            encoding=None if decoded.is_unicode else decoded.encoding,
            encodings=_ENCODING_CHOICES,
        )
        carried: dict[str, str | None] = {"text": None, "original": None, "encoding": None}
        if decoded.is_unicode:
            carried["text"] = listed.as_text()
        else:  # the preview has a choice of encodings, and Confirm goes by it
            carried["original"] = base64.b64encode(data).decode()
        return make_change(contest, change, url_for(".page", slug=slug), carried=carried, render=render)
    except InputError as error:
        raise InputError(f"{error} Nothing was imported.") from error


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


@routes.get("/contests/<slug>/desk/grades.<any(csv, json):suffix>")
def grade_file(slug: str, suffix: str) -> ResponseReturnValue:
    rows = grades.grades(db(), contest_at(slug))
    name = f"{slug}-grades.{suffix}"
    if suffix == "json":
        return json_response({"grades": msgspec.to_builtins(rows)}, name)
    return csv_response(grades.as_csv(rows), name)


@routes.post("/contests/<slug>/desk/copy")
def copy(slug: str, given: _Copy) -> ResponseReturnValue:
    typed = given.slug.strip(), given.opens.strip(), given.title.strip()
    made = copying.copy(db(), contest_at(slug), organizer().email, *typed, keeps_people=given.season)
    if given.season:
        flash("The new season has the same people and bots. Check its title and dates.", "good")
    else:
        flash("The contest is copied. Check its dates, and import its class list.", "good")
    return redirect(url_for("editor.edit", slug=made.slug))
