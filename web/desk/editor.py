"""Creating and editing a contest, in a form or from its file."""

from typing import Any

import msgspec
from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from games import Game, game_names, load_game
from judge.contests import editing, times
from judge.contests.config import MAX_STAGES, read_config, read_toml, to_toml
from judge.errors import InputError
from judge.formats import formats_for
from judge.matches import bots
from judge.text.validation import decode_text, describe_fields, unknown
from web.desk import desk_routes
from web.desk.contest_form import from_fields, to_fields
from web.site.context import contest_at, db, organizer

routes = desk_routes("editor")


def _form_page(
    game: Game[Any], fields: MultiDict[str, str], error: InputError | None = None
) -> ResponseReturnValue:
    used = [number for number in range(MAX_STAGES) if fields.get(f"stages.{number}.format")]
    page = render_template(
        "desk/edit.html",
        game=game,
        fields=fields,
        error=error,
        zones=times.zone_names(),
        languages=bots.language_titles(game),
        settings=describe_fields(game.settings),
        formats={name: describe_fields(kind) for name, kind in formats_for(game.seats).items()},
        stage_count=min(max(used, default=0) + 2, MAX_STAGES),
    )
    return page, 400 if error else 200


@routes.route("/desk/new", methods=["GET", "POST"])
def create() -> ResponseReturnValue:
    name = request.values.get("game", game_names()[0])
    if name not in game_names():
        raise unknown("game", name, game_names())
    game = load_game(name)
    if request.method == "GET":
        blank = msgspec.structs.replace(read_config({"slug": "new", "game": name}), slug="", title="")
        fields = to_fields(blank)
        for key, value in request.args.items():  # a lab may suggest settings
            fields[key] = value
        return _form_page(game, fields)
    try:
        contest = editing.create(db(), read_config(from_fields(request.form, None)), organizer().email)
    except InputError as error:
        return _form_page(game, request.form, error)
    flash("The contest is created.", "good")
    return redirect(url_for("desk.contest_desk", slug=contest.slug))


@routes.post("/desk/import")
def import_file() -> ResponseReturnValue:
    if not (file := request.files.get("file")):
        raise InputError("Choose a contest file first.")
    contest = editing.create(db(), read_toml(decode_text(file.read())), organizer().email)
    flash("The contest is created.", "good")
    return redirect(url_for("desk.contest_desk", slug=contest.slug))


@routes.route("/contests/<slug>/desk/edit", methods=["GET", "POST"])
def edit(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    if request.method == "GET":
        return _form_page(contest.game, to_fields(contest.config))
    try:
        config = read_config(from_fields(request.form, contest.config))
        needs_rejudge = editing.save(db(), contest, config, organizer().email)
    except InputError as error:
        return _form_page(contest.game, request.form, error)
    flash(
        "Saved. The game's new settings take effect once you apply the rejudge below."
        if needs_rejudge
        else "Saved.",
        "good",
    )
    return redirect(url_for("desk.contest_desk", slug=slug))


@routes.get("/contests/<slug>/desk/contest.toml")
def export(slug: str) -> ResponseReturnValue:
    headers = {"Content-Disposition": f"attachment; filename={slug}.toml"}
    return Response(to_toml(contest_at(slug).config), mimetype="application/toml", headers=headers)


@routes.post("/contests/<slug>/desk/delete")
def delete(slug: str) -> ResponseReturnValue:
    editing.delete(db(), contest_at(slug), organizer().email)
    flash("The contest is deleted.", "good")
    return redirect(url_for("desk.home"))
