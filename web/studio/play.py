"""A person plays against a bot. A worker makes the bot's moves, and the page asks until it has.

The same two pages serve a contest, at /contests/SLUG/play, and a game's exhibitions, at /games/NAME/play.
"""

from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec
from flask import (
    Blueprint,
    Response,
    abort,
    after_this_request,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from msgspec import Struct

from games import Game
from games.registry import is_known, working_games
from judge.contests.contest import Contest
from judge.contests.occasions import occasion_at
from judge.matches import isolation
from judge.matches.exports import export_shown
from judge.matches.person import PersonView
from judge.matches.replays import Occasion, why_unplayable
from judge.matches.verdicts import VERDICTS
from judge.practice import playing
from judge.store import entrants, practice
from judge.store.practice import PersonGame
from web.core.context import contest_at, db, own_entrant, role_in, visitor, wants_json
from web.core.inputs import Id
from web.core.security import limiter
from web.replay.downloads import compressed_json, export_response, site_name
from web.replay.game_files import sees_game
from web.studio.runs import outcome_in_words
from web.studio.versions import OpponentTitle, opponent_groups, opponent_title

routes = Blueprint("play", __name__)
routes.add_app_template_global(playing.is_offered, "can_be_played")

_LISTED = 10
_REMEMBERED = "games"  # in the session: the keys of the latest games that were started without an account


def _is_reading() -> bool:
    return request.method != "POST"


# An account has a limit of its own. This one leaves room for a hall of visitors behind one address.
_limit_new_games = limiter.shared_limit(
    "600 per hour", "new games", exempt_when=lambda: _is_reading() or bool(visitor())
)
_limit_moves = limiter.shared_limit(
    "300 per minute", "moves", key_func=lambda: request.path.rstrip("/"), exempt_when=_is_reading
)


class _NewGame(Struct):
    against: str = ""
    seat: Id | None = None  # from 1. Left out, one is drawn

    @property
    def seat_index(self) -> int | None:
        return None if self.seat is None else self.seat - 1


class _Turn(Struct):
    frames: Id | None = None  # how many the page has already
    step: Id = 0
    choice: int = -1


class ListedGame(NamedTuple):
    """A line in the list of a visitor's own games."""

    game: PersonGame
    address: str
    opponent: str  # empty in a game for one


class _Venue(NamedTuple):
    """Where a person plays: in a contest or, with none, in a game's exhibitions."""

    game: Game[Any]
    seats: int
    address: str  # of the page on which the opponent is chosen
    contest: Contest | None

    @property
    def exports(self) -> list[str]:
        """The formats of a finished game. An export needs whole frames, and not one seat's view of them."""
        return [] if self.game.has_hidden_information else list(self.game.exports)

    def has(self, played: PersonGame) -> bool:
        return playing.belongs_to(played, self.contest, self.game.name)

    def shows(self, played: PersonGame) -> bool:
        return self.has(played) and playing.may_see(db(), self.contest, visitor(), played)


def _venue_of(contest: Contest) -> _Venue:
    return _Venue(contest.game, contest.seats, url_for(".choose", slug=contest.slug), contest)


def _exhibitions_of(name: str) -> _Venue:
    found = working_games([name]) if is_known(name) and sees_game(db(), name, visitor()) else []
    if not (found and found[0].exhibitions):
        abort(404, "There is no such game, or it can be played only in a contest.")
    return _exhibition_venue(found[0])


def _exhibition_venue(game: Game[Any]) -> _Venue:
    return _Venue(game, game.usual_seats, url_for("play.choose_exhibition", name=game.name), None)


@routes.route("/contests/<slug>/play", methods=["GET", "POST"])
@_limit_new_games
def choose(slug: str, given: _NewGame) -> ResponseReturnValue:
    contest = contest_at(slug)
    if not playing.is_offered(contest):
        abort(404, "This game cannot be played by hand.")
    if request.method == "POST":
        key = playing.start(db(), contest, visitor(), given.against, given.seat_index)
        _remember(key)
        return redirect(url_for(".game", slug=slug, key=key))
    why_not = playing.why_not_allowed(db(), contest, visitor())
    groups = {} if why_not else opponent_groups(contest, own_entrant(contest), for_a_bot=False)
    usual = contest.game.sparring_partner
    if winner := playing.winner(db(), contest):
        winners_name = entrants.names(db(), contest.id)[winner.entrant]
        groups = {"The winner": [(playing.WINNER, winners_name)], **groups}
        usual = playing.WINNER
    return _choice_page(_venue_of(contest), groups, given.against or usual, why_not)


@routes.route("/games/<name>/play", methods=["GET", "POST"])
@_limit_new_games
def choose_exhibition(name: str, given: _NewGame) -> ResponseReturnValue:
    venue = _exhibitions_of(name)
    titles = list(venue.game.exhibitions)
    chosen = given.against or titles[0]
    if request.method == "POST":
        key = playing.start_exhibition(db(), venue.game, visitor(), chosen, given.seat_index)
        _remember(key)
        return redirect(url_for(".exhibition", name=name, key=key))
    return _choice_page(venue, {"House bots": [(title, title) for title in titles]}, chosen)


@routes.route("/contests/<slug>/play/<key>", methods=["GET", "POST"])
@_limit_moves
def game(slug: str, key: str, given: _Turn) -> ResponseReturnValue:
    return _take_turn(_venue_of(contest_at(slug)), key, given)


@routes.route("/games/<name>/play/<key>", methods=["GET", "POST"])
@_limit_moves
def exhibition(name: str, key: str, given: _Turn) -> ResponseReturnValue:
    return _take_turn(_exhibitions_of(name), key, given)


@routes.get("/contests/<slug>/play/<key>/replay.<suffix>")
def export(slug: str, key: str, suffix: str) -> ResponseReturnValue:
    return _export(_venue_of(contest_at(slug)), key, suffix)


@routes.get("/games/<name>/play/<key>/replay.<suffix>")
def export_exhibition(name: str, key: str, suffix: str) -> ResponseReturnValue:
    return _export(_exhibitions_of(name), key, suffix)


def _export(venue: _Venue, key: str, suffix: str) -> Response:
    """A finished game in one of its game's formats. It has what the person has seen, and no bot's notes."""
    played = _game_at(venue, key)
    if suffix not in venue.exports:
        abort(404, "This game's replays do not come in that format.")
    if played.state != "over":
        abort(404, "A game can be downloaded once it is over.")
    if reason := why_unplayable(played.match):
        abort(404, reason)
    if venue.contest:
        occasion = occasion_at(venue.contest, played.started_at, site_name(), "Played by hand")
    else:
        day = datetime.fromtimestamp(played.started_at, UTC).date()
        occasion = Occasion(f"{venue.game.title} exhibition", site_name(), day.isoformat())
    name = venue.game.name
    text = isolation.call(name, export_shown, name, suffix, _state(venue, played, None)["replay"], occasion)
    return export_response(text, f"game.{suffix}")


def _choice_page(
    venue: _Venue, groups: dict[str, list[tuple[str, str]]], chosen: str, why_not: str | None = None
) -> str:
    return render_template(
        "studio/play_choice.html",
        venue=venue,
        why_not=why_not,
        opponents=groups,
        chosen=chosen,
        games=_own_games(venue),
    )


def _remember(key: str) -> None:
    """Lets a visitor without an account find a new game again, from the same browser."""
    if not visitor():
        session[_REMEMBERED] = [key, *session.get(_REMEMBERED, [])][:_LISTED]


def _own_games(venue: _Venue) -> list[ListedGame]:
    """The visitor's latest games at a venue, for a page on which a game can be started."""
    after_this_request(_forbid_storing)
    if user := visitor():
        games = practice.games_of(db(), user.id, 0)
    else:
        found = (practice.game_by_key(db(), key) for key in session.get(_REMEMBERED, []))
        games = [each for each in found if each]
    recent = [each for each in games if venue.has(each)][:_LISTED]
    return [
        ListedGame(
            each, f"{venue.address}/{each.key}", _opponent(venue, each).words if venue.seats > 1 else ""
        )
        for each in recent
        if venue.shows(each)
    ]


def own_exhibitions(game: Game[Any]) -> list[ListedGame]:
    """Like `_own_games`, for another page that starts a game's exhibitions."""
    return _own_games(_exhibition_venue(game))


def _forbid_storing(response: Response) -> Response:
    """Makes Back load the page again, so that it lists the game that was just started."""
    response.headers["Cache-Control"] = "private, no-store"
    return response


def _take_turn(venue: _Venue, key: str, given: _Turn) -> ResponseReturnValue:
    """Makes the move that was posted, if any. Answers with the game's state, or with its page."""
    played = _game_at(venue, key)
    if request.method == "POST":
        playing.move(db(), key, given.step, given.choice)
        played = _game_at(venue, key)
    if wants_json():
        return compressed_json(msgspec.json.encode(_state(venue, played, given.frames)))
    referee = played.match.referee  # a game folder's, as it was when this game began
    return render_template(
        "studio/play.html",
        venue=venue,
        game=played,
        opponent=_opponent(venue, played).words,
        address=f"{venue.game.name}@{referee}" if referee else venue.game.address,
    )


def _game_at(venue: _Venue, key: str) -> PersonGame:
    played = practice.game_by_key(db(), key)
    if played and played.user_id and not visitor() and venue.has(played):
        abort(401)
    if not (played and venue.shows(played)):
        abort(404, f"There is no such game. One is kept for {playing.KEPT_DAYS} days after its last move.")
    return played


def _opponent(venue: _Venue, played: PersonGame) -> OpponentTitle:
    if not venue.contest:
        title = played.opponent
        return OpponentTitle(title[:1].upper() + title[1:], title)
    if played.opponent == playing.WINNER:
        winner = entrants.by_id(db(), played.owner or 0)
        name = winner.name if winner else playing.WINNER
        return OpponentTitle(name, name)
    owner = own_entrant(venue.contest) if played.owner else None
    return opponent_title(venue.contest, owner, played.opponent)


def _state(venue: _Venue, played: PersonGame, known_frames: int | None) -> dict[str, Any]:
    is_paused = bool(venue.contest and venue.contest.is_resting)
    state = {"state": played.state, "step": played.step, "is_paused": is_paused}
    if played.state == "thinking" and known_frames is not None:
        return state
    _, view = practice.game_content(db(), played.id)
    choices = view.choices if played.state == "waiting" else []
    outcome = outcome_in_words(venue.game, view.scores, view.ranks, played.seat) if view.scores else ""
    return state | {
        "replay": {
            "names": _seat_names(venue, played),
            "settings": played.match.settings,
            "seat": played.seat,
            "partial": played.state != "over",
            "scores": view.scores,
            "ranks": view.ranks,
            "frames": view.frames[known_frames:],
        },
        "choices": [{"label": each.label, "cells": each.cells} for each in choices],
        "asked": view.asked,
        "fault": _fault_in_words(venue, played, view),
        "note": "" if venue.contest else view.note,  # in a contest, a note is for the bot's owner
        "outcome": f"You {outcome}." if outcome else "",
    }


def _seat_names(venue: _Venue, played: PersonGame) -> list[str]:
    seats = len(played.match.programs)
    bot = _opponent(venue, played).name
    names = [f"{bot} {seat + 1}" if seats > 2 else bot for seat in range(seats)]
    user = visitor()
    names[played.seat] = user.name if user else "Visitor"
    return names


def _fault_in_words(venue: _Venue, played: PersonGame, view: PersonView) -> str | None:
    """The bot's fault in the latest step. Only the bot's owner is told the details."""
    if not view.fault:
        return None
    summary = f"The bot failed: {VERDICTS[view.fault.verdict].title.lower()}."
    if venue.contest and played.owner and role_in(venue.contest).sees_private(played.owner):
        return f"{summary} {view.fault.detail}"
    return summary
