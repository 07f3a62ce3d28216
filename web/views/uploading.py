"""Takes an upload from the form or the API, and finds one again for its owner."""

import io
from contextlib import suppress

from flask import Response, abort, request, send_file

from judge.contests import admission, entries, joining, languages
from judge.contests.contest import Contest
from judge.contests.source_files import edited_project
from judge.contests.visibility import viewpoint
from judge.errors import InputError, NotAllowed
from judge.matches import bots, replays
from judge.matches.frames import Viewpoint
from judge.store import uploads
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from web.site.context import db, form_number, private_contest, received_at, role_in, signed_in
from web.site.security import by_account, limiter
from web.views.versions import opponent_title

upload_limit = limiter.shared_limit(
    "120 per minute", "uploads", key_func=by_account, exempt_when=lambda: request.method != "POST"
)


def take_upload(contest: Contest) -> Submission:
    """Takes the studio's fields, of which the API describes those that a program needs."""
    now, user, form = received_at(), signed_in(), request.form
    is_practice = form.get("practice", "").lower() not in ("", "0", "false")
    is_staff, entrant = role_in(contest)
    if not is_staff:
        if reason := joining.why_not_admitted(db(), contest, user):
            raise NotAllowed(reason)
        admission.check_admission(db(), contest, entrant, now, is_practice)
    file = request.files.get("file")
    if file is not None and (file.filename or "source" not in form):
        file_name, data = file.filename or "", file.stream
    elif entrant and "source" in form and form_number("project"):
        file_name, data = edited_project(
            db(), entrant, form_number("project"), form.get("path", ""), form["source"]
        )
    elif form.get("source", "").strip():
        file_name = bots.name_for_pasted(
            form["source"], form.get("language", ""), languages.allowed(db(), contest)
        )
        data = io.BytesIO(form["source"].encode())
    else:
        raise InputError(
            "There is no bot in this request. Paste its source, or send a file in the field `file`."
        )
    entrant = entrant or joining.join(db(), contest, user, form.get("name", ""), form.get("invite_code", ""))
    if form.get("name", "").strip() and form["name"] != entrant.name:
        with suppress(NotAllowed):  # a name that is locked is no reason to lose the upload
            joining.rename(db(), contest, entrant, form["name"])
    against, seed_of = form.get("against", ""), form_number("seed_of")
    upload = entries.Upload(file_name, data, now, is_practice, against, user, seed_of)
    return entries.submit(db(), contest, entrant, upload)


def submit_again(id: int) -> Submission:
    """The same file anew: as an entry, or with the field `against` as practice."""
    now, (contest, entrant, earlier) = received_at(), own_submission(id)
    if not role_in(contest).is_member(entrant.id):
        raise NotAllowed("Only its owner may submit this again.")
    with uploads.open_blob(db(), earlier.original) as data:
        against = request.form.get("against")
        upload = entries.Upload(earlier.file_name, data, now, against is not None, against or "", signed_in())
        is_free = against is None and entries.way_back(db(), contest, entrant) == earlier
        return entries.submit(db(), contest, entrant, upload._replace(is_free=is_free))


def own_submission(id: int) -> tuple[Contest, Entrant, Submission]:
    submission = uploads.by_id(db(), id)
    contest, entrant = private_contest(
        submission.entrant_id if submission else 0, "You have no such submission."
    )
    assert submission
    return contest, entrant, submission


def place_in_queue(submission: Submission) -> int | None:
    if submission.status != "queued":
        return None
    queue = [
        each.id
        for each in uploads.waiting(db())
        if (each.contest_id, each.status) == (submission.contest_id, "queued")
    ]
    return queue.index(submission.id) + 1 if submission.id in queue else None


def trial_replay(id: int) -> tuple[replays.Replay, Viewpoint]:
    contest, entrant, submission = own_submission(id)
    trial = uploads.trial(db(), id)
    if not trial or not trial.result:
        abort(404, "This submission has no trial game.")
    opponent = opponent_title(contest, entrant, submission.opponent).name
    names = [entrant.name, *[opponent] * (len(trial.result.seats) - 1)]
    replay = replays.unpack(trial.result.replay).copy_for(names, {0: trial.result.seats[0]})
    return replay, viewpoint(contest, role_in(contest), len(names), [0])


def original_response(id: int) -> Response:
    """Whoever sent a file may have it back, even after leaving its team."""
    submission = uploads.by_id(db(), id)
    if not submission or submission.sent_by != signed_in().id:
        submission = own_submission(id)[2]
    data = uploads.open_blob(db(), submission.original)
    return send_file(data, "application/octet-stream", as_attachment=True, download_name=submission.file_name)
