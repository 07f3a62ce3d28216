"""An entrant's team: its members, its invitation link, joining and leaving."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from judge.contests import joining
from judge.contests.people import teams
from judge.store import entrants, places, uploads
from web.core.context import ID, contest_at, db, own_entrant, signed_in
from web.core.security import by_account, limiter

routes = Blueprint("teams", __name__)

_limit = limiter.shared_limit("60 per hour", "teams", key_func=by_account, methods=["POST"])


class _Invitation(Struct):
    name: str = ""  # of a new team
    invite_code: str = ""
    replaces: str = ""  # the link that is to stop working


@routes.get("/contests/<slug>/team")
def page(slug: str) -> ResponseReturnValue:
    user = signed_in()
    contest = contest_at(slug)
    team = own_entrant(contest)
    return render_template(
        "contest/team.html",
        team=team,
        people=entrants.members(db(), team.id) if team else [],
        awaited=places.awaited_by(db(), team.id) if team else [],
        why_locked=teams.why_locked(db(), contest, user),
        needs_code=joining.needs_invite_code(db(), contest, user),
        earlier=[
            each
            for each in uploads.sent_by(db(), contest.id, user.id)
            if not team or each.entrant_id != team.id
        ][:100],
    )


@routes.post("/contests/<slug>/team/invite")
@_limit
def invite(slug: str, given: _Invitation) -> ResponseReturnValue:
    user = signed_in()
    teams.invite(db(), contest_at(slug), user, given.name, given.invite_code, given.replaces)
    return redirect(url_for(".page", slug=slug))


@routes.post(f"/contests/<slug>/team/<{ID}:id>/leave")
@_limit
def leave(slug: str, id: int) -> ResponseReturnValue:
    user = signed_in()
    teams.leave(db(), contest_at(slug), user, id)
    flash("You have left that team.", "good")
    return redirect(url_for(".page", slug=slug))


@routes.route("/contests/<slug>/invitations/<token>", methods=["GET", "POST"])
@_limit
def invitation(slug: str, token: str) -> ResponseReturnValue:
    user = signed_in()
    contest = contest_at(slug)
    team = entrants.by_invitation(db(), contest.id, token)
    own = own_entrant(contest)
    if not team:
        abort(404, teams.NO_INVITATION)
    if request.method == "POST":
        teams.join(db(), contest, user, token)
        flash(f"You are in the team {team.name}.", "good")
    if request.method == "POST" or (own and own.id == team.id):
        return redirect(url_for(".page", slug=slug))
    return render_template(
        "contest/invitation.html",
        team=team,
        people=entrants.members(db(), team.id),
        own=own,
        is_alone=own and teams.size_of(db(), own) == 1,
        why_not=teams.why_cannot_join(db(), contest, user, team),
    )
