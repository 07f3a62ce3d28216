"""The routes of the tab "My bot": the studio's form, the entry, and each version's page and files."""

from collections import Counter, defaultdict
from functools import partial

from flask import Blueprint, abort, flash, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests import changes, joining
from judge.contests.boards.fields import entry_of
from judge.contests.boards.standings import place_in_line
from judge.contests.contest import Contest
from judge.contests.people import rulings
from judge.contests.uploads import admission, answer_files, opponents
from judge.errors import InputError, NotAllowed, StoreError
from judge.matches.seats.answers import ANSWERS
from judge.practice import drafting
from judge.store import uploads
from judge.store.uploads import Submission
from judge.workbench.source_diff import differences
from web.core.context import ID, contest_at, db, entered_in, role_in, signed_in, wants_json
from web.core.formatting import Page
from web.core.inputs import Id
from web.core.security import by_account, limiter
from web.replay.bot_inputs import InputChoice, ReplayChoice, input_response, replay_response
from web.replay.downloads import download_response
from web.replay.player import prepare_for
from web.studio import editor_state
from web.studio.editor_page import studio_page
from web.studio.editor_state import EditorFields
from web.studio.runs import run_of
from web.studio.uploading import (
    AgainFields,
    ChallengeFields,
    original_response,
    own_submission,
    seen_trial,
    submit_again,
    upload_limit,
)
from web.studio.version_report import matches_of_version
from web.studio.versions import opponent_groups, versions_of, worth_offering

routes = Blueprint("entry", __name__)

_SHOWN_BYTES = 200_000
_draft_limit = limiter.shared_limit("240 per minute", "drafts", key_func=by_account)


class _DraftFields(EditorFields):
    show: str = ""  # the file to open next


class _BotName(Struct):
    name: str = ""


class _TwoVersions(Struct):
    old: Id = 0
    new: Id = 0


@routes.route("/contests/<slug>/submit", methods=["GET", "POST"])
@upload_limit
def submit(slug: str, given: EditorFields) -> ResponseReturnValue:
    contest = contest_at(slug)
    signed_in()
    if request.method == "GET":
        prepare_for(contest.game)
        return studio_page(contest, editor_state.opened(contest, given))
    if wants_json():
        return jsonify(id=editor_state.submit(contest, given).id), 201
    try:
        return redirect(url_for(".version", id=editor_state.submit(contest, given).id))
    except (InputError, StoreError) as error:
        return _refusal(contest, given, error)


def _refusal(contest: Contest, given: EditorFields, error: InputError | StoreError) -> ResponseReturnValue:
    if isinstance(error, StoreError):
        status = 503
    elif isinstance(error, NotAllowed):
        status = 403
    else:
        status = 400
    return studio_page(contest, editor_state.after_refusal(contest, given), error), status


@routes.post("/contests/<slug>/draft")
@_draft_limit
def save_draft(slug: str, given: _DraftFields) -> ResponseReturnValue:
    contest = contest_at(slug)
    user = signed_in()
    try:
        saved = editor_state.save(contest, editor_state.sent(contest, given)).saved
    except (InputError, StoreError) as error:
        if wants_json():
            raise
        return _refusal(contest, given, error)
    is_other_kept = saved.id != given.draft and any(
        each.id == given.draft for each in drafting.visible(db(), contest, user)
    )
    if wants_json():
        return jsonify(draft=saved.id, revision=saved.revision, is_other_kept=is_other_kept)
    if is_other_kept:
        flash(
            "This draft was changed on another page too. Both are kept, and the other is listed below.",
            "warn",
        )
    path = given.show or given.path or None
    return redirect(url_for(".submit", slug=slug, open=given.open or 0, draft=saved.id or None, path=path))


@routes.post("/contests/<slug>/draft/discard")
@_draft_limit
def discard_draft(slug: str, given: EditorFields) -> ResponseReturnValue:
    contest_at(slug)
    drafting.discard(db(), signed_in(), given.saved)
    if wants_json():
        return jsonify(draft=0, revision=0)
    return redirect(url_for(".submit", slug=slug, open=given.open or 0, path=given.path or None))


@routes.post("/contests/<slug>/challenges")
def challenges(slug: str, given: ChallengeFields) -> ResponseReturnValue:
    contest = contest_at(slug)
    is_open = given.open
    opponents.take_challenges(db(), contest, entered_in(contest), is_open)
    flash("Rivals may now challenge your bot." if is_open else "Your bot takes no more challenges.", "good")
    return redirect(url_for(".submit", slug=slug))


