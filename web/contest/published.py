"""A contest's boards as the public sees them. Even an organizer's public pages show no more."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from flask import abort

from judge.contests import visibility
from judge.contests.boards import counting
from judge.contests.boards.plan import next_daily
from judge.contests.contest import Contest, find_by_id
from judge.contests.people import rulings
from judge.contests.people.rulings import LaterRuling
from judge.formats import Fixture
from judge.store import Database, boards, entrants, results
from judge.store.boards import Board, Content, Line
from web.contest.board_versions import versions_on
from web.core.context import db, role_in
from web.core.formatting import day
from web.replay.match_views import MatchList

LATE_AFTER_S = 300
RECENT_BOARDS = 40  # as far back as a page reads them, since a ladder has hundreds


def board_name(board: Board) -> str:
    """A board's name in addresses. Its id would tell how many hidden boards were made."""
    kind = "live" if board.kind == "frozen" else board.kind  # a frozen board stands in for the live one
    return f"{board.stage + 1}-{board.day or kind}"


def board_title(contest: Contest, board: Board) -> str:
    kind = (
        day(board.day)
        if board.day
        else {
            "live": "Live",
            "frozen": "Frozen",
            "early": "Without extensions",
            "final": "Final",
            "preview": "Rejudged",
        }[board.kind]
    )
    is_plain = board.kind != "final" and not any(stage.takes_entries for stage in contest.config.stages)
    if is_plain:
        return kind
    return f"{contest.stage_title(board.stage)}: {kind if board.day else kind.lower()}"


def rows_of(
    content: Content, names: Mapping[int, str], versions: Mapping[int, int], with_intervals: bool
) -> list[dict[str, Any]]:
    return [
        {
            "rank": line.rank,
            "name": names[line.entrant],
            **line.figures,
            "id": line.entrant,
            "pending": line.pending,
            "note": line.note,
            "version": versions.get(line.entrant),
            **({"interval": (each.best, each.worst)} if with_intervals and (each := line.certainty) else {}),
        }
        for line in content.lines
    ]


def baseline_rows_of(content: Content, names: Mapping[int, str]) -> list[dict[str, Any]]:
    # A gauntlet's baselines have no figures, and rise in strength.
    rows = content.baselines if any(row.figures for row in content.baselines) else content.baselines[::-1]
    return [
        {
            "rank": None,
            "name": names[id := content.roll.entrants[row.player]],
            **row.figures,
            "id": id,
            "pending": row.pending,
            "baseline": True,
            "below": row.below,
        }
        for row in sorted(rows, key=lambda row: (row.below, -row.figures.get("points", 0)))
    ]


@lru_cache(maxsize=64)
def _read(db: Database, board: Board) -> tuple[Content, dict[int, int]]:
    """A board's content, with the ranks by entrant. A stored board never changes."""
    content = boards.content(db, board)
    return content, {line.entrant: line.rank for line in content.lines}


@lru_cache(maxsize=64)
def _later_rulings(db: Database, contest_id: int, revision: int, board: Board) -> list[LaterRuling]:
    contest = find_by_id(db, contest_id)
    return rulings.later_rulings(db, contest, board, _read(db, board)[0]) if contest else []


class BotOnBoard(NamedTuple):
    """One bot's part in a board."""

    board: Board
    appearances: list[Board]
    content: Content
    line: Line
    matches: MatchList


