"""The pages of a version's report, and of comparisons of two versions."""

from typing import Annotated, Literal, NamedTuple

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from judge.contests.contest import Contest
from judge.errors import InputError
from judge.practice import comparing
from judge.store import practice
from judge.store.practice import ComparisonRecord
from judge.workbench.evidence import Measure
from judge.workbench.wording import in_words
from web.core.context import ID, contest_at, db, entered_in, private_contest
from web.core.formatting import Page
from web.core.inputs import Id
from web.studio.uploading import own_submission
from web.studio.version_report import report_on
from web.studio.version_slices import SliceFields
from web.studio.versions import version_titles

routes = Blueprint("workbench", __name__)


@routes.get(f"/submissions/<{ID}:id>/report")
def report(id: int, given: SliceFields) -> ResponseReturnValue:
    contest, entrant, submission = own_submission(id)
    problem = None
    try:
        found = report_on(contest, submission, given)
    except InputError as error:
        problem = error
        found = report_on(contest, submission, SliceFields())
    return render_template(
        "studio/report.html",
        entrant=entrant,
        submission=submission,
        title=version_titles(entrant)[id],
        report=found,
        page=Page(found.opponents, lambda each: each.opponent),
        given=given,
        problem=problem,
    ), 400 if problem else 200


class Described(NamedTuple):
    record: ComparisonRecord
    new: str
    old: str
    sentences: list[str]


def describe(record: ComparisonRecord, titles: dict[int, str]) -> Described:
    new = titles[record.new]
    old = titles[record.old]
    finding = record.finding
    has_games = finding and finding.played
    sentences = (
        in_words(finding, new, old, record.seats, bool(record.against)) if finding and has_games else []
    )
    return Described(record, new, old, [each[0].upper() + each[1:] for each in sentences])


def own_comparison(id: int) -> Described:
    record = practice.comparison_by_id(db(), id)
    _, entrant = private_contest(record.entrant_id if record else 0, "You have no such comparison.")
    assert record
    return describe(record, version_titles(entrant))


class ComparisonFields(Struct):
    new: Annotated[Id, Meta(description="An upload's id.")]
    old: Annotated[Id, Meta(description="The id of the upload to compare it with.")]
    against: Annotated[
        Literal["house"] | None, Meta(description="`house` for the house bots. Left out, each other.")
    ] = None
    by: Annotated[Measure, Meta(description="Whether the outcomes or the scores decide.")] = "outcome"


def take_comparison(contest: Contest, given: ComparisonFields) -> int:
    entrant = entered_in(contest)
    return comparing.ask(db(), contest, entrant, given.new, given.old, given.against == "house", given.by)


@routes.post("/contests/<slug>/comparisons")
def compare(slug: str, given: ComparisonFields) -> ResponseReturnValue:
    return redirect(url_for(".comparison", id=take_comparison(contest_at(slug), given)))


@routes.get(f"/comparisons/<{ID}:id>")
def comparison(id: int) -> ResponseReturnValue:
    return render_template("studio/comparison.html", **own_comparison(id)._asdict(), limits=comparing)


@routes.post(f"/comparisons/<{ID}:id>/stop")
def stop(id: int) -> ResponseReturnValue:
    if own_comparison(id).record.is_running:
        practice.end_comparison(db(), id)
    return redirect(url_for(".comparison", id=id))
