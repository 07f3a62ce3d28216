"""An entrant's tools on the site: a version's report, and comparisons of two versions."""

from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from judge.contests import comparing
from judge.contests.contest import Contest
from judge.errors import InputError
from judge.store import comparisons
from judge.store.comparisons import ComparisonRecord
from judge.workbench.comparison import read_measure
from judge.workbench.wording import in_words
from web.rendering.formatting import Page
from web.site.context import ID, contest_at, db, entered_in, private_contest
from web.views.uploading import own_submission
from web.views.version_report import report_on
from web.views.versions import version_titles

routes = Blueprint("workbench", __name__)


@routes.get(f"/submissions/<{ID}:id>/report")
def report(id: int) -> ResponseReturnValue:
    contest, entrant, submission = own_submission(id)
    found = report_on(contest, submission)
    return render_template(
        "contest/report.html",
        entrant=entrant,
        submission=submission,
        title=version_titles(entrant)[id],
        report=found,
        page=Page(found.opponents, lambda each: each.opponent),
    )


class Described(NamedTuple):
    record: ComparisonRecord
    new: str
    old: str
    sentences: list[str]


def describe(record: ComparisonRecord, titles: dict[int, str]) -> Described:
    new, old, finding = titles[record.new], titles[record.old], record.finding
    has_games = finding and finding.played
    sentences = (
        in_words(finding, new, old, record.seats, bool(record.against)) if finding and has_games else []
    )
    return Described(record, new, old, [each[0].upper() + each[1:] for each in sentences])


def own_comparison(id: int) -> Described:
    record = comparisons.by_id(db(), id)
    _, entrant = private_contest(record.entrant_id if record else 0, "You have no such comparison.")
    assert record
    return describe(record, version_titles(entrant))


def take_comparison(contest: Contest) -> int:
    """Starts a comparison from the fields `new` and `old`, which are submissions' ids, `against` and `by`."""
    new, old = (request.form.get(name, 0, int) for name in ("new", "old"))
    if (against := request.form.get("against", "")) not in ("", "house"):
        raise InputError('The field `against` must be "house", or left out for head to head.')
    return comparing.ask(
        db(),
        contest,
        entered_in(contest),
        new,
        old,
        bool(against),
        read_measure(request.form.get("by") or "outcome"),
    )


@routes.post("/contests/<slug>/comparisons")
def compare(slug: str) -> ResponseReturnValue:
    return redirect(url_for(".comparison", id=take_comparison(contest_at(slug))))


@routes.get(f"/comparisons/<{ID}:id>")
def comparison(id: int) -> ResponseReturnValue:
    return render_template("contest/comparison.html", **own_comparison(id)._asdict(), limits=comparing)


@routes.post(f"/comparisons/<{ID}:id>/stop")
def stop(id: int) -> ResponseReturnValue:
    if own_comparison(id).record.is_running:
        comparisons.end(db(), id)
    return redirect(url_for(".comparison", id=id))
