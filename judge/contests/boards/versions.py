"""Which version of each bot a board's figures are of."""

import math

from judge.contests.contest import Contest
from judge.store import Database, boards, entrants, uploads
from judge.store.boards import Board


def numbers_on(db: Database, contest: Contest, board: Board) -> dict[int, int]:
    """Each bot's version number, by entrant."""
    if board.kind == "frozen":  # an upload from before the freeze can be accepted after it
        return contest.freeze.versions.get(board.stage, {}) if contest.freeze else {}
    playing = {line.entrant: line.player for line in boards.content(db, board).lines}
    numbers = uploads.version_numbers(db, contest.id)
    extensions = contest.as_of_stage(board.stage).extensions if board.kind in ("live", "final") else {}
    return {
        event.entrant_id: numbers[event.submission]
        for event in entrants.events(db, contest.id)
        if event.submission and event.player == playing.get(event.entrant_id)
        if event.at < extensions.get(event.entrant_id, board.cutoff or math.inf)
    }
