"""The list of contests, and a contest's front page and rules."""

import io
from contextlib import suppress

from flask import Blueprint, abort, render_template, send_file
from flask.typing import ResponseReturnValue

from games import UnknownGame
from judge.archive.collecting import proof
from judge.contests.boards.fields import entry_of
from judge.contests.contest import Contest
from judge.contests.stage_rules import stage_descriptions, stated_settings
from judge.contests.uploads import answer_files, languages
from judge.errors import InputError
from judge.matches.bots import admitting
from judge.matches.bots.starters import starters_of
from judge.matches.seats.answers import takes_answer_files
from judge.practice import playing
from judge.store import notices, users
from web.contest.published import Published
from web.core.context import contest_at, db, own_entrant, staff_of, visible_contests
from web.core.formatting import rule_page

routes = Blueprint("contests", __name__)

_PHASES = ("open", "closed", "upcoming", "over")


@routes.get("/")
def home() -> ResponseReturnValue:
    contests = sorted(visible_contests(), key=lambda each: _PHASES.index(each.phase(db().now())))
    cards = [(each, Published(each).leaders(3)) for each in contests]
    return render_template("contest/home.html", cards=cards, has_organizer=users.has_organizer(db()))


@routes.get("/contests/<slug>")
def front(slug: str) -> ResponseReturnValue:
    entrant = own_entrant(contest := contest_at(slug))
    return render_template(
        "contest/front.html",
        announcements=notices.announcements(db(), contest.id),
        stages=stage_descriptions(contest),
        leaders=Published(contest).leaders(5),
        entrant=entrant,
        has_bot=entrant and entry_of(db(), contest, entrant).is_active,
        proof=proof(db(), contest),
        has_winner_to_play=playing.winner(db(), contest),
    )


def _has_cases(contest: Contest) -> bool:
    with suppress(InputError, UnknownGame):  # the rule page stays up without the game
        return contest.format.example_seeds is not None and takes_answer_files(contest.game)
    return False


@routes.get("/contests/<slug>/rules")
def rules(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    allowed = languages.allowed(db(), contest)
    settings = stated_settings(contest)
    return render_template(
        "contest/rules.html",
        text=rule_page(contest),
        settings=settings,
        stages=stage_descriptions(contest),
        languages=allowed.values(),
        starters=starters_of(contest.game, allowed),
        has_cases=_has_cases(contest),
        limits=admitting.published_limits(contest.game, contest.format.takes_answers, contest.upload_mb),
    )


@routes.get("/contests/<slug>/cases.zip")
def cases(slug: str) -> ResponseReturnValue:
    """The example cases, which in an output-only contest are all its cases."""
    contest = contest_at(slug)
    if (seeds := contest.format.example_seeds) is None or not _has_cases(contest):
        abort(404, "This contest has no cases to download.")
    if db().now() < contest.opens:
        staff_of(contest)
    packed = io.BytesIO(answer_files.cases_as_zip(contest, seeds))
    return send_file(packed, as_attachment=True, download_name=f"{slug}-cases.zip")
