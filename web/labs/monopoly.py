"""The Monopoly lab: the organizer simulates, sweeps and balances a board, and starts a contest on it."""

import json
import secrets
from typing import Any

import msgspec
from flask import Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.datastructures import FileStorage

from games.monopoly import parameters
from games.monopoly.board import DEFAULT
from games.monopoly.referee import left_out_of_contests, settings_for
from games.monopoly.summary import FAIR
from judge.errors import InputError
from judge.labs.monopoly import runs
from judge.labs.monopoly.config import ConfigFile, to_text
from judge.labs.monopoly.report import sections
from judge.labs.monopoly.runs import Request
from judge.store import audit, jobs
from judge.store.audit import Act
from judge.store.jobs import Job
from judge.text.validation import convert, decode_text, read_value
from web.core.context import ID, db, organizer
from web.core.inputs import Id, show_note
from web.desk import desk_routes

routes = desk_routes("monopoly_lab")

MAX_GAMES = 100_000_000  # in all, which takes a worker about ten minutes


class _RunFields(Struct):
    """The numbers stay text here, since the form sends them all, and each kind of run reads only its own."""

    earlier: Id | None = msgspec.field(default=None, name="from")  # the run whose board to start from
    file: FileStorage | None = None
    config: str = ""
    kind: str = ""
    games: str = ""
    parameter: str = ""
    values: str = ""
    win_rate: str = ""
    no_income_rate: str = ""
    bankruptcies_per_game: str = ""
    locked: str = ""


def _job(id: int) -> tuple[Job, Request]:
    job = jobs.by_id(db(), id)
    if not job or job.kind != runs.FUNCTION:
        abort(404, "There is no such run.")
    return job, msgspec.convert(job.argument, Request)


def _config_after(job: Job, asked: Request) -> str:
    return runs.balanced_config(asked, job.value) if asked.kind == "balance" and job.value else asked.config


def _read_form(config: str, given: _RunFields) -> Request:
    board = ConfigFile(config).board
    values: dict[str, Any] = {
        "kind": given.kind,
        "config": config,
        "seed": secrets.randbelow(10**6),
    }
    if values["kind"] == "balance":
        limits = {name: read_value(getattr(given, name)) for name in FAIR.__struct_fields__}
        if not all(type(each) in (int, float) and 0.0001 <= each <= 3 for each in limits.values()):
            raise InputError("Each limit must be a number from 0.0001 to 3.")
        values |= {"limits": limits, "locked": runs.read_locks([given.locked])}
    else:
        values["games"] = read_value(given.games)
    if values["kind"] == "sweep":
        name = given.parameter
        typed = given.values.strip()
        values |= {
            "parameter": name,
            "values": runs.read_values(typed) if typed else runs.usual_values(board, name),
        }
    asked = convert(values, Request, "field")
    if asked.games * max(len(asked.swept_boards()), 1) > MAX_GAMES:
        raise InputError(f"That is too many games for the site: the limit is {MAX_GAMES:,} in all.")
    return asked


@routes.route("/labs/monopoly", methods=["GET", "POST"])
def home(given: _RunFields) -> ResponseReturnValue:
    earlier = given.earlier
    error = None
    config = _config_after(*_job(earlier)) if earlier else to_text(DEFAULT)
    if request.method == "POST":
        try:
            file = given.file
            config = decode_text(file.read() if file else given.config.encode(), tell=show_note)
            job = jobs.start(db(), runs.FUNCTION, msgspec.to_builtins(_read_form(config, given)))
            return redirect(url_for(".run", id=job.id))
        except InputError as problem:
            error = problem
    page = render_template(
        "labs/monopoly.html",
        config=config,
        error=error,
        limits=FAIR,
        parameters=[*parameters.GROUPS, *parameters.ALL],
        jobs=jobs.of_kind(db(), runs.FUNCTION, most=200),
    )
    return page, 400 if error else 200


@routes.get(f"/labs/monopoly/runs/<{ID}:id>")
def run(id: int) -> ResponseReturnValue:
    job, asked = _job(id)
    board = ConfigFile(_config_after(job, asked)).board
    settings = settings_for(board)
    fields: dict[str, Any] = {
        f"settings.{key}": json.dumps(value, ensure_ascii=False) for key, value in settings.items()
    }
    return render_template(
        "labs/monopoly_run.html",
        job=job,
        asked=asked,
        sections=sections(asked, job.value) if job.value else [],
        left_out=left_out_of_contests(board),
        max_rounds=settings["max_rounds"],
        new_contest=url_for("editor.create", game="monopoly", **fields),
    )


@routes.post(f"/labs/monopoly/runs/<{ID}:id>/stop")
def stop(id: int) -> ResponseReturnValue:
    with db().transaction():
        job, _ = _job(id)
        if jobs.stop(db(), job):
            audit.record(db(), organizer().email, "", Act.STOPPED_MONOPOLY_RUN, run=id)
    return redirect(url_for(".run", id=id))


@routes.post(f"/labs/monopoly/runs/<{ID}:id>/resume")
def resume(id: int) -> ResponseReturnValue:
    with db().transaction():
        job, _ = _job(id)
        if job.status != "done":
            jobs.start(db(), job.kind, job.argument)
    return redirect(url_for(".run", id=id))


@routes.get(f"/labs/monopoly/runs/<{ID}:id>/charts/<int:number>.svg")
def chart(id: int, number: int) -> ResponseReturnValue:
    from judge.labs.monopoly.charts import to_svg

    job, asked = _job(id)
    charts = (
        [chart for section in sections(asked, job.value) for chart in section.charts] if job.value else []
    )
    if number >= len(charts):
        abort(404, "There is no such chart.")
    policy = "default-src 'none'; style-src 'unsafe-inline'; sandbox"  # matplotlib styles its shapes inline
    return Response(
        to_svg(charts[number]), mimetype="image/svg+xml", headers={"Content-Security-Policy": policy}
    )


@routes.get(f"/labs/monopoly/runs/<{ID}:id>/<any('config.ini', 'report.html'):name>")
def download(id: int, name: str) -> ResponseReturnValue:
    from judge.labs.monopoly.charts import to_html

    job, asked = _job(id)
    if name == "report.html":
        text = to_html(sections(asked, job.value) if job.value else [])
    else:
        text = _config_after(job, asked)
    return Response(
        text,
        mimetype="application/octet-stream",
        headers={"Content-Disposition": f"attachment; filename={name}"},
    )