@routes.post("/contests/<slug>/name")
def rename(slug: str, given: _BotName) -> ResponseReturnValue:
    contest = contest_at(slug)
    joining.rename(db(), contest, entered_in(contest), given.name)
    flash("Your bot is renamed.", "good")
    return redirect(url_for(".submit", slug=slug))


@routes.post("/contests/<slug>/withdraw")
def withdraw(slug: str) -> ResponseReturnValue:
    entrant = entered_in(contest := contest_at(slug))
    if contest.is_over or not entry_of(db(), contest, entrant).is_active:
        raise NotAllowed("Your bot is not in play, so there is nothing to withdraw.")
    changes.make_at_once(
        db(), contest, signed_in().email, partial(rulings.apply, entrant=entrant, ruling="withdraw")
    )
    flash("Your bot is withdrawn.", "good")
    return redirect(url_for(".submit", slug=slug))


def _source_files(submission: Submission) -> list[tuple[str, int, str | None]]:
    """Names and sizes, with the text of as many as fit on a page; the entry file comes first."""
    source = uploads.source(db(), submission.program)
    room = _SHOWN_BYTES
    shown = []
    files = source.files
    if source.language == ANSWERS:  # the source has the best answers so far, and not what was sent
        files = answer_files.files_in(submission.file_name, uploads.blob(db(), submission.original))
    for name, data in sorted(files.items(), key=lambda file: file[0] != source.entry):
        fits = len(data) <= room and b"\0" not in data
        room -= len(data) * fits
        shown.append((name, len(data), data.decode(errors="replace") if fits else None))
    return shown + [(name, each.size, None) for name, each in source.attachments.items()]


@routes.get(f"/submissions/<{ID}:id>")
def version(id: int) -> ResponseReturnValue:
    contest, entrant, submission = own_submission(id)
    views = matches_of_version(contest, submission)
    is_own = role_in(contest).is_member(entrant.id)
    versions = versions_of(entrant)
    at = next(index for index, each in enumerate(versions) if each.submission.id == id)
    outcomes = defaultdict[str, Counter[str]](Counter)
    for each in views:
        if each.outcome and not each.is_baseline:
            outcomes[each.stage_title][each.outcome] += 1
    return render_template(
        "studio/version.html",
        entrant=entrant,
        run=run_of(contest, entrant, versions[at]),
        previous=next(
            (x for x in versions[at + 1 :] if submission.is_practice >= x.submission.is_practice), None
        ),
        entry=entry_of(db(), contest, entrant),
        is_own=is_own,
        is_open=not admission.why_closed(db(), contest, entrant, db().now()),
        opponents=opponent_groups(contest, entrant) if is_own else {},
        place_in_line=place_in_line(db(), contest, entrant),
        files=_source_files(submission),
        page=Page(views, lambda each: each.against),
        outcomes=outcomes,
        faults=Counter(each.match.verdict for each in views if each.match.verdict != "ok"),
    )


@routes.get("/submissions/changes")
@limiter.limit("60 per minute", key_func=by_account)
def changes_between(given: _TwoVersions) -> ResponseReturnValue:
    signed_in()
    ids = [given.old, given.new]
    (_, _, old), (contest, entrant, new) = map(own_submission, ids)
    if old.entrant_id != entrant.id or contest.format.takes_answers:
        abort(404, "Only two versions of one bot can be compared.")
    versions = versions_of(entrant)
    offered = {each.id for _, each in worth_offering(versions)}.union(ids)
    return render_template(
        "studio/changes.html",
        titles={each.id: title for title, each in versions if each.id in offered},
        old=old.id,
        new=new.id,
        is_own=role_in(contest).is_member(entrant.id),
        files=differences(uploads.source(db(), old.program), uploads.source(db(), new.program)),
    )


@routes.get(f"/submissions/<{ID}:id>/replay.<suffix>")
def replay(id: int, suffix: str, given: ReplayChoice) -> ResponseReturnValue:
    seen = seen_trial(id)
    if suffix == "gz":
        return replay_response(seen, given)
    return download_response(seen.replay, seen.viewpoint, suffix, seen.name)


@routes.get(f"/submissions/<{ID}:id>/input")
def bot_input(id: int, given: InputChoice) -> ResponseReturnValue:
    return input_response(seen_trial(id), given)


@routes.get(f"/submissions/<{ID}:id>/original")
def original(id: int) -> ResponseReturnValue:
    return original_response(id)


@routes.post(f"/submissions/<{ID}:id>/again")
@upload_limit
def again(id: int, given: AgainFields) -> ResponseReturnValue:
    return redirect(url_for(".version", id=submit_again(id, given.against).id))
