"""Takes an upload from the form or the API, and finds one again for its owner."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from flask import Response, abort, request, send_file, url_for
from msgspec import Meta, Struct
from werkzeug.datastructures import FileStorage

from judge.contests import joining
from judge.contests.contest import Contest
from judge.contests.occasions import occasion_at
from judge.contests.uploads import admission, entries, languages
from judge.contests.visibility import viewpoint
from judge.errors import InputError, NotAllowed
from judge.matches import replays
from judge.matches.bots import admitting
from judge.practice.bot_inputs import Origin
from judge.store import uploads
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from judge.text.validation import unknown
from web.core import repeats
from web.core.context import db, private_contest, received_at, role_in, signed_in
from web.core.inputs import Id
from web.core.security import by_account, limiter
from web.replay.bot_inputs import SeenMatch
from web.replay.downloads import site_name
from web.studio.versions import opponent_title

upload_limit = limiter.shared_limit(
    "120 per minute", "uploads", key_func=by_account, exempt_when=lambda: request.method != "POST"
)


class UploadFields(Struct):
    file: Annotated[FileStorage | None, Meta(description="A source file or a zip.")] = None
    source: Annotated[str | None, Meta(description="A source as text, in place of `file`.")] = None
    language: Annotated[str, Meta(description="The language of `source`.")] = ""
    name: Annotated[str, Meta(description="Names your bot.")] = ""
    note: Annotated[str, Meta(description="What is new in this version. Rivals never see it.")] = ""
    invite_code: Annotated[str, Meta(description="For your first upload, if the contest has one.")] = ""
    practice: Annotated[
        bool | None, Meta(description="Whether to play one game only, and enter nothing.")
    ] = None
    against: Annotated[str, Meta(description="That game's opponent, from your entry's `opponents`.")] = ""
    seed_of: Annotated[Id, Meta(description="An earlier practice upload, to play on its seed.")] = 0


class AgainFields(Struct):
    against: Annotated[str | None, Meta(description="An opponent, to practise instead of entering.")] = None


class ChallengeFields(Struct):
    open: Annotated[bool, Meta(description="Whether to take challenges.")]


def take_upload(
    contest: Contest, given: UploadFields, on_stored: Callable[[], None] = lambda: None
) -> Submission:
    """Stores an upload from the form or the API.

    `on_stored` is called in the transaction that stores the upload.
    """
    if earlier := _stored_before():
        return earlier
    now = received_at()
    user = signed_in()
    is_practice = bool(given.practice)
    is_staff, entrant = role_in(contest)
    if not is_staff:
        if reason := joining.why_not_admitted(db(), contest, user):
            raise NotAllowed(reason)
        admission.check_admission(db(), contest, entrant, now, is_practice)
    if given.file is not None:
        file_name = given.file.filename or ""
        data = given.file.stream
    elif given.source and given.source.strip():
        allowed = languages.allowed(db(), contest)
        if given.language and given.language not in allowed:
            raise unknown("language", given.language, allowed)
        file_name = admitting.name_for_pasted(given.source, given.language, allowed)
        data = io.BytesIO(given.source.encode())
    else:
        raise InputError(
            "There is no bot in this request. Paste its source, or send a file in the field `file`."
        )
    entrant = entrant or joining.join(db(), contest, user, given.name, given.invite_code)
    if given.name.strip() and given.name != entrant.name:
        with suppress(NotAllowed):  # a name that is locked is no reason to lose the upload
            joining.rename(db(), contest, entrant, given.name)
    upload = entries.Upload(
        file_name, data, now, is_practice, given.against.removeprefix("house:"), user, given.seed_of
    )

    def note_stored(submission: Submission) -> None:
        repeats.note_made(submission.id)
        on_stored()

    return entries.submit(db(), contest, entrant, upload._replace(note=given.note, on_stored=note_stored))


def _stored_before() -> Submission | None:
    """The upload that this same request stored, before the server was interrupted."""
    id = repeats.made_before()
    return uploads.by_id(db(), id) if id else None


def submit_again(id: int, against: str | None) -> Submission:
    """Submits an earlier upload's file again: as an entry or, with an opponent, as practice."""
    now = received_at()
    contest, entrant, earlier = own_submission(id)
    if not role_in(contest).is_member(entrant.id):
        raise NotAllowed("Only its owner may submit this again.")
    if stored := _stored_before():
        return stored
    with uploads.open_blob(db(), earlier.original) as data:
        upload = entries.Upload(
            earlier.file_name,
            data,
            now,
            against is not None,
            (against or "").removeprefix("house:"),
            signed_in(),
            note=earlier.note,
        )
        is_free = against is None and entries.way_back(db(), contest, entrant) == earlier
        upload = upload._replace(is_free=is_free, on_stored=lambda stored: repeats.note_made(stored.id))
        return entries.submit(db(), contest, entrant, upload)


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


def seen_trial(id: int) -> SeenMatch:
    contest, entrant, submission = own_submission(id)
    trial = uploads.trial(db(), id)
    if not trial or not trial.result:
        abort(404, "This submission has no trial game.")
    opponent = opponent_title(contest, entrant, submission.opponent).name
    names = [entrant.name, *[opponent] * (len(trial.result.seats) - 1)]
    stage = "Practice" if submission.is_practice else "Trial"
    occasion = occasion_at(contest, submission.received_at, site_name(), stage)
    replay = replays.unpack(trial.result.replay).copy_for(names, {0: trial.result.seats[0]}, occasion)
    seen = viewpoint(contest, role_in(contest), replay, [0])
    origin = Origin(contest.id, submission_id=id)
    return SeenMatch(contest, origin, replay, seen, f"trial-{id}", url_for("entry.version", id=id))


def original_response(id: int) -> Response:
    """The download of a file as it was sent.

    Whoever sent a file may have it back, even after leaving its team.
    """
    submission = uploads.by_id(db(), id)
    if not submission or submission.sent_by != signed_in().id:
        submission = own_submission(id)[2]
    data = uploads.open_blob(db(), submission.original)
    return send_file(data, "application/octet-stream", as_attachment=True, download_name=submission.file_name)
