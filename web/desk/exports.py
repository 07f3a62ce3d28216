"""What the organizer takes away: standings, contacts, and the archive."""

import os
import tempfile
from typing import Annotated

from flask import Response, jsonify, redirect, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from judge.archive.collecting import collect
from judge.contests import reports
from judge.errors import InputError
from judge.store import audit
from judge.store.audit import Act
from judge.text.spreadsheets import to_csv
from web.archive.writing import write_archive
from web.core.context import contest_at, db, organizer
from web.desk import desk_routes
from web.desk.export_jobs import export_of, start_export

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


@routes.post("/contests/<slug>/desk/archive")
def archive(slug: str, given: _ArchiveChoice) -> ResponseReturnValue:
    """The archive in one request, for scripts. The desk's own button starts a job."""
    contest, with_sources = contest_at(slug), given.sources
    manifest = collect(db(), contest, with_sources)
    file = tempfile.TemporaryFile(dir=db().folder)  # noqa: SIM115 - closed once it has been sent
    write_archive(db(), contest, manifest, file)
    file.seek(0)
    audit.record(
        db(),
        organizer().email,
        slug,
        Act.EXPORTED_ARCHIVE_WITH_SOURCES if with_sources else Act.EXPORTED_ARCHIVE,
    )
    return send_file(file, "application/zip", as_attachment=True, download_name=f"{slug}.zip")


@routes.post("/contests/<slug>/desk/archive/<any(start, stop):action>")
def archive_job(slug: str, action: str, given: _ArchiveChoice) -> ResponseReturnValue:
    contest, with_sources = contest_at(slug), given.sources
    if action == "start" and start_export(db(), contest, with_sources):
        audit.record(
            db(),
            organizer().email,
            slug,
            Act.EXPORTED_ARCHIVE_WITH_SOURCES if with_sources else Act.EXPORTED_ARCHIVE,
        )
    elif action == "stop" and (job := export_of(contest)) and job.is_running:
        job.stop.set()
    return redirect(url_for("desk.contest_desk", slug=slug, _anchor="export"))


@routes.get("/contests/<slug>/desk/archive.zip")
def finished_archive(slug: str) -> ResponseReturnValue:
    job = export_of(contest_at(slug))
    if not job or not job.is_ready:
        raise InputError("No archive is ready, or the contest has changed since. Make one at the desk.")
    file, size = job.file, os.fstat(job.file.fileno()).st_size
    # By offset, since several downloads share the one descriptor.
    chunks = (os.pread(file.fileno(), 1 << 20, start) for start in range(0, size, 1 << 20))
    headers = {"Content-Disposition": f"attachment; filename={slug}.zip", "Content-Length": str(size)}
    return Response(chunks, mimetype="application/zip", headers=headers)
