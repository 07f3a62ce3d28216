"""A match's page, and its replay for the player or for download."""

from contextlib import suppress

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from judge.contests.contest import Contest
from judge.contests.visibility import has_public_notes, readable_seats
from judge.errors import InputError
from judge.matches import replays
from judge.matches.seats.answers import takes_answer_files
from judge.practice.example_cases import installed_games_case
from web.core.context import ID, contest_at
from web.replay import bot_inputs
from web.replay.bot_inputs import InputChoice, ReplayChoice
from web.replay.downloads import download_response
from web.replay.match_views import watched

routes = Blueprint("matches", __name__)
routes.add_app_template_global(bot_inputs.can_reproduce)


def case_of(contest: Contest, replay: replays.Replay) -> str | None:
    """The input, where a match is a single case."""
    with suppress(InputError):
        if not replays.why_unplayable(replay.match) and takes_answer_files(contest.game):
            match = replay.match
            return installed_games_case(match.game, match.settings, match.seed).decode(errors="replace")
    return None


@routes.get(f"/contests/<slug>/matches/<{ID}:key>")
def page(slug: str, key: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    seen = watched(contest, key)
    referee = seen.replay.match.referee
    return render_template(
        "replay/match.html",
        **seen._asdict(),
        address=f"{contest.config.game}@{referee}" if referee else None,
        own_seats={seat: seen.replay.names[seat] for seat in readable_seats(seen.replay, seen.viewpoint)},
        case=case_of(contest, seen.replay),
        unplayable=replays.why_unplayable(seen.replay.match),
    )


@routes.get(f"/contests/<slug>/matches/<{ID}:key>/replay.<suffix>")
def replay(slug: str, key: int, suffix: str, given: ReplayChoice) -> ResponseReturnValue:
    contest = contest_at(slug)
    if suffix == "gz":
        return bot_inputs.replay_response(bot_inputs.seen_match(contest, key), given)
    seen = watched(contest, key)
    replay = seen.replay
    # An export has no logs, but only the notes, which the rules may make public.
    if suffix in contest.game.exports and suffix != "json" and has_public_notes(contest):
        replay = replay.copy_for(replay.names, dict(enumerate(seen.recording.reports)))
    return download_response(replay, seen.viewpoint, suffix, f"match-{key}")


@routes.get(f"/contests/<slug>/matches/<{ID}:key>/input")
def bot_input(slug: str, key: int, given: InputChoice) -> ResponseReturnValue:
    return bot_inputs.input_response(bot_inputs.seen_match(contest_at(slug), key), given)
