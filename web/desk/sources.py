"""Entrants' sources: all of them in a zip, and the pairs that are alike."""

import tempfile
from functools import cache, partial
from typing import Annotated, NamedTuple

from flask import abort, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from judge.contests.contest import Contest, find_by_id
from judge.courses.sources import write_sources
from judge.matches.bots.admitting import house_bot
from judge.similarity import listing
from judge.store import audit, entrants, jobs, similarity, uploads
from judge.store.audit import Act
from judge.store.similarity import MarkedPair, MarkedSource
from judge.store.uploads import Submission
from web.core.context import ID, contest_at, db, role_in, signed_in
from web.desk import desk_routes

routes = desk_routes("sources", for_assistants=("page", "search", "pair", "download"))


class _PairChoice(Struct):
    baseline: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0  # its player


class _SourcesChoice(Struct):
    every_version: bool = False


class _Side(NamedTuple):
    marked: MarkedSource
    contest: Contest
    name: str
    is_staffs: bool
    program: str = ""  # a house bot's is not stored
    submission: Submission | None = None


class _Pair(NamedTuple):
    marked: MarkedPair
    sides: tuple[_Side, _Side]

    @property
    def address(self) -> str:
        first, second = self.sides
        return url_for(
            ".pair",
            slug=first.contest.slug,
            first=first.marked.submission,
            second=second.marked.submission,
            baseline=second.marked.baseline or None,
        )

    @property
    def is_readable(self) -> bool:
        """An assistant may have no role in an earlier contest."""
        return role_in(self.sides[1].contest).is_staff

    @property
    def is_staffs_later(self) -> bool:
        """Whether the staff's upload came second, as it does when they try out an entrant's bot."""
        first, second = (each.submission for each in self.sides)
        return bool(self.sides[1].is_staffs and first and second and second.received_at > first.received_at)


def _pairs(contest: Contest, pairs: list[MarkedPair]) -> list[_Pair]:
    """The pairs whose two sides still exist."""
    contest_by_id = cache(partial(find_by_id, db()))

    def side(marked: MarkedSource) -> _Side | None:
        if marked.house_bot:
            return _Side(marked, contest, f"house:{marked.house_bot}", is_staffs=True)
        submission = uploads.by_id(db(), marked.submission)
        sent = submission or entrants.players(db(), [marked.baseline]).get(marked.baseline)
        entrant = entrants.by_id(db(), sent.entrant_id) if sent else None
        if not sent or not entrant or not (home := contest_by_id(entrant.contest_id)):
            return None
        return _Side(marked, home, entrant.name, entrant.kind != "ranked", sent.program, submission)

    found = ((each, side(each.sides[0]), side(each.sides[1])) for each in pairs)
    return [_Pair(each, (first, second)) for each, first, second in found if first and second]


@routes.get("/contests/<slug>/desk/sources")
def page(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    job = similarity.search_of(db(), contest.id)
    report = similarity.report_of(job)
    found = _pairs(contest, [*report.staff_pairs, *report.pairs]) if report else []
    readable = [each for each in found if each.is_readable]
    return render_template(
        "desk/sources.html",
        job=job,
        report=report,
        staff_pairs=[each for each in readable if each.sides[1].is_staffs],
        pairs=[each for each in readable if not each.sides[1].is_staffs],
        withheld=len(found) - len(readable),
    )


@routes.post("/contests/<slug>/desk/similar/<any(start, stop):action>")
def search(slug: str, action: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    if action == "start":
        similarity.start_search(db(), contest.id)
    elif job := similarity.search_of(db(), contest.id):
        jobs.stop(db(), job)
    return redirect(url_for(".page", slug=slug))


def _files_of(side: _Side) -> listing.Files:
    if side.program:
        return listing.marked_files(side.marked, uploads.source(db(), side.program).files)
    game = side.contest.game
    name = side.marked.house_bot
    source = house_bot(game, name) if name in game.house_bots() else None
    if not source or source.digest() != side.marked.digest:
        abort(404, "This house bot has changed since the search. Search again.")
    return listing.marked_files(side.marked, source.files)


@routes.get(f"/contests/<slug>/desk/similar/<{ID}:first>/<{ID}:second>")
def pair(slug: str, first: int, second: int, given: _PairChoice) -> ResponseReturnValue:
    """`first` is a submission. So is `second`, or it is 0 for a baseline or a house bot."""
    contest = contest_at(slug)
    report = similarity.report_of(similarity.search_of(db(), contest.id))
    pairs = [*report.staff_pairs, *report.pairs] if report else []
    wanted = [each for each in pairs if [side.submission for side in each.sides] == [first, second]]
    wanted = [each for each in wanted if each.sides[1].baseline == given.baseline]
    found = next((each for each in _pairs(contest, wanted) if each.is_readable), None)
    if not found:
        abort(404, "The latest search has no such pair.")
    files = [_files_of(side) for side in found.sides]
    passages, has_all = listing.lined_up(found.marked.passages, *files)
    return render_template(
        "desk/pair.html",
        pair=found,
        passages=passages,
        has_all=has_all,
        files=[listing.within_limit(each) for each in files],
        limit=listing.MAX_LINES,
    )


@routes.get("/contests/<slug>/desk/sources.zip")
def download(slug: str, given: _SourcesChoice) -> ResponseReturnValue:
    file = tempfile.TemporaryFile(dir=db().folder)  # noqa: SIM115 - closed once it has been sent
    write_sources(db(), contest_at(slug), file, given.every_version)
    file.seek(0)
    audit.record(db(), signed_in().email, slug, Act.DOWNLOADED_SOURCES)
    return send_file(file, "application/zip", as_attachment=True, download_name=f"{slug}-sources.zip")
