"""From results to the content of a board."""

from collections.abc import Sequence

from judge.contests import times, visibility
from judge.contests.boards.fields import current_field
from judge.contests.boards.plan import Target
from judge.contests.contest import Contest
from judge.formats import Certainty, Results
from judge.formats.values import outcome_of
from judge.store import Database, boards
from judge.store.boards import Board, Content, Line
from judge.store.entrants import Entrant

VERSUS_SIZE = 24


def work_out(target: Target, results: Results) -> Content:
    format = target.format
    field = target.field
    rows = format.ranked(field, results)
    certainties: Sequence[Certainty | None] = [None] * len(rows)
    is_finished = len(rows) > 1 and not any(row.pending for row in rows)
    if noise := format.noise(field, results) if is_finished else None:
        certainties = noise.certainties([field.players.index(row.player) for row in rows])
    lines = [
        Line(field.entrants[row.player], row.player, row.rank, row.figures, row.pending, row.note, certainty)
        for row, certainty in zip(rows, certainties, strict=True)
    ]
    versus = (
        _head_to_head(target, [line.player for line in lines[:VERSUS_SIZE]], results)
        if format.has_head_to_head
        else []
    )
    details = format.details(field, results)
    baselines = [format.baseline_row(field, results, rows, each) for each in field.baselines]
    return Content(
        list(format.columns), lines, field.roll, versus, details, noise.sample_size if noise else 0, baselines
    )


def store(db: Database, contest: Contest, target: Target, content: Content, is_complete: bool) -> Board:
    board = boards.put(
        db,
        contest.id,
        content,
        stage=target.pool.stage,
        epoch=target.pool.epoch,
        kind=target.kind,
        day=target.day,
        cutoff=target.cutoff,
        basis=target.basis,
        is_complete=is_complete,
    )
    is_rated = target.format.keeps_history and not target.pool.locked
    if is_rated and is_complete and visibility.is_public(contest, board):
        day = times.local_day(board.stands_at, contest.config.zone).isoformat()
        boards.keep_ratings(
            db, contest.id, board, day, [each for each in content.lines if each.figures["games"]]
        )
    return board


def _head_to_head(target: Target, top: list[int], results: Results) -> list[list[tuple[int, int, int]]]:
    places = {player: place for place, player in enumerate(top)}
    tallies = [[[0, 0, 0] for _ in top] for _ in top]
    for fixture, score in target.format.counted(target.field, results, places.keys()):
        seated = [
            (places[player], rank)
            for player, rank in zip(fixture.players, score.ranks, strict=True)
            if player in places
        ]
        for place, rank in seated:
            for other, other_rank in seated:
                if other != place:
                    tallies[place][other][outcome_of(rank, other_rank)] += 1
    return [[(wins, draws, losses) for wins, draws, losses in row] for row in tallies]


def overall(db: Database, finals: list[Board]) -> list[tuple[Board, Line]]:
    """Everyone's place, from the final boards of successive stages: those who got further come first."""
    places: dict[int, tuple[Board, Line]] = {}
    for board in reversed(finals):
        for line in boards.content(db, board).lines:
            places.setdefault(line.entrant, (board, line))
    return list(places.values())


def place_in_line(db: Database, contest: Contest, entrant: Entrant) -> int | None:
    """A bot's place in the queue for a one-player game's cases: from 1, or None once it has been run."""
    if contest.seats > 1 or contest.format.takes_answers or contest.phase(db.now()) != "open":
        return None
    live = [
        each
        for each in boards.of_contest(db, contest.id)
        if (each.kind, each.stage) == ("live", contest.stage.number)
    ]
    done = {line.player for board in live for line in boards.content(db, board).lines if not line.pending}
    field = current_field(db, contest)
    waiting = [field.entrants[player] for player in field.players if player not in done]
    return waiting.index(entrant.id) + 1 if entrant.id in waiting else None
