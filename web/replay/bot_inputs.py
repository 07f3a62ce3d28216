"""The downloads of what a visitor's own bot read in a match: as text, or inside the match's replay."""

import io
from collections.abc import Collection
from typing import Annotated, Literal, NamedTuple

from flask import Response, abort, g, request, url_for
from msgspec import Meta, Struct

from games.registry import is_built_in
from judge.contests.contest import Contest
from judge.contests.visibility import readable_seats
from judge.errors import InputError
from judge.matches import isolation, replays
from judge.matches.folders.game import FolderGame
from judge.matches.frames import Viewpoint
from judge.matches.replays import Replay
from judge.practice import bot_inputs
from judge.practice.bot_inputs import Origin
from judge.practice.on_request import NotMadeYet
from web.core.context import db, role_in, signed_in, site
from web.core.waiting import is_from_browser, once_made
from web.replay.downloads import download_response, private_file
from web.replay.match_views import watched


class InputChoice(Struct):
    seat: Annotated[int, Meta(ge=1, description="From 1. Left out, your own.")] | None = None
    format: Annotated[
        Literal["text", "replay"],
        Meta(description="`replay` is for `judge reproduce`, where a game hides the whole replay."),
    ] = "text"


class ReplayChoice(Struct):
    with_input: Annotated[
        bool, Meta(description="Whether to wait for your bot's input, which `judge reproduce` may need.")
    ] = True


class SeenMatch(NamedTuple):
    """A match that the visitor may watch."""

    contest: Contest
    origin: Origin
    replay: Replay  # with the reports that this visitor may read
    viewpoint: Viewpoint
    name: str  # for its files
    page: str


def seen_match(contest: Contest, key: int) -> SeenMatch:
    seen = watched(contest, key)
    page = url_for("matches.page", slug=contest.slug, key=key)
    return SeenMatch(
        contest, Origin(contest.id, match_key=key), seen.replay, seen.viewpoint, f"match-{key}", page
    )


def can_reproduce(contest: Contest, own_seats: Collection[int]) -> bool:
    """Whether `judge reproduce` can run a bot on this visitor's copy of a replay."""
    game = contest.game
    if role_in(contest).is_staff or is_built_in(game) or game.name in site().shared_games:
        return True
    if isinstance(game, FolderGame):
        return bool(own_seats) or (game.is_public and not game.manifest.tester)
    return bool(own_seats) and game.style == "function"  # only a plug-in's own code reads a program's answers


def input_response(seen: SeenMatch, given: InputChoice) -> Response:
    asker = signed_in()
    seat = _chosen_seat(seen, given.seat)
    g.way_back = seen.page
    asked = db(), seen.origin, seen.replay, seat, asker.id
    if given.format == "replay":
        packed = once_made(lambda: bot_inputs.packed_input_of(*asked))
        own = isolation.call(seen.replay.match.game, replays.only_for, seen.replay, seat, packed)
        return private_file(io.BytesIO(own.pack()), f"{seen.name}-own.replay")
    found = once_made(lambda: bot_inputs.input_of(*asked))
    ending = "input" if found.is_exact else "input-of-another-run"
    response = private_file(io.BytesIO(found.text()), f"{seen.name}-{ending}.txt")
    response.headers["Judge-Seed"] = str(found.bot_seed)
    return response


def _chosen_seat(seen: SeenMatch, number: int | None) -> int:
    seats = readable_seats(seen.replay, seen.viewpoint)
    if number is None and len(seats) > 1:
        raise InputError(f"Name the seat, one of: {', '.join(str(seat + 1) for seat in seats)}.")
    if not seats or (number is not None and number - 1 not in seats):
        abort(403, "Only a bot's owner can download its input.")
    return seats[0] if number is None else number - 1


def replay_response(seen: SeenMatch, given: ReplayChoice) -> Response:
    """A replay's download. Where the game may be private, its owner's copy has the bot's input too."""
    replay = seen.replay
    if given.with_input and seen.viewpoint == "all" and _needs_input(seen):
        replay = _with_input(seen)
    return download_response(replay, seen.viewpoint, "gz", seen.name)


def _needs_input(seen: SeenMatch) -> bool:
    """Staff have the game, and could otherwise be kept waiting for every seat."""
    is_own_seat = len(seen.replay.reports) == 1 and role_in(seen.contest).entrant is not None
    return is_own_seat and bool(seen.replay.match.referee or not is_built_in(seen.contest.game))


def _with_input(seen: SeenMatch) -> Replay:
    """The replay with the input if that can be had. The replay itself is never refused for its sake."""
    (seat,) = seen.replay.reports
    g.way_back = seen.page
    g.without_waiting = f"{request.path}?with_input=0"
    asked = db(), seen.origin, seen.replay, seat, signed_in().id
    try:
        packed = once_made(lambda: bot_inputs.packed_input_of(*asked))
    except NotMadeYet:
        if is_from_browser():
            raise
        return seen.replay
    except InputError:
        return seen.replay
    with_input = seen.replay.with_inputs({seat: packed})
    return with_input if with_input.is_readable() else seen.replay
