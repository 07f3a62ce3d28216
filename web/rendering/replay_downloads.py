"""A replay by its file suffix: in one of our own forms, or in one of its game's `exports`."""

from collections.abc import Mapping
from typing import Any

import msgspec
from flask import Response, abort

from games import load_game
from judge.matches import isolation
from judge.matches.replays import Replay, why_unplayable
from web.rendering.replay_player import player_data, replay_response


def export_text(data: Mapping[str, Any], suffix: str) -> str:
    """One of a game's exports, from the player's data. It is given no private report."""
    public = {key: data[key] for key in ("names", "settings", "frames", "scores")}
    # Through JSON, so that it sees the very values that a viewer does.
    return load_game(data["game"]).exports[suffix](msgspec.json.decode(msgspec.json.encode(public)))


def _export(replay: Replay, suffix: str) -> str:
    return export_text(player_data(replay), suffix)


def download_response(replay: Replay, suffix: str, name: str) -> Response:
    if suffix in ("json", "gz"):
        return replay_response(replay, suffix, name)
    if reason := why_unplayable(replay.match):
        abort(404, reason)
    if suffix not in load_game(replay.match.game).exports:
        abort(404, "This game's replays do not come in that format.")
    headers = {"Content-Disposition": f"attachment; filename={name}.{suffix}"}
    text = isolation.call(replay.match.game, _export, replay, suffix)
    return Response(text, mimetype="text/plain", headers=headers)
