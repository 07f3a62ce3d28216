"""The leaderboard, and one bot's part in it."""

from collections.abc import Iterable

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from judge.store import results
from judge.store.boards import Board
from web import charts
from web.context import ID, contest_at, db, entrant_in, own_entrant
from web.formatting import Page, day
from web.meetings import visible_meetings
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
    appearances = [board for board in published.boards if id in published.ranks(board)]
    board = (
        published.chosen(request.args["board"])
        if "board" in request.args
        else next(reversed(appearances), None)
    )
    if not board or board not in appearances:
        abort(404, "There is no such bot.")  # the same answer for one that is not published yet
    content = published.content(board)
    line = next(each for each in content.lines if each.entrant == id)
    present = {each.player for each in content.lines}.union(content.fillers)
    matches = [
        match
        for match in results.of_player(db(), line.player)
        if match.pool == board.pool and present.issuperset(match.players)
    ]
    return render_template(
        "contest/bot.html",
        entrant=entrant_in(contest, id),
        board=board,
        appearances=appearances,
        content=content,
        line=line,
        page=Page(visible_meetings(contest, line.player, matches), lambda each: each.against),
        chart=_history(published, board, [id]),
    )
