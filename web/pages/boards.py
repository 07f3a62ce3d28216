"""The leaderboard, and one bot's part in it."""

from collections.abc import Iterable

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from judge.store.boards import Board
from web import charts
from web.context import ID, contest_at, entrant_in, own_entrant
from web.formatting import Page, day
from web.published import Published, board_name, board_title

routes = Blueprint("boards", __name__)
routes.add_app_template_global(board_name)
routes.add_app_template_global(board_title)

_CHARTED = 6


def _history(published: Published, board: Board, entrants: Iterable[int]) -> charts.Chart | None:
    days = [(day(each.day), published.ranks(each)) for each in published.dailies_up_to(board)]
    return charts.rank_history(days, {id: published.names[id] for id in entrants})


@routes.get("/contests/<slug>/leaderboard")
def leaderboard(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    published, entrant = Published(contest), own_entrant(contest)
    board = published.chosen(request.args.get("board"))
    if not board:
        return render_template("contest/leaderboard.html", published=published, board=None)
    content, dailies = published.content(board), published.dailies_up_to(board)
    own = next((line for line in content.lines if entrant and line.entrant == entrant.id), None)
    charted = [line.entrant for line in content.lines[:_CHARTED]]
    if own and own.entrant not in charted:
        charted[-1] = own.entrant
    return render_template(
        "contest/leaderboard.html",
        published=published,
        board=board,
        content=content,
        names=published.names,
        page=Page(content.lines, lambda line: published.names[line.entrant]),
        before=published.ranks(dailies[-2]) if board.kind == "daily" and len(dailies) > 1 else None,
        own=own,
        chart=_history(published, board, charted),
    )


@routes.get(f"/contests/<slug>/bots/<{ID}:id>")
def bot(slug: str, id: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    published = Published(contest)
    part = published.part_of(id, request.args.get("board"))
    return render_template(
        "contest/bot.html",
        **part._asdict(),
        entrant=entrant_in(contest, id),
        page=Page(part.meetings, lambda each: each.against),
        chart=_history(published, part.board, [id]),
    )
