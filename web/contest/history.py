"""Across contests: the past winners, and all that one entrant has entered."""

from typing import NamedTuple

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue

from judge.contests import times
from judge.contests.contest import Contest, find_by_id
from judge.contests.visibility import sees_contest
from judge.store import entrants
from judge.store.boards import Board
from judge.store.entrants import Entrant
from judge.text.names import name_key
from web.contest.published import RECENT_BOARDS, Published
from web.core.context import ID, db, role_in, visible_contests, visitor
from web.core.formatting import Page

routes = Blueprint("history", __name__)

_PODIUM = 3


def _ended_at(contest: Contest) -> float:
    return contest.stage.revealed_at or 0


@routes.app_template_global()
def day_in(contest: Contest, instant: float) -> str:
    """An instant's date in a contest's time zone, with its year."""
    local = times.local_day(instant, contest.config.zone)
    return f"{local.day} {local:%B %Y}"


def finished(contests: list[Contest]) -> list[Contest]:
    """The contests that have winners, the latest first."""
    over = [each for each in contests if each.is_over and not each.record.rehearses]
    return sorted(over, key=_ended_at, reverse=True)


@routes.get("/winners")
def winners() -> ResponseReturnValue:
    page = Page(finished(visible_contests()), lambda each: each.config.title, size=24)
    podiums = [(each, _ended_at(each), Published(each).leaders(_PODIUM)) for each in page.items]
    return render_template("contest/winners.html", page=page, podiums=podiums)


class _Placing(NamedTuple):
    """Where an entrant stands on the last public board that has it."""

    contest: Contest
    entrant: int
    name: str
    board: Board
    rank: int
    out_of: int
    is_disqualified: bool
    is_private: bool  # the visitor is a member or staff


def _placing_of(entrant: Entrant | None) -> _Placing | None:
    contest = entrant and find_by_id(db(), entrant.contest_id)
    if not entrant or not contest or contest.record.rehearses or not sees_contest(db(), contest, visitor()):
        return None
    published = Published(contest)
    recent = reversed(published.boards[-RECENT_BOARDS:])
    board = next((each for each in recent if entrant.id in published.ranks(each)), None)
    if not board:
        return None
    ranks = published.ranks(board)
    return _Placing(
        contest,
        entrant.id,
        published.names(board)[entrant.id],
        board,
        ranks[entrant.id],
        len(ranks),
        entrant.id in published.disqualified(board),
        role_in(contest).sees_private(entrant.id),
    )


@routes.get(f"/entrants/<{ID}:id>")
def entrant(id: int) -> ResponseReturnValue:
    """The entries that share a member with this one.

    A bot's name is all that the public knows of its author. So entries under another name are shown only to
    those who know who is behind both.
    """
    own = _placing_of(entrants.by_id(db(), id)) or abort(404, "There is no such entrant.")
    others = filter(None, map(_placing_of, entrants.sharing_a_member(db(), id)))
    same_name = [own]
    other_names = []
    for each in others:
        if name_key(each.name) == name_key(own.name):
            same_name.append(each)
        elif own.is_private and each.is_private:
            other_names.append(each)
    return render_template(
        "contest/entrant.html",
        name=own.name,
        same_name=sorted(same_name, key=lambda each: -each.contest.opens),
        other_names=sorted(other_names, key=lambda each: -each.contest.opens),
    )
