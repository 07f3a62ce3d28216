"""A contest's boards as the public sees them. Even an organizer's public pages show no more."""

from datetime import date
from functools import cached_property
from typing import Any

from flask import abort

from judge.contests import visibility
from judge.contests.contest import Contest
from judge.contests.targets import next_daily
from judge.store import boards, entrants
from judge.store.boards import Board, Content
from web.context import db
from web.formatting import day

LATE_AFTER_S = 300


def board_name(board: Board) -> str:
    """For addresses. Its id would tell how many hidden boards were made."""
    return f"{board.stage + 1}-{board.day or board.kind}"


def board_title(contest: Contest, board: Board) -> str:
    kind = (
        day(board.day) if board.day else {"live": "Live", "final": "Final", "preview": "Rejudged"}[board.kind]
    )
    is_plain = board.kind != "final" and not any(stage.takes_entries for stage in contest.config.stages)
    return (
        kind if is_plain else f"{contest.stage_title(board.stage)}: {kind.lower() if not board.day else kind}"
    )


class Published:
    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        self.boards = [
            board for board in boards.of_contest(db(), contest.id) if visibility.is_public(contest, board)
        ]
        self._contents: dict[int, Content] = {}

    @cached_property
    def names(self) -> dict[int, str]:
        return entrants.names(db(), self.contest.id)

    def chosen(self, name: str | None) -> Board | None:
        """Without a name, the latest."""
        if not name:
            return self.boards[-1] if self.boards else None
        return next((each for each in self.boards if board_name(each) == name), None) or abort(
            404, "There is no such board."
        )

    def content(self, board: Board) -> Content:
        if board.id not in self._contents:
            self._contents[board.id] = boards.content(db(), board)
        return self._contents[board.id]

    def rows(self, board: Board | None) -> list[dict[str, Any]]:
        return [
            {
                "rank": line.rank,
                "name": self.names[line.entrant],
                **line.figures,
                "id": line.entrant,
                "pending": line.pending,
                "note": line.note,
            }
            for line in (self.content(board).lines if board else [])
        ]

    def leaders(self, count: int) -> list[dict[str, Any]]:
        return self.rows(self.chosen(None))[:count]

    def dailies_up_to(self, board: Board) -> list[Board]:
        earlier = self.boards[: self.boards.index(board) + 1]
        return [each for each in earlier if each.stage == board.stage and each.kind == "daily"]

    def ranks(self, board: Board) -> dict[int, int]:
        return {line.entrant: line.rank for line in self.content(board).lines}

    def was_late(self, board: Board) -> bool:
        due = max(board.cutoff or 0, self.contest.record.created_at)
        return board.kind == "daily" and board.made_at > due + LATE_AFTER_S

    def next_due(self) -> tuple[date, float] | None:
        """If that time has passed, the board is late."""
        first_entry = entrants.first_event_at(db(), self.contest.id)
        due = next_daily(self.contest, self.boards, min(first_entry or db().now(), db().now()))
        return None if self.contest.is_over else due
