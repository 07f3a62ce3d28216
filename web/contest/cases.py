"""The downloads of a marathon's example cases, which in an output-only contest are all its cases."""

import io

from flask import Blueprint, Response, abort, g, url_for

from judge.contests.contest import Contest
from judge.practice import example_cases
from web.core.context import ID, contest_at, db, staff_of
from web.core.waiting import once_made
from web.replay.downloads import private_file

routes = Blueprint("cases", __name__)


def example_seeds(contest: Contest) -> range:
    """The seeds of the cases that a contest offers. There are none while its game cannot be loaded."""
    return range(0) if contest.load_error else contest.format.example_seeds or range(0)


def allowed_seeds(contest: Contest) -> range:
    """Like `example_seeds`, but it refuses a visitor who may have none."""
    seeds = example_seeds(contest) or abort(404, "This contest has no cases to download.")
    if db().now() < contest.opens:
        staff_of(contest)
    g.way_back = url_for("contests.rules", slug=contest.slug)
    return seeds


@routes.get("/contests/<slug>/cases.zip")
def as_zip(slug: str) -> Response:
    contest = contest_at(slug)
    allowed_seeds(contest)
    packed = once_made(lambda: example_cases.all_cases(db(), contest))
    return private_file(packed, f"{slug}-cases.zip")


@routes.get(f"/contests/<slug>/cases/<{ID}:seed>.in")
def one(slug: str, seed: int) -> Response:
    contest = contest_at(slug)
    seeds = allowed_seeds(contest)
    if seed not in seeds:
        abort(404, f"There is no such example. They have the seeds {seeds[0]} to {seeds[-1]}.")
    case = once_made(lambda: example_cases.one_case(db(), contest, seed))
    return private_file(io.BytesIO(case), example_cases.file_name(seed))
