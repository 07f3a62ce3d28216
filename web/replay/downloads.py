"""A replay by its file suffix: in one of our own forms, or in one of its game's `exports`."""

import gzip
import io
from collections.abc import Mapping
from typing import Any

import msgspec
from flask import Response, abort, request, send_file

from games import load_game
from judge.matches import isolation
from judge.matches.frames import Viewpoint
from judge.matches.replays import Replay, why_unplayable
from web.replay.player import player_data, player_json


def export_text(data: Mapping[str, Any], suffix: str) -> str:
    """One of a game's exports, from the player's data. It is given no private report."""
    public = {key: data[key] for key in ("names", "settings", "frames", "scores")}
    # Through JSON, so that it sees the very values that a viewer does.
    return load_game(data["game"]).exports[suffix](msgspec.json.decode(msgspec.json.encode(public)))


def _export(replay: Replay, suffix: str) -> str:
    return export_text(player_data(replay), suffix)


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
    headers = {"Content-Disposition": f"attachment; filename={name}.{suffix}"}
    text = isolation.call(replay.match.game, _export, replay, suffix)
    return Response(text, mimetype="text/plain", headers=headers)


def compressed_json(body: bytes) -> Response:
    if not request.accept_encodings["gzip"]:
        return Response(body, mimetype="application/json")
    packed = gzip.compress(body, 3, mtime=0)
    return Response(packed, mimetype="application/json", headers={"Content-Encoding": "gzip"})


def private_download(data: bytes, file_name: str, media_type: str | None = None) -> Response:
    """A file that no shared cache may keep."""
    response = send_file(io.BytesIO(data), media_type, as_attachment=True, download_name=file_name)
    response.cache_control.private = True
    return response
