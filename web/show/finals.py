"""The finals on the big screen, and the organizer's remote control."""

from flask import Blueprint, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests.contest import reloaded
from judge.contests.finals import show_control
from web.core.context import contest_at, db, organizer

routes = Blueprint("show", __name__)


class _Control(Struct):
    move: str = ""
    position: str | None = None  # from which the move is meant
    speed: float | None = None


@routes.get("/contests/<slug>/show")
def screen(slug: str) -> ResponseReturnValue:
    contest_at(slug)
    return render_template("show/finals.html", is_remote=False)


@routes.route("/contests/<slug>/show/remote", methods=["GET", "POST"])
def remote(slug: str, given: _Control) -> ResponseReturnValue:
    user = organizer()
    contest = contest_at(slug)
    if request.method == "POST" and given.speed is not None:
        show_control.set_speed(db(), contest, given.speed)
    elif request.method == "POST":
        show_control.step(db(), contest, given.move, user.email, given.position)
    state = show_control.remote_state(db(), reloaded(db(), contest))
    if request.method == "POST" or request.accept_mimetypes.best == "application/json":
        return jsonify(ok=True, **state._asdict())
    return render_template("show/finals.html", is_remote=True, speeds=show_control.SPEEDS, state=state)
