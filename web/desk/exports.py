"""What the organizer takes away: standings, contacts, and the archive."""

from typing import Annotated

from flask import Response, jsonify, redirect, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from judge.contests import reports
from judge.errors import InputError
from judge.store import audit, jobs
from judge.store.audit import Act
from judge.text.spreadsheets import to_csv
from web.archive.job import archive_of, export_of, start_export
from web.core.context import contest_at, db, organizer
from web.desk import desk_routes

routes = desk_routes("exports")


class _Places(Struct):
    top: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None


class _ArchiveChoice(Struct):
    sources: bool = False


def json_response(value: object, file_name: str) -> ResponseReturnValue:
    return jsonify(value), {"Content-Disposition": f"attachment; filename={file_name}"}


def csv_response(text: str, file_name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={file_name}"}
    # The byte-order mark is what tells Excel that this is UTF-8.
    return Response(f"\ufeff{text}", mimetype="text/csv", headers=headers)


@routes.get("/contests/<slug>/desk/<any(standings, contacts):what>.<any(csv, json):suffix>")
def table(slug: str, what: str, suffix: str, given: _Places) -> ResponseReturnValue:
    rows = reports.ranking(db(), contest_at(slug), given.top, contacts=what == "contacts")
    if what == "contacts":
        audit.record(db(), organizer().email, slug, Act.EXPORTED_CONTACTS, count=len(rows))
    name = f"{slug}-{what}.{suffix}"
    if suffix == "json":
        return json_response({what: rows}, name)
    keys = list(dict.fromkeys(["rank", "name", *(key for row in rows for key in row)]))
    return csv_response(to_csv(keys, [list(map(row.get, keys)) for row in rows]), name)


@routes.post("/contests/<slug>/desk/archive/start")
def start_archive(slug: str, given: _ArchiveChoice) -> ResponseReturnValue:
    with db().transaction():
        if start_export(db(), contest_at(slug), given.sources):
            act = Act.EXPORTED_ARCHIVE_WITH_SOURCES if given.sources else Act.EXPORTED_ARCHIVE
            audit.record(db(), organizer().email, slug, act)
    return redirect(url_for("desk.contest_desk", slug=slug, _anchor="export"))


@routes.post("/contests/<slug>/desk/archive/stop")
def stop_archive(slug: str) -> ResponseReturnValue:
    if job := export_of(db(), contest_at(slug)):
        jobs.stop(db(), job)
    return redirect(url_for("desk.contest_desk", slug=slug, _anchor="export"))


@routes.get("/contests/<slug>/desk/archive.zip")
def finished_archive(slug: str) -> ResponseReturnValue:
    file = archive_of(db(), contest_at(slug))
    if not file:
        raise InputError("No archive is ready, or the contest has changed since. Make one at the desk.")
    return send_file(file, "application/zip", as_attachment=True, download_name=f"{slug}.zip")
