"""A match's page, and its replay for the player or for download."""

import gzip
from typing import NamedTuple

import msgspec
from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from judge.contests import visibility
from judge.contests.contest import Contest
from judge.contests.visibility import Access
from judge.matches import replays
from judge.matches.answers import case_text, takes_answer_files
from judge.store import entrants, results
from judge.store.results import MatchRecord, Recording
from web.context import ID, contest_at, db, visitor
from web.viewing import player_data

routes = Blueprint("matches", __name__)


class Watched(NamedTuple):
    match: MatchRecord
    recording: Recording
    replay: replays.Replay  # with the reports that this visitor may read


def watched(contest: Contest, key: int) -> Watched:
    """A match that is hidden is answered exactly as one that does not exist."""
    user, match = visitor(), results.by_key(db(), key)
    players = entrants.players(db(), match.players if match else ())
    seated = [entrants.by_id(db(), players[each].entrant_id) for each in match.players] if match else []
    owners = [each for each in seated if each and each.contest_id == contest.id]
    plays_in_it = any(user and each.user_id == user.id for each in owners)
    if not match or not owners or not (access := visibility.match_access(contest, user, match, plays_in_it)):
        abort(404, "There is no such match, or it has not been published.")
    if access is not Access.REPLAY:
        abort(403, "Until the finals, a match can be watched only by those who played in it.")
    recording = results.recording(db(), match)
    reports = {
        seat: recording.reports[seat]
        for seat, each in enumerate(owners)
        if visibility.sees_private(user, each)
    }
    return Watched(
        match, recording, replays.unpack(recording.replay).copy_for([each.name for each in owners], reports)
    )


def case_of(contest: Contest, replay: replays.Replay) -> str | None:
    """The input, where a match is a single case."""
    if not takes_answer_files(contest.game):
        return None
    return case_text(contest.game, replay.match.settings, replay.match.seed).decode(errors="replace")


def replay_response(replay: replays.Replay, suffix: str, name: str) -> Response:
    if suffix == "json":
        body = msgspec.json.encode(player_data(replay))
        if not request.accept_encodings["gzip"]:
            return Response(body, mimetype="application/json")
        return Response(
            gzip.compress(body, 3, mtime=0), mimetype="application/json", headers={"Content-Encoding": "gzip"}
        )
    headers = {"Content-Disposition": f"attachment; filename={name}.replay"}
    return Response(replay.pack(), mimetype="application/octet-stream", headers=headers)


@routes.get(f"/contests/<slug>/matches/<{ID}:key>")
def page(slug: str, key: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    seen = watched(contest, key)
    return render_template("contest/match.html", **seen._asdict(), case=case_of(contest, seen.replay))


@routes.get(f"/contests/<slug>/matches/<{ID}:key>/replay.<any(json, gz):suffix>")
def replay(slug: str, key: int, suffix: str) -> ResponseReturnValue:
    return replay_response(watched(contest_at(slug), key).replay, suffix, f"match-{key}")