class Published:
    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        self.boards = visibility.public_boards(db(), contest)

    def names(self, board: Board) -> dict[int, str]:
        return visibility.public_names(db(), self.contest, board)

    def outdated(self, board: Board) -> frozenset[int]:
        """The entrants whose bots have changed since a live board was worked out."""
        return versions_on(self.contest, board).outdated

    def is_complete(self, board: Board) -> bool:
        return board.is_complete and versions_on(self.contest, board).is_current

    def chosen(self, name: str | None) -> Board | None:
        """The board with a name or, without one, the latest."""
        if not name:
            return self.boards[-1] if self.boards else None
        return next((each for each in self.boards if board_name(each) == name), None) or abort(
            404, "There is no such board."
        )

    def content(self, board: Board) -> Content:
        return _read(db(), board)[0]

    def rows(self, board: Board | None) -> list[dict[str, Any]]:
        if not board:
            return []
        versions = versions_on(self.contest, board)
        rows = rows_of(self.content(board), self.names(board), versions.numbers, self.shows_intervals)
        for row in rows:
            if row["id"] in versions.outdated:
                row["pending"] = max(row["pending"], 1)
        return rows

    @property
    def shows_intervals(self) -> bool:
        return self.contest.config.intervals == "public"

    def part_of(self, entrant: int, board_called: str | None) -> BotOnBoard:
        """A bot's part in the named board, or else in the latest that has it."""
        appearances = [board for board in self.boards[-RECENT_BOARDS:] if entrant in self.ranks(board)]
        board = self.chosen(board_called) if board_called else next(reversed(appearances), None)
        if not board or entrant not in self.ranks(board):
            abort(404, "There is no such bot.")  # also for a bot that is not published yet
        content = self.content(board)
        line = next(each for each in content.lines if each.entrant == entrant)
        return BotOnBoard(board, appearances, content, line, self._matches_of(board, line))

    def _matches_of(self, board: Board, line: Line) -> MatchList:
        contest = self.contest
        role = role_in(self.contest)
        counts = self.counts(board)
        title_of = contest.formats[board.stage].title_of
        if contest.freeze:  # staff would otherwise be listed matches that were played since
            role = role._replace(is_staff=False)
        is_own = role.is_member(line.entrant)
        is_visible = cache(partial(visibility.label_access, contest, role, board.pool))
        rows = []
        names = self.names(board)
        last_public = visibility.last_public_result(contest, board.pool)
        played = results.index_of_player(db(), board.pool, line.player)
        entrant_of = self.content(board).roll.entrants
        if contest.formats[board.stage].keeps_history:  # its opponents may have been replaced
            opponents_met = entrants.players(db(), {player for each in played for player in each.players})
            entrant_of = {id: player.entrant_id for id, player in opponents_met.items()}
        for each in played:
            is_out = bool(each.is_published) or each.id <= last_public
            if is_visible(each.label, is_out, is_own) and counts(Fixture(each.players, each.label)):
                opponents = [names[entrant_of[player]] for player in each.players if player != line.player]
                rows.append((each, ", ".join(opponents) or title_of(each.label)))
        return MatchList(contest, line.player, rows, names)

    def counts(self, board: Board) -> Callable[[Fixture], bool]:
        """A test of whether a match of a board's pool counts for that board."""
        return counting.counted_on(db(), self.contest, board, self.content(board))

    def later_rulings(self, board: Board) -> list[LaterRuling]:
        return _later_rulings(db(), self.contest.id, self.contest.record.revision, board)

    def disqualified(self, board: Board) -> set[int]:
        """The entrants who are on a board, and were disqualified after it was fixed."""
        return {each.entrant for each in self.later_rulings(board) if each.kind == "disqualified"}

    def leaders(self, count: int) -> list[dict[str, Any]]:
        if not (board := self.chosen(None)):
            return []
        names = self.names(board)
        out = self.disqualified(board)
        return [
            {
                "id": line.entrant,
                "rank": line.rank,
                "name": names[line.entrant],
                "is_disqualified": line.entrant in out,
            }
            for line in self.content(board).lines[:count]
        ]

    def dailies_up_to(self, board: Board) -> list[Board]:
        earlier = self.boards[: self.boards.index(board) + 1]
        return [each for each in earlier if each.stage == board.stage and each.kind == "daily"]

    def ranks(self, board: Board) -> dict[int, int]:
        return _read(db(), board)[1]

    def was_late(self, board: Board) -> bool:
        due = max(board.cutoff or 0, self.contest.record.created_at)
        return board.kind == "daily" and board.made_at > due + LATE_AFTER_S

    def next_due(self) -> tuple[date, float] | None:
        """The next daily board's day and cutoff. If that time has passed, the board is late."""
        if self.contest.is_over or self.contest.freeze or self.contest.config.publish != "daily":
            return None
        first_entry = entrants.first_event_at(db(), self.contest.id)
        return next_daily(self.contest, self.boards, min(first_entry or db().now(), db().now()))
