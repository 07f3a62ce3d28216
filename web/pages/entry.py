"""An entrant's own pages: the upload form, their versions, and each version's trial and matches."""

from collections import Counter
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from judge.contests import answer_files, changes, comparing, entries, finalists, languages, rulings
from judge.contests.contest import Contest
from judge.contests.standings import place_in_line
from judge.contests.visibility import viewpoint
from judge.errors import InputError, NotAllowed
from judge.matches.answers import ANSWERS
from judge.matches.starters import starters_of
from judge.store import comparisons, members, uploads
from judge.store.uploads import Submission
from web.pages.workbench import describe
from web.rendering.formatting import Page
from web.rendering.replay_downloads import download_response
from web.site.context import ID, contest_at, db, entered_in, role_in, signed_in
from web.views.published import Published
from web.views.uploading import (
    original_response,
    own_submission,
    place_in_queue,
    submit_again,
    take_upload,
    trial_replay,
    upload_limit,
    version_titles,
    versions_of,
)
from web.views.version_report import matches_of_version

routes = Blueprint("entry", __name__)

_SHOWN_BYTES = 200_000


def _form_page(contest: Contest, error: InputError | None = None) -> str:
    (is_staff, entrant), allowed, now = role_in(contest), languages.allowed(db(), contest), db().now()
    starters = starters_of(contest.game, allowed)
    versions = versions_of(entrant) if entrant else []
    language = next(iter(starters or allowed), "")
    text = starters[language].text if starters else ""
    if versions:  # they most likely want to go on from their last attempt
        source = uploads.source(db(), versions[0][1].program)
        is_editable = [*source.files, *source.attachments] == [source.entry] and len(
            source.files[source.entry]
        ) < _SHOWN_BYTES
        language, text = source.language, source.entry_text() if is_editable else ""
    board = (published := Published(contest)).chosen(None)
    barred = entries.why_not_admitted(db(), contest, signed_in())
    titles = version_titles(entrant) if entrant else {}
    return render_template(
        "contest/submit.html",
        entrant=entrant,
        entry=entrant and entries.entry_of(db(), contest, entrant),
        rank=published.ranks(board).get(entrant.id) if entrant and board else None,
        finalist_notice=entrant and finalists.notice_for(contest, entrant.id),
        why_name_is_locked=entrant and entries.why_name_is_locked(db(), contest, entrant),
        why_closed=None if is_staff else barred or entries.why_closed(db(), contest, entrant, now),
        may_practise=is_staff or (not barred and entries.may_practise(db(), contest, entrant, now)),
        people=members.present(db(), entrant.id) if entrant else [],
        needs_code=entries.needs_invite_code(db(), contest, signed_in()),
        left_today=entrant and entries.left_today(db(), contest, entrant, now),
        languages=allowed,
        starters=starters,
        language=request.form.get("language", language),
        source=request.form.get("source", text),
        upload_mb=contest.upload_mb,
        answer_cases=answer_files.case_count(contest),
        place_in_line=entrant and place_in_line(db(), contest, entrant),
        page=Page(versions),
        comparable=[(each.id, titles[each.id]) for _, each in versions if each.status == "accepted"]
        if entrant and comparing.is_offered(db(), contest, entrant)
        else [],
        comparisons=[describe(each, titles) for each in comparisons.of_entrant(db(), entrant.id)[:10]]
        if entrant
        else [],
        site_url=request.url_root.rstrip("/"),
        error=error,
    )


@routes.route("/contests/<slug>/submit", methods=["GET", "POST"])
@upload_limit
def submit(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    signed_in()
    if request.method == "GET":
        return _form_page(contest)
    try:
        return redirect(url_for(".version", id=take_upload(contest).id))
    except InputError as error:
        return _form_page(contest, error), 403 if isinstance(error, NotAllowed) else 400


@routes.post("/contests/<slug>/name")
def rename(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    entries.rename(db(), contest, entered_in(contest), request.form.get("name", ""))
    flash("Your bot is renamed.", "good")
    return redirect(url_for(".submit", slug=slug))


@routes.post("/contests/<slug>/withdraw")
def withdraw(slug: str) -> ResponseReturnValue:
    entrant = entered_in(contest := contest_at(slug))
    if contest.is_over or not entries.entry_of(db(), contest, entrant).is_active:
        raise NotAllowed("Your bot is not in play, so there is nothing to withdraw.")
    changes.make(db(), contest, signed_in().email, partial(rulings.apply, entrant=entrant, ruling="withdraw"))
    flash("Your bot is withdrawn.", "good")
    return redirect(url_for(".submit", slug=slug))


def _source_files(submission: Submission) -> list[tuple[str, int, str | None]]:
    """Names and sizes, with the text of as many as fit on a page; the entry file comes first."""
    source, room, shown = uploads.source(db(), submission.program), _SHOWN_BYTES, []
    files = source.files
    if source.language == ANSWERS:  # its source is the best of all uploads so far, and not what was sent
        files = answer_files.files_in(submission.file_name, uploads.blob(db(), submission.original))
    for name, data in sorted(files.items(), key=lambda file: file[0] != source.entry):
        fits = len(data) <= room and b"\0" not in data
        room -= len(data) * fits
        shown.append((name, len(data), data.decode(errors="replace") if fits else None))
    return shown + [(name, each.size, None) for name, each in source.attachments.items()]


@routes.get(f"/submissions/<{ID}:id>")
def version(id: int) -> ResponseReturnValue:
    contest, entrant, submission = own_submission(id)
    views, role = matches_of_version(contest, submission), role_in(contest)
    return render_template(
        "contest/version.html",
        entrant=entrant,
        submission=submission,
        number=next(number for number, each in versions_of(entrant) if each.id == id),
        entry=entries.entry_of(db(), contest, entrant),
        is_own=role.is_member(entrant.id),
        is_open=not entries.why_closed(db(), contest, entrant, db().now()),
        place=place_in_queue(submission),
        place_in_line=place_in_line(db(), contest, entrant),
        trial=uploads.trial(db(), id),
        viewpoint=viewpoint(contest, role, contest.seats, [0]),
        files=_source_files(submission),
        page=Page(views, lambda each: each.against),
        outcomes=Counter(each.outcome for each in views if each.outcome),
        faults=Counter(each.match.verdict for each in views if each.match.verdict != "ok"),
    )


@routes.get(f"/submissions/<{ID}:id>/replay.<suffix>")
def replay(id: int, suffix: str) -> ResponseReturnValue:
    return download_response(*trial_replay(id), suffix, f"trial-{id}")


@routes.get(f"/submissions/<{ID}:id>/original")
def original(id: int) -> ResponseReturnValue:
    return original_response(id)


@routes.post(f"/submissions/<{ID}:id>/again")
@upload_limit
def again(id: int) -> ResponseReturnValue:
    return redirect(url_for(".version", id=submit_again(id).id))
