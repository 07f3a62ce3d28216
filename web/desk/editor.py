"""Creating and editing a contest, in a form or from its file."""

import hashlib
from collections.abc import Sequence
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
from judge.contests.contest import Contest, titled
from judge.contests.contest_file import read_config, read_draft, to_toml
from judge.contests.differences import config_differences
from judge.contests.keys.refusals import BadKey, Mistakes
from judge.contests.setup import contest_books, creating, editing, estimates
from judge.contests.setup.presets import presets_for
from judge.contests.setup.uploading_games import find_game
from judge.errors import InputError, SeveralErrors, errors_in
from judge.formats import formats_for
from judge.health import status
from judge.matches import books
from judge.store import Database, audit
from judge.store.contests import ContestRecord
from judge.text.validation import decode_text, describe_fields, parse_toml
from web.core.context import contest_at, db, organizer
from web.core.inputs import Id, OtherFields, show_note
from web.desk import desk_routes
from web.desk.contest_form import BASE, Fields, from_fields, rebased, to_fields, toml_text, with_base
from web.desk.contest_widgets import BOOK_FIELD, form_error, in_order_of, lay_out
from web.desk.previews import make_change

routes = desk_routes("editor")


class _NewContest(Struct):
    fields: OtherFields  # which `from_fields` reads
    game: str = ""
    kind: str = ""
    despite: str = ""  # the token of the cautions that the organizer has seen, and accepts
    book_file: FileStorage | None = None


class _ContestEdit(Struct):
    fields: OtherFields
    loaded: Id = 0  # the contest's revision when the form was filled
    keep_editing: bool = False
    book_file: FileStorage | None = None


class _OneFile(Struct):
    file: FileStorage | None = None


def _form_page(
    game: Game[Any],
    fields: Fields,
    error: InputError | None = None,
    cautions: Sequence[BadKey] = (),
    namesakes: Sequence[ContestRecord] = (),
    **more: Any,
) -> tuple[str, int]:
    contest = g.get("contest")
    formats = formats_for(game.seats)
    errors = [form_error(each, game, fields) for each in errors_in(error)] if error else []
    form = lay_out(game, fields, errors, is_edit=contest is not None)
    page = render_template(
        "desk/edit.html",
        game=game,
        form=form,
        base=fields.get(BASE, ""),
        errors=in_order_of(form, errors),
        cautions=in_order_of(form, [form_error(each, game, fields) for each in cautions]),
        namesakes=namesakes,
        cautions_token=_token_of(cautions, namesakes),
        formats={name: describe_fields(kind) for name, kind in formats.items()},
        usual_options={name: toml_text(msgspec.to_builtins(kind())) for name, kind in formats.items()},
        costs=estimates.of_every_format(db(), game, contest, status.read(db()).jobs or 1),
        **more,
    )
    return page, 400 if error else 200


def _take_book(game: Game[Any], file: FileStorage | None, fields: Fields) -> None:
    """Stores the opening book that came with a form, and names it in the form's fields."""
    if file:
        try:
            title = contest_books.upload(db(), game, file.filename or "book", file.read(), show_note)
        except InputError as error:
            raise BadKey(("settings", books.SETTING), str(error)) from error
        fields[BOOK_FIELD] = title


def _token_of(cautions: Sequence[BadKey], namesakes: Sequence[ContestRecord]) -> str:
    seen = [*map(str, cautions), *(each.slug for each in namesakes)]
    return hashlib.sha256("\n".join(seen).encode()).hexdigest()[:12]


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
        _take_book(game, given.book_file, given.fields)
        mistakes = Mistakes()
        values = from_fields(given.fields, game, None, mistakes) | {"game": name}
        with db().transaction():
            # Without a title, a contest is called by its slug, and without that by its game.
            namesakes = titled(db(), values.get("title") or values.get("slug") or game.name)
            values.setdefault("slug", creating.free_slug(db(), values.get("title", ""), game.name))
            config = creating.read_new(db(), values, lambda name: game, mistakes=mistakes)
            cautions = creating.grave_cautions(config, game, db().now())
            if (cautions or namesakes) and given.despite != _token_of(cautions, namesakes):
                raise _Doubtful(cautions, namesakes)
            contest = creating.create(db(), config, organizer().email)
    except _Doubtful as doubtful:
        return _form_page(game, given.fields, cautions=doubtful.cautions, namesakes=doubtful.namesakes)
    except InputError as error:
        return _form_page(game, given.fields, error)
    flash("The contest is created.", "good")
    return redirect(url_for("desk.contest_desk", slug=contest.slug))


class _Doubtful(Exception):
    def __init__(self, cautions: list[BadKey], namesakes: list[ContestRecord]) -> None:
        self.cautions = cautions
        self.namesakes = namesakes


@routes.post("/desk/import")
def import_file(given: _OneFile) -> ResponseReturnValue:
    if not (file := given.file):
        raise InputError("Choose a contest file first.")
    text = decode_text(file.read(), tell=show_note)
    try:
        config = creating.read_new(db(), parse_toml(text), partial(find_game, db()))
    except SeveralErrors as several:  # too long for a flashed message, which travels in a cookie
        return render_template("desk/import_refused.html", errors=several.errors), 400
    contest = creating.create(db(), config, organizer().email)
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
        _take_book(contest.coming_game, given.book_file, form)
        return make_change(
            contest,
            partial(_save_form, form=form),
            url_for("desk.contest_desk", slug=slug),
            has_form=True,
            carried={BOOK_FIELD: form.get(BOOK_FIELD)},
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
    mistakes = Mistakes()
    return editing.save(db, contest, actor, _edited(contest, wanted, form, mistakes), mistakes)


def _edited(contest: Contest, before: Config, form: Fields, mistakes: Mistakes) -> Config:
    game = contest.coming_game
    return read_draft(from_fields(form, game, before, mistakes), mistakes, before=before, game=game)


def _preview_page(contest: Contest, form: Fields, /, **context: Any) -> str:
    """The usual preview, and the keys that the form changes."""
    wanted = editing.wanted_config(db(), contest)
    differences = config_differences(wanted, _edited(contest, wanted, form, Mistakes()))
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
