"""The leaderboard, and one bot's part in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from flask import Blueprint, get_flashed_messages, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from judge.contests.boards.fields import entry_of
from judge.store import Database
from judge.store.boards import Board
from judge.store.entrants import Entrant
from web.contest import bot_ratings, charts
from web.contest.published import RECENT_BOARDS, Published, board_name, board_title
from web.core.context import ID, contest_at, db, own_entrant, visitor
from web.core.formatting import Page, day
from web.core.inputs import BoardChoice

routes = Blueprint("boards", __name__)
routes.add_app_template_global(board_name)
routes.add_app_template_global(board_title)

_CHARTED = 6


def _history(published: Published, board: Board, entrants: Iterable[int]) -> charts.RankChart | None:
    days = [
        (day(each.day), published.ranks(each)) for each in published.dailies_up_to(board)[-RECENT_BOARDS:]
    ]
    names = published.names(board)
    return charts.rank_history(days, {id: names[id] for id in entrants}) if len(days) > 1 else None


@dataclass(frozen=True)
class _Asked:
    """A request for a leaderboard. Two that are equal get the same tables, so it can be a cache's key."""

    db: Database
    revision: int
    boards: tuple[Board, ...]
    address: str
    board_name: str
    published: Published = field(compare=False)


@routes.get("/contests/<slug>/leaderboard")
def leaderboard(slug: str, given: BoardChoice) -> ResponseReturnValue:
    published = Published(contest := contest_at(slug))
    asked = _Asked(
        db(), contest.record.revision, tuple(published.boards), request.full_path, given.board, published
    )
    if visitor() or get_flashed_messages():
        return _page(asked, own_entrant(contest))
    return _page_for_anyone(asked, second=int(db().now()))


@lru_cache(maxsize=8)
def _page_for_anyone(asked: _Asked, second: int) -> bytes:
    return _page(asked, None).encode()


def _page(asked: _Asked, entrant: Entrant | None) -> str:
    published = asked.published
    board = published.chosen(asked.board_name)
    is_in_play = entrant and entry_of(db(), published.contest, entrant).is_active
    if not board:
        return render_template(
            "contest/leaderboard.html", published=published, board=None, is_in_play=is_in_play
        )
    ranks = published.ranks(board)
    tables = _tables(asked, board)
    charted = list(islice(ranks, _CHARTED))
    own_rank = ranks.get(entrant.id) if entrant else None
    if entrant and own_rank:
        row = f'<tr data-bot="{entrant.id}"'  # no name can look like this, since names are escaped
        tables = tables.replace(row, f'{row} class="own"')
        charted = charted if entrant.id in charted else [*charted[:-1], entrant.id]
    return render_template(
        "contest/leaderboard.html",
        published=published,
        board=board,
        size=len(ranks),
        tables=Markup(tables),
        own_rank=own_rank,
        is_in_play=is_in_play,
        chart=_history(published, board, charted),
    )


@lru_cache(maxsize=32)
def _tables(asked: _Asked, board: Board) -> str:
    """The leaderboard's tables as HTML.

    They are most of the page's cost, and are the same for every visitor.
    """
    published = asked.published
    content = published.content(board)
    dailies = published.dailies_up_to(board)
    names = published.names(board)
    return render_template(
        "contest/tables.html",
        board=board,
        content=content,
        names=names,
        outdated=published.outdated(board),
        disqualified=published.disqualified(board),
        page=Page(content.lines, lambda line: names[line.entrant]),
        before=published.ranks(dailies[-2]) if board.kind == "daily" and len(dailies) > 1 else None,
        intervals=published.shows_intervals,
    )


@routes.get(f"/contests/<slug>/bots/<{ID}:id>")
def bot(slug: str, id: int, given: BoardChoice) -> ResponseReturnValue:
    contest = contest_at(slug)
    published = Published(contest)
    part = published.part_of(id, given.board)
    ratings = bot_ratings.ratings_over_time(contest, part.board, part.line)
    return render_template(
        "contest/bot.html",
        **part._asdict(),
        names=published.names(part.board),
        page=Page(part.matches),
        chart=None if ratings else _history(published, part.board, [id]),
        ratings=ratings,
        other_bots=bot_ratings.other_bots(contest, part.board, part.content, part.line),
        next_rival=contest.formats[part.board.stage].next_rival(part.content.details, part.line.player),
    )
