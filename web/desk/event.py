"""The desk's pages for the hall and the chat: the wall, the look, and who is told what."""

import secrets

from flask import abort, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from msgspec.structs import replace
from werkzeug.datastructures import FileStorage

from judge.contests import changes
from judge.contests.config import read_accent
from judge.contests.contest import Contest
from judge.contests.setup import editing
from judge.errors import InputError
from judge.events import chat, look
from judge.store import Database, audit, contests, facts, notices
from judge.store.audit import Act
from judge.store.notices import Receiver
from judge.text.names import clean_line
from web.core.context import ID, contest_at, db, organizer
from web.desk import desk_routes
from web.desk.previews import make_change
from web.show.wall import join_address

routes = desk_routes("event")


class _Accent(Struct):
    accent: str = ""
    reset: bool = False


class _NewPicture(Struct):
    file: FileStorage | None = None
    logo: bool = False


class _SiteName(Struct):
    name: str = ""


class _ChatAddress(Struct):
    url: str = ""


def _done(slug: str | None, message: str) -> ResponseReturnValue:
    flash(message, "good")
    return redirect(url_for(".page", slug=slug) if slug else url_for("desk.home"))


@routes.app_template_global()
def receivers_of(contest: Contest | None) -> list[Receiver]:
    return [each for each in notices.receivers(db()) if each.contest_id == (contest and contest.id)]


@routes.get("/contests/<slug>/desk/event")
def page(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    return render_template(
        "desk/event.html",
        address=join_address(contest),
        pictures=contests.pictures_of(db(), contest.id),
        limits=look,
        wall_link=contests.wall_link_of(db(), contest.id),
    )


@routes.post("/contests/<slug>/desk/wall/link")
def make_wall_link(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():
        if not contests.wall_link_of(db(), contest.id):
            contests.put_wall_link(db(), contest.id, secrets.token_urlsafe(16))
            audit.record(db(), organizer().email, slug, Act.MADE_WALL_LINK)
    return _done(slug, "The link is made. Open it on the projector.")


@routes.post("/contests/<slug>/desk/wall/link/revoke")
def revoke_wall_link(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():
        if contests.wall_link_of(db(), contest.id):
            contests.delete_wall_link(db(), contest.id)
            audit.record(db(), organizer().email, slug, Act.REVOKED_WALL_LINK)
    return _done(slug, "The link no longer works, also where it is open.")


@routes.post("/contests/<slug>/desk/accent")
def accent(slug: str, given: _Accent) -> ResponseReturnValue:
    colour = "" if given.reset else read_accent(given.accent)

    def change(db: Database, contest: Contest, actor: str) -> changes.ChangeResult:
        return editing.save(db, contest, actor, replace(editing.wanted_config(db, contest), accent=colour))

    return make_change(contest_at(slug), change, url_for(".page", slug=slug))


@routes.post("/contests/<slug>/desk/pictures")
def add_picture(slug: str, given: _NewPicture) -> ResponseReturnValue:
    contest = contest_at(slug)
    is_logo = given.logo
    if not (file := given.file):
        raise InputError("Choose a picture first.")
    name = look.add(db(), contest, file.filename or "", file.read(), is_logo, organizer().email)
    return _done(
        slug, "The logo is saved." if is_logo else f"In Markdown, write ![What it shows](pictures/{name})."
    )


@routes.post("/contests/<slug>/desk/pictures/<name>/delete")
def delete_picture(slug: str, name: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():
        if name in contests.pictures_of(db(), contest.id):
            contests.delete_picture(db(), contest.id, name)
            audit.record(db(), organizer().email, slug, Act.DELETED_PICTURE, name=name)
    return _done(slug, "The picture is deleted.")


@routes.post("/desk/name")
def name_site(given: _SiteName) -> ResponseReturnValue:
    name = clean_line(given.name.strip() or "judge", "site's name")
    with db().transaction():
        facts.put(db(), "site_name", name)
        audit.record(db(), organizer().email, "", Act.NAMED_SITE, name=name)
    return _done(None, "The site's name is saved.")


@routes.post("/desk/chats")
@routes.post("/contests/<slug>/desk/chats")
def add_chat(given: _ChatAddress, slug: str | None = None) -> ResponseReturnValue:
    chat.add_receiver(db(), contest_at(slug) if slug else None, given.url, organizer().email)
    return _done(slug, "It is added. Send it a test.")


@routes.post(f"/desk/chats/<{ID}:id>/<any(test, delete):action>")
@routes.post(f"/contests/<slug>/desk/chats/<{ID}:id>/<any(test, delete):action>")
def change_chat(id: int, action: str, slug: str | None = None) -> ResponseReturnValue:
    found = (each for each in receivers_of(contest_at(slug) if slug else None) if each.id == id)
    receiver = next(found, None) or abort(404, "That chat has been removed.")
    if action == "test":
        notices.change_receiver(db(), id, wants_test=True)
        return _done(slug, "A test is on its way.")
    with db().transaction():
        notices.delete_receiver(db(), id)
        audit.record(db(), organizer().email, slug or "", Act.REMOVED_CHAT, title=receiver.title)
    return _done(slug, "It is removed.")
