"""A person's own data, as one zip. It has nothing that their pages would not show them."""

import re
import shutil
import tempfile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile
from zoneinfo import ZoneInfo

import msgspec
from flask import Blueprint
from flask.typing import ResponseReturnValue

from judge.contests import times
from judge.contests.contest import Contest, listed
from judge.errors import StoreError
from judge.practice import drafting
from judge.store import entrants, places, practice, uploads, users
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from judge.store.users import User
from web.contest.published import Published, board_name
from web.core.context import db, is_let_in, signed_in
from web.core.security import by_account, limiter
from web.replay.downloads import private_file
from web.studio.own_mark import own_mark
from web.studio.version_report import matches_of_version

routes = Blueprint("own_data", __name__)


@routes.post("/account/data.zip")
@limiter.limit("5 per hour", key_func=by_account)
def download() -> ResponseReturnValue:
    user = signed_in()
    file = tempfile.TemporaryFile(dir=db().folder)  # noqa: SIM115 (the response closes it)
    try:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as packed:
            _write_json(packed, "account.json", _account(user))
            for contest in listed(db()):
                _write_contest(packed, contest, user)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return private_file(file, "my-data.zip", "application/zip")


def _write_json(packed: ZipFile, name: str, value: object) -> None:
    packed.writestr(name, msgspec.json.format(msgspec.json.encode(value)))


def _iso(instant: float | None) -> str | None:
    return None if instant is None else times.as_iso(instant, ZoneInfo("UTC"))


def _account(user: User) -> dict[str, Any]:
    """The account, without the hashes and keys that would open it."""
    return {
        "name": user.name,
        "email": user.email,
        "confirmed": user.is_proven,
        "organizer": user.is_organizer,
        "created": _iso(user.created_at),
        "former_names_and_addresses": users.former_names(db(), user.id),
        "has_second_factor": bool(users.second_factor_of(db(), user.id)),
        "ways_in": [
            {"kind": kind, "name": each.name, "since": _iso(each.created_at)}
            for kind in ("session", "token", "sign-on")
            for each in users.credentials_of(db(), user.id, kind)
        ],
        "terminal_logins": [
            {"computer": each.computer, "state": each.state, "until": _iso(each.ends_at)}
            for each in users.terminal_logins_of(db(), user.id)
        ],
        "games_played_by_hand": [
            {"game": each.match.game, "started": _iso(each.started_at), "moves": each.given}
            for each in practice.games_of(db(), user.id, since=0)
        ],
    }


def _write_contest(packed: ZipFile, contest: Contest, user: User) -> None:
    """Writes a folder for the contest, if the person has anything in it."""
    entrant = entrants.of_user(db(), contest.id, user.id)
    place = places.of_user(db(), contest.id, user.id)
    sent = uploads.sent_by(db(), contest.id, user.id)[::-1]
    parts = {
        "assistant": users.is_assistant(db(), contest.id, user.id),
        "place": place
        and {"email": place.email, "name": place.name, "id": place.student_id, "team": place.team},
        "memberships": _memberships(contest, user, entrant),
        "extended_to": entrant and _iso(contest.extensions.get(entrant.id)),
        "mark": _mark(contest) if is_let_in(user) else None,
        "uploads": [_upload(each, entrant) for each in sent],
        "drafts": [
            {"saved": _iso(each.saved_at), "upload": each.base, "changed_files": each.changes}
            for each in drafting.visible(db(), contest, user)
        ],
    }
    if not any(parts.values()):
        return
    _write_json(packed, f"{contest.slug}/entry.json", parts)
    if entrant and is_let_in(user):
        _write_json(packed, f"{contest.slug}/results.json", _results(contest, entrant))
    for each in sent:
        if shutil.disk_usage(db().folder).free < (drafting.SPARED_MB + 2 * contest.upload_mb) << 20:
            raise StoreError("The server's disk is too full to pack your data.")
        with (
            uploads.open_blob(db(), each.original) as original,
            packed.open(f"{contest.slug}/{_path_of(each)}", "w") as copy,
        ):
            shutil.copyfileobj(original, copy)


def _memberships(contest: Contest, user: User, present: Entrant | None) -> list[dict[str, Any]]:
    """Each has its bot's id. Only the present one has a name, since a former team's may not be public."""
    found = []
    for each in entrants.memberships_of(db(), user.id):
        entrant = entrants.by_id(db(), each.entrant_id)
        if entrant and entrant.contest_id == contest.id:
            name = entrant.name if entrant == present else None
            found.append(
                {"bot": entrant.id, "name": name, "joined": _iso(each.joined_at), "left": _iso(each.left_at)}
            )
    return found


def _mark(contest: Contest) -> dict[str, Any] | None:
    if not (mark := own_mark(contest)):
        return None
    return {
        "total": mark.total,
        "parts": mark.worked_out.best.parts if mark.worked_out else [],
        "set_by_staff_because": mark.set_by_staff and mark.set_by_staff.reason,
    }


def _path_of(upload: Submission) -> str:
    name = re.sub(r"[^\w.-]", "_", upload.file_name)[-60:].strip(".") or "bot"
    return f"uploads/{upload.id}/{name}"


def _upload(upload: Submission, present: Entrant | None) -> dict[str, Any]:
    facts = {
        "id": upload.id,
        "bot": upload.entrant_id,
        "file": _path_of(upload),
        "file_name": upload.file_name,
        "received": _iso(upload.received_at),
        "practice": upload.is_practice,
        "note": upload.note,
    }
    if present and upload.entrant_id == present.id:  # of a former team, only the files are theirs
        facts |= {"status": upload.status, "message": upload.message}
    return facts


def _results(contest: Contest, entrant: Entrant) -> dict[str, Any]:
    published = Published(contest)
    entered = (each for each in uploads.of_entrant(db(), entrant.id) if not each.is_practice)
    versions = {each.player: each for each in entered if each.status == "accepted"}
    return {
        "boards": [
            {"board": board_name(board), "rank": line.rank, **line.figures}
            for board in published.boards
            for line in published.content(board).lines
            if line.entrant == entrant.id
        ],
        "matches": [
            {
                "upload": version.id,
                "key": str(view.match.key),
                "stage": view.stage_title,
                "against": view.against,
                "outcome": view.outcome,
                "scores": view.scores,
            }
            for version in versions.values()
            for view in matches_of_version(contest, version)
        ],
    }
