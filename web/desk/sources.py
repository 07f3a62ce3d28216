"""Entrants' sources: all of them in a zip, and the pairs that are alike."""

import tempfile
from typing import NamedTuple

from flask import abort, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests.contest import Contest, find_by_id
from judge.courses.sources import write_sources
from judge.store import audit, entrants, jobs, similarity, uploads
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.store.similarity import MarkedPair, MarkedSource
from judge.store.uploads import Submission
from web.core.context import ID, contest_at, db, role_in, signed_in
from web.desk import desk_routes

routes = desk_routes("sources", for_assistants=("page", "search", "pair", "download"))

_SHOWN_LINES = 3000


class _SourcesChoice(Struct):
    every_version: bool = False


class _Side(NamedTuple):
    marked: MarkedSource
    submission: Submission
    entrant: Entrant
    contest: Contest


def _pairs(contest: Contest, pairs: list[MarkedPair]) -> list[tuple[float, list[_Side]]]:
    """The pairs whose two sides the visitor may read. An assistant may have no role in an earlier contest."""
    known: dict[int, Contest | None] = {contest.id: contest}

    def side(marked: MarkedSource) -> _Side | None:
        submission = uploads.by_id(db(), marked.submission)
        if not submission or not (entrant := entrants.by_id(db(), submission.entrant_id)):
            return None
        if entrant.contest_id not in known:
            other = find_by_id(db(), entrant.contest_id)
            known[entrant.contest_id] = other if other and role_in(other).is_staff else None
        home = known[entrant.contest_id]
        return _Side(marked, submission, entrant, home) if home else None

    found = ((each.similarity, list(filter(None, map(side, each.sides)))) for each in pairs)
    return [each for each in found if len(each[1]) == 2]


@routes.get("/contests/<slug>/desk/sources")
def page(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    job = similarity.search_of(db(), contest.id)
    report = similarity.report_of(job)
    pairs = _pairs(contest, report.pairs) if report else []
    return render_template("desk/sources.html", job=job, report=report, pairs=pairs)


@routes.post("/contests/<slug>/desk/similar/<any(start, stop):action>")
def search(slug: str, action: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    if action == "start":
        similarity.start_search(db(), contest.id)
    elif job := similarity.search_of(db(), contest.id):
        jobs.stop(db(), job)
    return redirect(url_for(".page", slug=slug))


def _marked_files(side: _Side) -> list[tuple[str, list[tuple[str, bool]]]]:
    """The files that share anything, as lines with whether each is marked."""
    files = uploads.source(db(), side.submission.program).files
    room = _SHOWN_LINES
    shown = []
    for name, spans in side.marked.spans.items():
        lines = files[name].decode(errors="replace").rstrip("\n").split("\n")[:room]
        marked = {number for first, last in spans for number in range(first, last + 1)}
        shown.append((name, [(line[:1000], number in marked) for number, line in enumerate(lines, 1)]))
        room -= len(lines)
    return shown


@routes.get(f"/contests/<slug>/desk/similar/<{ID}:first>/<{ID}:second>")
def pair(slug: str, first: int, second: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    report = similarity.report_of(similarity.search_of(db(), contest.id))
    pairs = report.pairs if report else []
    wanted = [each for each in pairs if [side.submission for side in each.sides] == [first, second]]
    ((share, sides),) = _pairs(contest, wanted) or abort(404, "The latest search has no such pair.")
    marked = [(each, _marked_files(each)) for each in sides]
    return render_template("desk/pair.html", similarity=share, sides=marked, limit=_SHOWN_LINES)


@routes.get("/contests/<slug>/desk/sources.zip")
def download(slug: str, given: _SourcesChoice) -> ResponseReturnValue:
    file = tempfile.TemporaryFile(dir=db().folder)  # noqa: SIM115 - closed once it has been sent
    write_sources(db(), contest_at(slug), file, given.every_version)
    file.seek(0)
    audit.record(db(), signed_in().email, slug, Act.DOWNLOADED_SOURCES)
    return send_file(file, "application/zip", as_attachment=True, download_name=f"{slug}-sources.zip")
