"""Uploaded games and their versions, for an organizer."""

from typing import Annotated

from flask import Response
from msgspec import Struct
from msgspec.structs import asdict
from werkzeug.datastructures import FileStorage

from games import about
from judge.contests.performing import ActionReport, report_of
from judge.contests.setup import game_checks, game_reports, removing_games, uploading_games
from judge.contests.setup.game_reports import GameVersionReport, UploadedGameReport
from judge.matches.folders.bundles import GAME_MB, read_upload
from web.api.actions import PreviewToken, action_response
from web.api.routing import endpoint
from web.core.context import ID, db, organizer
from web.desk.uploaded_games import game_name_at, version_at, whole_zip

_VERSION = f"/games/<name>/versions/<{ID}:number>"


class UploadedGamesJson(Struct):
    """The games that organizers have uploaded."""

    games: Annotated[list[UploadedGameReport], about("Each with its versions.")]


class AddedGameJson(GameVersionReport):
    """The version that an upload has become."""

    notes: Annotated[list[str], about("What had to be guessed in order to read its files.")]


class _GameFile(Struct):
    file: Annotated[FileStorage, about(f"A zip or a tar.gz of the folder, of up to {GAME_MB} MB.")]


class _Confirmation(Struct):
    token: PreviewToken = ""


@endpoint("GET", "/games", "organizer")
def list_games() -> UploadedGamesJson:
    """The uploaded games, with their versions."""
    return UploadedGamesJson(game_reports.of_every_game(db()))


@endpoint("POST", "/games", "organizer")
def add_game(given: _GameFile) -> AddedGameJson:
    """Uploads a game, or a new version of one. Ask for the version until `check` is no longer `checking`.

    One that passes is put in use, unless that would change a contest under way. Then use it yourself.
    """
    notes: list[str] = []
    bundle = read_upload(given.file.filename or "", given.file.stream, notes.append)
    version = uploading_games.upload(db(), bundle, organizer().email)
    return AddedGameJson(**asdict(game_reports.of_version(db(), version)), notes=notes)


@endpoint("GET", "/games/<name>", "organizer")
def describe_game(name: str) -> UploadedGameReport:
    """An uploaded game, with its versions."""
    return game_reports.of_game(db(), game_name_at(name))


@endpoint("GET", _VERSION, "organizer")
def game_version(name: str, number: int) -> GameVersionReport:
    """A version of an uploaded game, with its check."""
    return game_reports.of_version(db(), version_at(name, number))


@endpoint("GET", f"{_VERSION}/zip", "organizer", answer=bytes)
def game_version_zip(name: str, number: int) -> Response:
    """All the files of a version."""
    return whole_zip(version_at(name, number))


@endpoint("POST", f"{_VERSION}/check", "organizer")
def check_game_version(name: str, number: int) -> GameVersionReport:
    """Checks a version that has not passed, as an upload of its files would."""
    game_checks.start(db(), version := version_at(name, number))
    return game_reports.of_version(db(), version)


@endpoint("POST", f"{_VERSION}/stop", "organizer")
def stop_game_check(name: str, number: int) -> GameVersionReport:
    """Stops the check of a version."""
    game_checks.stop(db(), version := version_at(name, number))
    return game_reports.of_version(db(), version)


@endpoint("POST", f"{_VERSION}/use", "organizer", answer=ActionReport, has_preview=True)
def use_game_version(name: str, number: int, given: _Confirmation) -> Response:
    """Puts a version in use. It is previewed first if that would change a contest under way."""
    version = version_at(name, number)
    return action_response(
        report_of(lambda: uploading_games.use(db(), version, organizer().email, given.token))
    )


@endpoint("POST", f"{_VERSION}/remove", "organizer", answer=ActionReport, has_preview=True)
def remove_game_version(name: str, number: int, given: _Confirmation) -> Response:
    """Removes a version that no contest uses."""
    return _remove(name, version_at(name, number).number, given.token)


@endpoint("POST", "/games/<name>/remove", "organizer", answer=ActionReport, has_preview=True)
def remove_game(name: str, given: _Confirmation) -> Response:
    """Removes an uploaded game that no contest uses, with all its versions."""
    return _remove(game_name_at(name), None, given.token)


def _remove(name: str, number: int | None, token: str) -> Response:
    return action_response(
        report_of(lambda: removing_games.remove(db(), name, number, organizer().email, token))
    )
