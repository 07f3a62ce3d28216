"""The finals on the big screen, and the organizer's remote control."""

from flask import Blueprint, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from judge.contests import show_control
from web.site.context import contest_at, db, organizer

routes = Blueprint("show", __name__)


@routes.get("/contests/<slug>/show")
def screen(slug: str) -> ResponseReturnValue:
    contest_at(slug)
    return render_template("show.html", is_remote=False)


@routes.route("/contests/<slug>/show/remote", methods=["GET", "POST"])
def remote(slug: str) -> ResponseReturnValue:
    user, contest = organizer(), contest_at(slug)
    if request.method == "GET":
        return render_template(
            "show.html",
            is_remote=True,
            speeds=show_control.SPEEDS,
            problem=show_control.why_not_ready(db(), contest),
        )
    if "speed" in request.form:
        show_control.set_speed(db(), contest, request.form.get("speed", 0.0, float))
    else:
        show_control.step(db(), contest, request.form.get("move", ""), user.email)
    return jsonify(ok=True)
