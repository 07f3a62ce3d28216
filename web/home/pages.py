"""A home ladder's table with its chart and slices, and its matches."""

from collections.abc import Sequence
from typing import Annotated

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue
from msgspec import Meta

from judge.contests.contest import listed
from judge.errors import InputError
from judge.home_ladder.keeping import HomeLadder
from judge.home_ladder.tables import JsonRow, LadderTables
from judge.workbench import slices
from web.contest import charts
from web.core.context import contest_at, db
from web.core.formatting import Page
from web.studio.version_slices import SliceFields

routes = Blueprint("home_ladders", __name__)

_IN_THE_MATRIX = 24


class SliceChoice(SliceFields):
    bot: Annotated[str, Meta(max_length=1000)] = ""
    lost: bool = False


@routes.get("/ladders")
def ladders() -> ResponseReturnValue:
    contests = listed(db())
    if len(contests) == 1:
        return redirect(f"/ladders/{contests[0].slug}")
    return render_template("home/ladders.html", contests=contests)


@routes.get("/ladders/<slug>")
def standings(slug: str, given: SliceChoice) -> ResponseReturnValue:
    tables = LadderTables(HomeLadder(db(), contest_at(slug)))
    where = given.where.split()
    problem = ""
    try:
        found = tables.show(given.slicing or None, where)
    except InputError as error:
        problem = str(error)
        where = []
        found = tables.show()
    rows = found["standings"]
    return render_template(
        "home/standings.html",
        given=given,
        problem=problem,
        rows=rows,
        groups=found.get("groups", []),
        keys=slices.keys_of(tables.appearances),
        chart=_chart_of(tables, rows),
        rivals=[row["bot"] for row in rows[:_IN_THE_MATRIX]],
        records={(each["bot"], each["against"]): each for each in tables.head_to_head(where)},
    ), 400 if problem else 200


def _chart_of(tables: LadderTables, rows: Sequence[JsonRow]) -> charts.RatingChart | None:
    """Each version's rating or score, in the order in which they were added."""
    measure = "score" if tables.ladder.is_solo else "rating"
    by_name = {row["bot"]: row for row in rows if row["games"]}
    in_order = [by_name[each.name] for each in tables.versions.values() if each.name in by_name]
    points = [
        charts.RatedPoint(place, row[measure], row.get("margin", 0), row["bot"], row["note"], True)
        for place, row in enumerate(in_order)
    ]
    return charts.rating_history(points, [(each.place, each.title) for each in points])


@routes.get("/ladders/<slug>/matches")
def matches(slug: str, given: SliceChoice) -> ResponseReturnValue:
    tables = LadderTables(HomeLadder(db(), contest_at(slug)))
    problem = ""
    chosen = []
    try:
        chosen = tables.chosen_matches(given.bot or None, given.where.split(), given.lost and bool(given.bot))
    except InputError as error:
        problem = str(error)
    page = Page(chosen[::-1])
    return render_template(
        "home/matches.html",
        given=given,
        problem=problem,
        page=page,
        rows=list(map(tables.as_json, page.items)),
        names=[each.name for each in tables.versions.values()],
    ), 400 if problem else 200
