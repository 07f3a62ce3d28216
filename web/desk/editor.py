"""Creating and editing a contest, in a form or from its file."""

from functools import partial
from typing import Any

import msgspec
from flask import Response, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.datastructures import FileStorage

from games import Game
from games.registry import working_games
from judge.contests import changes
from judge.contests.changes import ChangeResult
from judge.contests.config import Config, format_of
from judge.contests.contest import Contest, listed
from judge.contests.contest_file import read_config, read_toml, to_toml
from judge.contests.differences import config_differences
from judge.contests.setup import creating, editing, estimates
from judge.contests.setup.presets import presets_for
from judge.contests.setup.uploading_games import add as add_game
from judge.contests.setup.uploading_games import find_game
from judge.errors import InputError
from judge.formats import formats_for
from judge.health import status
from judge.matches.folders.game import read_zip
from judge.store import Database, audit
from judge.text.validation import decode_text, describe_fields
from web.core.context import contest_at, db, organizer
from web.core.inputs import Id, OtherFields, show_note
from web.desk import desk_routes
from web.desk.contest_form import BASE, Fields, from_fields, rebased, to_fields, toml_text, with_base
from web.desk.contest_widgets import form_error, lay_out
from web.desk.previews import make_change

routes = desk_routes("editor")


class _NewContest(Struct):
    fields: OtherFields  # which `from_fields` reads
    game: str = ""
    kind: str = ""


class _ContestEdit(Struct):
    fields: OtherFields
    loaded: Id = 0  # the contest's revision when the form was filled
    keep_editing: bool = False


class _OneFile(Struct):
    file: FileStorage | None = None


def _form_page(
    game: Game[Any], fields: Fields, error: InputError | None = None, **more: Any
) -> tuple[str, int]:
    contest = g.get("contest")
    formats = formats_for(game.seats)
    shown_error = form_error(error, game, fields) if error else None
    page = render_template(
        "desk/edit.html",
        game=game,
        form=lay_out(game, fields, shown_error, is_edit=contest is not None),
        base=fields.get(BASE, ""),
        error=shown_error,
        formats={name: describe_fields(kind) for name, kind in formats.items()},
        usual_options={name: toml_text(msgspec.to_builtins(kind())) for name, kind in formats.items()},
        costs=estimates.of_every_format(db(), game, contest, status.read(db()).jobs or 1),
        **more,
    )
    return page, 400 if error else 200


@routes.route("/desk/new", methods=["GET", "POST"])
def create(given: _NewContest) -> ResponseReturnValue:
    name = given.game or working_games()[0].name
    game = find_game(db(), name)
    presets = presets_for(game)
    kind = given.kind if given.kind in presets else list(presets)[-1]
    if request.method == "GET":
        config = read_config({"slug": "new", "game": name, **presets[kind].values(game)}, game=game)
        fields = to_fields(msgspec.structs.replace(config, slug="", title=""))
        for key, value in given.fields.items():  # a lab may suggest settings
            fields[key] = value
        titles = [format_of(stage).title for stage in config.stages]
        return _form_page(game, fields, presets=presets, kind=kind, stage_titles=titles)
    try:
        values = from_fields(given.fields, game, None) | {"game": name}
        with db().transaction():
            values.setdefault("slug", creating.free_slug(db(), values.get("title", ""), game.name))
            contest = creating.create(db(), read_config(values, game=game), organizer().email)
    except InputError as error:
        return _form_page(game, given.fields, error)
    flash("The contest is created.", "good")
    return redirect(url_for("desk.contest_desk", slug=contest.slug))


@routes.post("/desk/games")
def upload_game(given: _OneFile) -> ResponseReturnValue:
    if not (file := given.file):
        raise InputError("Choose the game's zip first.")
    game, message = add_game(db(), read_zip(file.stream, show_note), organizer().email)
    flash(message, "good")
    has_contests = any(each.config.game == game.name for each in listed(db()))
    return redirect(url_for("desk.home") if has_contests else url_for("editor.create", game=game.name))


@routes.post("/desk/import")
def import_file(given: _OneFile) -> ResponseReturnValue:
    if not (file := given.file):
        raise InputError("Choose a contest file first.")
    text = decode_text(file.read(), tell=show_note)
    contest = creating.create(db(), read_toml(text, find_game=partial(find_game, db())), organizer().email)
    flash("The contest is created.", "good")
    return redirect(url_for("desk.contest_desk", slug=contest.slug))


@routes.route("/contests/<slug>/desk/edit", methods=["GET", "POST"])
def edit(slug: str, given: _ContestEdit) -> ResponseReturnValue:
    contest = contest_at(slug)
    form = given.fields
    if request.method == "GET":
        fields = to_fields(editing.wanted_config(db(), contest))
        return _form_page(
            contest.coming_game, with_base(fields, fields), revision=changes.revision_of(db(), contest)
        )
    if given.keep_editing:
        return _form_page(contest.coming_game, form, revision=given.loaded)
    try:
        return make_change(
            contest,
            partial(_save_form, form=form),
            url_for("desk.contest_desk", slug=slug),
            has_form=True,
            render=partial(_preview_page, contest, form),
        )
    except _StaleForm as stale:
        since = audit.since(db(), slug, given.loaded)
        return _form_page(
            contest.coming_game, stale.fields, since=since, revision=changes.revision_of(db(), contest)
        )[0], 409
    except InputError as error:
        return _form_page(contest.coming_game, form, error, revision=given.loaded)


class _StaleForm(Exception):
    def __init__(self, fields: Fields) -> None:
        self.fields = fields


def _save_form(db: Database, contest: Contest, actor: str, form: Fields) -> ChangeResult:
    wanted = editing.wanted_config(db, contest)
    if fields := rebased(form, to_fields(wanted)):
        raise _StaleForm(fields)
    return editing.save(db, contest, actor, _edited(contest, wanted, form))


def _edited(contest: Contest, before: Config, form: Fields) -> Config:
    game = contest.coming_game
    return read_config(from_fields(form, game, before), before=before, game=game)


def _preview_page(contest: Contest, form: Fields, /, **context: Any) -> str:
    """The usual preview, and the keys that the form changes."""
    wanted = editing.wanted_config(db(), contest)
    differences = config_differences(wanted, _edited(contest, wanted, form))
    return render_template("desk/edit_preview.html", differences=differences, **context)


@routes.get("/contests/<slug>/desk/contest.toml")
def export(slug: str) -> ResponseReturnValue:
    headers = {"Content-Disposition": f"attachment; filename={slug}.toml"}
    return Response(to_toml(contest_at(slug).config), mimetype="application/toml", headers=headers)


@routes.post("/contests/<slug>/desk/delete")
def delete(slug: str) -> ResponseReturnValue:
    creating.delete(db(), contest_at(slug), organizer().email)
    flash("The contest is deleted.", "good")
    return redirect(url_for("desk.home"))
