"""The games that organizers have uploaded: their list, each one's versions, and each version's check."""

from datetime import datetime
from functools import partial

from flask import Response, abort, flash, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.datastructures import FileStorage

from judge.contests.setup import game_checks, game_downloads, game_reports, removing_games, uploading_games
from judge.errors import InputError
from judge.health import status
from judge.matches.folders.bundles import GAME_MB, read_upload
from judge.store import uploads
from judge.store.uploads import GameVersion
from web.core.context import ID, db, organizer
from web.core.inputs import show_note
from web.desk import desk_routes
from web.desk.previews import make_site_change

routes = desk_routes("uploaded_games")

_GAME = "/desk/uploaded-games/<name>"
_VERSION = f"{_GAME}/<{ID}:number>"


class _GameFile(Struct):
    file: FileStorage | None = None


@routes.app_template_global()
def game_limit_mb() -> int:
    return GAME_MB


@routes.app_template_filter()
def instant(iso: str) -> float:
    return datetime.fromisoformat(iso).timestamp()


def game_name_at(name: str) -> str:
    return name if uploads.game_versions(db(), name) else abort(404, "No such game has been uploaded.")


def version_at(name: str, number: int) -> GameVersion:
    found = (each for each in uploads.game_versions(db(), game_name_at(name)) if each.number == number)
    return next(found, None) or abort(404, "The game has no such version.")


def whole_zip(version: GameVersion) -> Response:
    file = game_downloads.zip_of(db(), version, for_entrants=False)
    name = f"{version.name}-{version.number}.zip"
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=name)


def _page_of(version: GameVersion) -> str:
    return url_for(".version_page", name=version.name, number=version.number)


@routes.post("/desk/games")
def upload(given: _GameFile) -> ResponseReturnValue:
    if not (file := given.file):
        raise InputError("Choose the game's zip first.")
    before = {each.id for each in uploads.every_game_version(db())}
    version = uploading_games.upload(
        db(), read_upload(file.filename or "", file.stream, show_note), organizer().email
    )
    if version.id in before:
        flash(f"These files are here already, as version {version.number}.", "good")
    return redirect(_page_of(version))


@routes.get("/desk/uploaded-games")
def game_list() -> ResponseReturnValue:
    return render_template("desk/uploaded/list.html", games=game_reports.of_every_game(db()))


@routes.get(_GAME)
def game_page(name: str) -> ResponseReturnValue:
    return render_template("desk/uploaded/game.html", game=game_reports.of_game(db(), game_name_at(name)))


@routes.get(_VERSION)
def version_page(name: str, number: int) -> ResponseReturnValue:
    version = version_at(name, number)
    return render_template(
        "desk/uploaded/version.html",
        version=game_reports.of_version(db(), version),
        job=game_checks.job_of(db(), version),
        has_workers=bool(status.read(db()).workers),
    )


@routes.get(f"{_VERSION}/game.zip")
def download(name: str, number: int) -> ResponseReturnValue:
    return whole_zip(version_at(name, number))


@routes.post(f"{_VERSION}/check")
def check(name: str, number: int) -> ResponseReturnValue:
    game_checks.start(db(), version := version_at(name, number))
    return redirect(_page_of(version))


@routes.post(f"{_VERSION}/stop")
def stop(name: str, number: int) -> ResponseReturnValue:
    game_checks.stop(db(), version := version_at(name, number))
    return redirect(_page_of(version))


@routes.post(f"{_VERSION}/use")
def use(name: str, number: int) -> ResponseReturnValue:
    version = version_at(name, number)
    make = partial(uploading_games.use, db(), version, organizer().email)
    return make_site_change(make, then=_page_of(version), back=_page_of(version))


@routes.post(f"{_GAME}/remove")
@routes.post(f"{_VERSION}/remove")
def remove(name: str, number: int | None = None) -> ResponseReturnValue:
    own_page = url_for(".game_page", name=game_name_at(name))
    has_others = number is not None and uploads.game_versions(db(), name) != [version_at(name, number)]
    make = partial(removing_games.remove, db(), name, number, organizer().email)
    return make_site_change(make, then=own_page if has_others else url_for(".game_list"), back=own_page)
