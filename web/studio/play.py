"""A person plays against a bot. A worker makes the bot's moves, and the page asks until it has."""

from typing import Any

import msgspec
from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests.contest import Contest
from judge.matches.verdicts import VERDICTS
from judge.practice import playing
from judge.store import entrants, practice
from judge.store.practice import PersonGame
from web.core.context import contest_at, db, own_entrant, role_in, visitor, wants_json
from web.core.inputs import Id
from web.core.security import limiter
from web.replay.downloads import compressed_json
from web.studio.runs import outcome_in_words
from web.studio.versions import OpponentTitle, opponent_groups, opponent_title

routes = Blueprint("play", __name__)
routes.add_app_template_global(playing.is_offered, "can_be_played")

_LISTED = 10


class _NewGame(Struct):
    against: str = ""
    seat: Id | None = None  # from 1. Left out, one is drawn


class _Turn(Struct):
    frames: Id | None = None  # how many the page has already
    step: Id = 0
    choice: int = -1


def _is_reading() -> bool:
    return request.method != "POST"


def _opponent(contest: Contest, game: PersonGame) -> OpponentTitle:
    if game.opponent == playing.WINNER:
        winner = entrants.by_id(db(), game.owner or 0)
        return OpponentTitle(*[winner.name if winner else playing.WINNER] * 2)
    return opponent_title(contest, own_entrant(contest) if game.owner else None, game.opponent)


@routes.route("/contests/<slug>/play", methods=["GET", "POST"])
# An account has a limit of its own. This one leaves room for a hall of visitors behind one address.
@limiter.limit("600 per hour", exempt_when=lambda: _is_reading() or bool(visitor()))
def choose(slug: str, given: _NewGame) -> ResponseReturnValue:
    contest, user = contest_at(slug), visitor()
    if not playing.is_offered(contest):
        abort(404, "This game cannot be played by hand.")
    if request.method == "POST":
        seat = None if given.seat is None else given.seat - 1
        key = playing.start(db(), contest, user, given.against, seat)
        return redirect(url_for(".game", slug=slug, key=key))
    why_not, winner = playing.why_not_allowed(db(), contest, user), playing.winner(db(), contest)
    groups = {} if why_not else opponent_groups(contest, own_entrant(contest), for_a_bot=False)
    if winner:
        groups = {
            "The winner": [(playing.WINNER, entrants.names(db(), contest.id)[winner.entrant])],
            **groups,
        }
    recent = practice.games_of(db(), user.id, 0) if user else []
    return render_template(
        "studio/play_choice.html",
        why_not=why_not,
        opponents=groups,
        chosen=given.against or (playing.WINNER if winner else contest.game.sparring_partner),
        games=[
            (each, _opponent(contest, each).words)
            for each in [each for each in recent if each.contest_id == contest.id][:_LISTED]
            if playing.may_see(db(), contest, user, each)
        ],
    )


def _game_at(contest: Contest, key: str) -> PersonGame:
    game = practice.game_by_key(db(), key)
    if game and game.user_id and not visitor() and game.contest_id == contest.id:
        abort(401)
    if not (game and playing.may_see(db(), contest, visitor(), game)):
        abort(404, f"There is no such game. One is kept for {playing.KEPT_DAYS} days after its last move.")
    return game


def _state(contest: Contest, game: PersonGame, known_frames: int | None) -> dict[str, Any]:
    state = {"state": game.state, "step": game.step}
    if game.state == "thinking" and known_frames is not None:
        return state
    view, user = practice.game_content(db(), game.id)[1], visitor()
    seats, bot = range(len(game.match.programs)), _opponent(contest, game).name
    names = [f"{bot} {seat + 1}" if len(seats) > 2 else bot for seat in seats]
    names[game.seat] = user.name if user else "Visitor"
    fault = view.fault and f"The bot failed: {VERDICTS[view.fault.verdict].title.lower()}."
    if view.fault and game.owner and role_in(contest).sees_private(game.owner):
        fault = f"{fault} {view.fault.detail}"
    outcome = outcome_in_words(contest, view.scores, view.ranks, game.seat) if view.scores else ""
    return state | {
        "replay": {
            "names": names,
            "settings": game.match.settings,
            "seat": game.seat,
            "partial": game.state != "over",
            "scores": view.scores,
            "ranks": view.ranks,
            "frames": view.frames[known_frames:],
        },
        "choices": [{"label": each.label, "cells": each.cells} for each in view.choices]
        * (game.state == "waiting"),
        "asked": view.asked,
        "fault": fault,
        "outcome": outcome and f"You {outcome}.",
    }


@routes.route("/contests/<slug>/play/<key>", methods=["GET", "POST"])
@limiter.limit("300 per minute", key_func=lambda: request.path.rstrip("/"), exempt_when=_is_reading)
def game(slug: str, key: str, given: _Turn) -> ResponseReturnValue:
    found = _game_at(contest := contest_at(slug), key)
    if request.method == "POST":
        playing.move(db(), key, given.step, given.choice)
        found = _game_at(contest, key)
    if wants_json():
        return compressed_json(msgspec.json.encode(_state(contest, found, given.frames)))
    return render_template(
        "studio/play.html",
        game=found,
        opponent=_opponent(contest, found).words,
        address=found.match.referee and f"{contest.config.game}@{found.match.referee}",
    )
