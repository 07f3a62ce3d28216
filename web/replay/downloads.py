"""A replay by its file suffix: in one of our own forms, or in one of its game's `exports`."""

import gzip
import io
from collections.abc import Iterator
from typing import IO

from flask import Response, abort, request, send_file

from games import load_game
from judge.matches import isolation
from judge.matches.exports import export_text
from judge.matches.frames import Viewpoint
from judge.matches.replays import Replay, why_unplayable
from web.core.addresses import public_url
from web.replay.player import player_json


def site_name() -> str:
    """This server, as an export names it."""
    return public_url("/").rstrip("/")


def download_response(replay: Replay, viewpoint: Viewpoint, suffix: str, name: str) -> Response:
    if suffix == "json":
        return compressed_json(player_json(replay, viewpoint))
    if viewpoint != "all":
        abort(
            403,
            "This game has hidden information, so its replays can be downloaded once the contest is over.",
        )
    if suffix == "gz":
        headers = {"Content-Disposition": f"attachment; filename={name}.replay"}
        return Response(replay.pack(), mimetype="application/octet-stream", headers=headers)
    if reason := why_unplayable(replay.match):
        abort(404, reason)
    if replay.match.referee or suffix not in load_game(replay.match.game).exports:
        abort(404, "This game's replays do not come in that format.")
    return export_response(isolation.call(replay.match.game, export_text, replay, suffix), f"{name}.{suffix}")


def export_response(text: str | Iterator[str], file_name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={file_name}"}
    return Response(text, mimetype="text/plain", headers=headers)


def compressed_json(body: bytes) -> Response:
    if not request.accept_encodings["gzip"]:
        return Response(body, mimetype="application/json")
    packed = gzip.compress(body, 3, mtime=0)
    return Response(packed, mimetype="application/json", headers={"Content-Encoding": "gzip"})


def private_download(data: bytes, file_name: str, media_type: str | None = None) -> Response:
    """A file that no shared cache may keep."""
    return private_file(io.BytesIO(data), file_name, media_type)


def private_file(
    file: IO[bytes], file_name: str, media_type: str | None = "application/octet-stream"
) -> Response:
    """Like `private_download`, for an open file."""
    response = send_file(file, media_type, as_attachment=True, download_name=file_name)
    response.cache_control.private = True
    return response
