"""The finals on the big screen, and the organizer's remote control."""

from flask import Blueprint, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from judge.contests import show_control
from judge.contests.contest import reloaded
from web.site.context import contest_at, db, organizer

routes = Blueprint("show", __name__)


@routes.get("/contests/<slug>/show")
def screen(slug: str) -> ResponseReturnValue:
    contest_at(slug)
    return render_template("show.html", is_remote=False)


@routes.route("/contests/<slug>/show/remote", methods=["GET", "POST"])
def remote(slug: str) -> ResponseReturnValue:
    user, contest = organizer(), contest_at(slug)
    if request.method == "POST" and "speed" in request.form:
        show_control.set_speed(db(), contest, request.form.get("speed", 0.0, float))
    elif request.method == "POST":
        show_control.step(
            db(), contest, request.form.get("move", ""), user.email, request.form.get("position")
        )
    state = show_control.remote_state(db(), reloaded(db(), contest))
    if request.method == "POST" or request.accept_mimetypes.best == "application/json":
        return jsonify(ok=True, **state._asdict())
    return render_template("show.html", is_remote=True, speeds=show_control.SPEEDS, state=state)
