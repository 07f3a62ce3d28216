"""Entrants' sources: all of them in a zip, and the pairs that are alike."""

import subprocess
import sys
import tempfile
import threading
from typing import NamedTuple

from flask import abort, current_app, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests.contest import Contest, find_by_id
from judge.courses.sources import write_sources
from judge.store import audit, entrants, similarity, uploads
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


class _Search:
    """A running `judge.similarity.search`, which stores its own report."""

    def __init__(self, contest: Contest) -> None:
        self.done = self.total = 0
        self.error, self.is_running = "", True
        command = [sys.executable, "-P", "-m", "judge.similarity.search", str(db().folder), str(contest.id)]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self) -> None:
        last = ""
        with self.process as process:
            for last in process.stdout or ():
                if len(words := last.split()) == 2 and all(map(str.isdecimal, words)):
                    self.done, self.total = map(int, words)
        if process.returncode:
            self.error = f"The search failed: {last}" if process.returncode > 0 else "The search was stopped."
        self.is_running = False


def _searches() -> dict[int, _Search]:
    searches: dict[int, _Search] = current_app.extensions.setdefault("searches", {})
    return searches


class _Side(NamedTuple):
    marked: MarkedSource
    submission: Submission
    entrant: Entrant
    contest: Contest


def _pairs(contest: Contest, pairs: list[MarkedPair]) -> list[tuple[float, list[_Side]]]:
    """Those of which the visitor may read both sides: an assistant may not be one in an earlier contest."""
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
    job = _searches().get(contest.id)
    is_running = bool(job and job.is_running)  # before the report, or a finished search could lack it
    report = similarity.get(db(), contest.id)
    pairs = _pairs(contest, report.pairs) if report else []
    return render_template("desk/sources.html", job=job, is_running=is_running, report=report, pairs=pairs)


@routes.post("/contests/<slug>/desk/similar/<any(start, stop):action>")
def search(slug: str, action: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():  # so that two requests start one search
        job = _searches().get(contest.id)
        if job and job.is_running:
            if action == "stop":
                job.process.kill()
        elif action == "start":
            _searches()[contest.id] = _Search(contest)
    return redirect(url_for(".page", slug=slug))


def _marked_files(side: _Side) -> list[tuple[str, list[tuple[str, bool]]]]:
    """The files that share anything, as lines with whether each is marked."""
    files, room, shown = uploads.source(db(), side.submission.program).files, _SHOWN_LINES, []
    for name, spans in side.marked.spans.items():
        lines = files[name].decode(errors="replace").rstrip("\n").split("\n")[:room]
        marked = {number for first, last in spans for number in range(first, last + 1)}
        shown.append((name, [(line[:1000], number in marked) for number, line in enumerate(lines, 1)]))
        room -= len(lines)
    return shown


@routes.get(f"/contests/<slug>/desk/similar/<{ID}:first>/<{ID}:second>")
def pair(slug: str, first: int, second: int) -> ResponseReturnValue:
    report = similarity.get(db(), (contest := contest_at(slug)).id)
    wanted = [
        each
        for each in (report.pairs if report else ())
        if [side.submission for side in each.sides] == [first, second]
    ]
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
