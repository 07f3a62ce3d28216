"""The buttons of a contest's desk."""

from functools import partial

from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests import clock
from judge.contests.changes import Change
from judge.contests.finals import advancing
from judge.contests.people import rulings
from judge.contests.setup import editing, rehearsal, rejudging
from judge.errors import InputError
from judge.store import audit, notices
from judge.store.audit import Act
from judge.text.names import plain_text
from web.core.context import ID, contest_at, db, organizer
from web.core.inputs import Id
from web.desk import desk_routes
from web.desk.previews import make_change

routes = desk_routes("actions")

MAX_ANNOUNCEMENT = 10_000


class _SampleSize(Struct):
    amount: Id


class _MatchLimit(Struct):
    match_s: float


class _Announcement(Struct):
    text: str = ""


def _change(slug: str, change: Change) -> ResponseReturnValue:
    return make_change(contest_at(slug), change, url_for("desk.contest_desk", slug=slug))


def _done(slug: str, message: str) -> ResponseReturnValue:
    flash(message, "good")
    return redirect(url_for("desk.contest_desk", slug=slug))


@routes.post("/contests/<slug>/desk/close")
def close(slug: str) -> ResponseReturnValue:
    return _change(slug, editing.close_entries)


@routes.post(f"/contests/<slug>/desk/stages/<{ID}:number>/start")
def start_stage(slug: str, number: int) -> ResponseReturnValue:
    return _change(slug, partial(advancing.start_stage, number=number))


@routes.post(f"/contests/<slug>/desk/stages/<{ID}:number>/reveal")
def reveal(slug: str, number: int) -> ResponseReturnValue:
    return _change(slug, partial(advancing.reveal, number=number))


@routes.post("/contests/<slug>/desk/effort")
def declare_sample_size(slug: str, given: _SampleSize) -> ResponseReturnValue:
    return _change(slug, partial(editing.declare_sample_size, amount=given.amount))


@routes.post("/contests/<slug>/desk/match-limit")
def limit_matches(slug: str, given: _MatchLimit) -> ResponseReturnValue:
    return _change(
        slug,
        partial(editing.change_settings, values={"match_s": given.match_s}),
    )


@routes.post("/contests/<slug>/desk/tell")
def tell(slug: str) -> ResponseReturnValue:
    return _change(slug, advancing.tell_finalists)


@routes.post("/contests/<slug>/desk/rejudge/<any(start, apply, discard):action>")
def rejudge(slug: str, action: str) -> ResponseReturnValue:
    steps: dict[str, Change] = {
        "start": rejudging.start,
        "apply": rejudging.apply,
        "discard": rejudging.discard,
    }
    return _change(slug, steps[action])


@routes.post(f"/contests/<slug>/desk/uploads/<{ID}:id>/reject")
def reject(slug: str, id: int) -> ResponseReturnValue:
    return _change(slug, partial(rulings.reject_upload, id=id))


@routes.post("/contests/<slug>/desk/future/withdraw")
def withdraw_future(slug: str) -> ResponseReturnValue:
    return _change(slug, clock.take_back)


@routes.post("/contests/<slug>/desk/rehearse")
def rehearse(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    if contest.record.rehearses:
        raise InputError("This is a rehearsal already.")
    return redirect(url_for("show.remote", slug=rehearsal.rehearse(db(), contest, organizer().email).slug))


@routes.post("/contests/<slug>/desk/retry")
def retry(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():
        notices.clear_faults(db(), contest.id)
        audit.record(db(), organizer().email, slug, Act.CLEARED_FAULTS)
    return _done(slug, "The faults are cleared, and parked work will be tried again.")


@routes.post("/contests/<slug>/desk/announcements")
def announce(slug: str, given: _Announcement) -> ResponseReturnValue:
    contest, text = contest_at(slug), plain_text(given.text).replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_ANNOUNCEMENT:
        raise InputError(f"An announcement needs some text, of at most {MAX_ANNOUNCEMENT:,} characters.")
    with db().transaction():
        latest = next(iter(notices.announcements(db(), contest.id)), None)
        if not (latest and latest.text == text and latest.at > db().now() - 60):  # else it was sent twice
            notices.announce(db(), contest.id, text)
            audit.record(db(), organizer().email, slug, Act.ANNOUNCED, text=text[:200])
    return _done(slug, "It is on the contest's front page.")


@routes.post(f"/contests/<slug>/desk/announcements/<{ID}:id>/delete")
def retract(slug: str, id: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():
        notices.retract(db(), contest.id, id)
        audit.record(db(), organizer().email, slug, Act.DELETED_ANNOUNCEMENT)
    return _done(slug, "The announcement is deleted.")
