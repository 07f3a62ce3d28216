"""The list of contests, and a contest's front page and rules."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from judge.archive.collecting import proof
from judge.contests.boards.fields import entry_of
from judge.contests.contest import find_by_id
from judge.contests.stage_rules import stage_descriptions, stated_settings
from judge.contests.uploads import languages
from judge.contests.visibility import sees_contest
from judge.courses.marks import rules_in_words
from judge.matches.bots import admitting
from judge.matches.bots.starters import starters_of
from judge.practice import example_cases, playing
from judge.store import contests, notices, users
from web.contest.cases import example_seeds
from web.contest.history import finished
from web.contest.published import Published
from web.core.context import contest_at, db, own_entrant, visible_contests, visitor
from web.core.formatting import rule_page

routes = Blueprint("contests", __name__)

_PHASES = ("open", "closed", "upcoming", "over")


@routes.get("/")
def home() -> ResponseReturnValue:
    shown = sorted(visible_contests(), key=lambda each: _PHASES.index(each.phase(db().now())))
    cards = [(each, Published(each).leaders(3)) for each in shown]
    return render_template(
        "contest/home.html",
        cards=cards,
        has_winners=bool(finished(shown)),
        has_organizer=users.has_organizer(db()),
    )


@routes.get("/contests/<slug>")
def front(slug: str) -> ResponseReturnValue:
    entrant = own_entrant(contest := contest_at(slug))
    later = find_by_id(db(), contests.next_season_of(db(), contest.id) or 0)
    return render_template(
        "contest/front.html",
        announcements=notices.announcements(db(), contest.id),
        stages=stage_descriptions(contest),
        leaders=Published(contest).leaders(5),
        entrant=entrant,
        next_season=later if later and sees_contest(db(), later, visitor()) else None,
        has_bot=entrant and entry_of(db(), contest, entrant).is_active,
        proof=proof(db(), contest),
        has_winner_to_play=playing.winner(db(), contest),
    )


@routes.get("/contests/<slug>/rules")
def rules(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    allowed = languages.allowed(db(), contest)
    settings = stated_settings(contest)
    case_seeds = example_seeds(contest)
    return render_template(
        "contest/rules.html",
        text=rule_page(contest),
        settings=settings,
        stages=stage_descriptions(contest),
        mark_rules=rules_in_words(contest.config.marks) if contest.config.marks else [],
        languages=allowed.values(),
        starters=starters_of(contest.game, allowed),
        case_seeds=case_seeds,
        case_caveat=example_cases.caveat(contest) if case_seeds else "",
        limits=admitting.published_limits(
            contest.game, contest.format.takes_answers, contest.upload_mb, contest.config.settings
        ),
    )
