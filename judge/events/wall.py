"""What a contest's wall shows: the latest public board, and recent matches that are worth watching."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Struct

from judge.contests.contest import Contest
from judge.contests.visibility import Access, Role, match_access, public_boards
from judge.events.news import latest_leader
from judge.store import Database, boards, news, notices, results, wall_freezes
from judge.store.boards import Board, Content
from judge.store.results import MatchRecord

_LOOKED_AT, _SHOWN = 500, 8
_NEW_LEADER_S = 900


class WallRow(Struct, frozen=True):
    entrant: int
    rank: int
    figure: str


class Highlight(Struct, frozen=True):
    key: int  # the match's
    reason: str
    entrants: list[int]
    scores: tuple[float, ...]
    ranks: tuple[int, ...]


class WallContent(Struct, frozen=True):
    """It has no names, so that a frozen wall still follows a renaming."""

    title: str = "Leaderboard"
    column: str = ""
    rows: list[WallRow] = []
    highlights: list[Highlight] = []


def content_of(db: Database, contest: Contest) -> WallContent:
    packed = None if contest.is_over else wall_freezes.content(db, contest.id)
    return msgspec.json.decode(packed, type=WallContent) if packed else _present(db, contest)


def set_frozen(db: Database, contest: Contest, is_frozen: bool, actor: str) -> None:
    with db.transaction():
        if is_frozen:
            wall_freezes.add(db, contest.id, msgspec.json.encode(_present(db, contest)))
        else:
            wall_freezes.delete(db, contest.id)
        notices.audit(db, actor, contest.slug, "Froze the wall." if is_frozen else "Let the wall go on.")


def _present(db: Database, contest: Contest) -> WallContent:
    if not (board := next(reversed(public_boards(db, contest)), None)):
        return WallContent()
    content, recent = _read(db, board)
    column = next(iter(content.columns), None)
    rows = [
        WallRow(line.entrant, line.rank, column.text(line.figures) if column else "")
        for line in content.lines
    ]
    title = f"{contest.stage_title(board.stage)}: final standings" if board.kind == "final" else "Leaderboard"
    return WallContent(title, column.title if column else "", rows, _highlights(db, contest, content, recent))


@lru_cache(maxsize=8)
def _read(db: Database, board: Board) -> tuple[Content, list[MatchRecord]]:
    """A board, with the latest matches among its bots."""
    content = boards.content(db, board)
    ranked = {line.player for line in content.lines}
    recent = results.latest(db, board.pool, _LOOKED_AT, published_only=board.kind == "daily")
    return content, [each for each in recent if len(ranked.intersection(each.players)) > 1]


def _reasons(
    match: MatchRecord, places: list[int], size: int, is_new_leader: bool
) -> Iterator[tuple[str, float]]:
    """Why a match may be worth watching, and how much. `places` has its seats' ranks on the board."""
    finish = sorted(zip(match.score.ranks, places, match.score.scores, strict=True))
    (rank, winner, best), (next_rank, runner_up, second) = finish[:2]
    height = 1 / min(winner + runner_up, 2 * size)
    if rank < next_rank and winner == 1:
        yield ("A new leader", 3 + height) if is_new_leader else ("The leader wins", height)
    if rank < next_rank and winner - min(places) >= max(size / 4, 2):
        yield "An upset", 2 + (winner - min(places)) / size / min(places) / 2
    if abs(best - second) <= 0.25 * max(abs(best), abs(second)):
        yield "A close game" if rank < next_rank else "A draw", (rank < next_rank) + height
    yield "A recent match", height / 2


def _highlights(
    db: Database, contest: Contest, content: Content, recent: list[MatchRecord]
) -> list[Highlight]:
    places, size = {line.player: line.rank for line in content.lines}, len(content.lines)
    leader = latest_leader(news.of_contest(db, contest.id))
    has_new_leader = bool(
        leader
        and size
        and leader.at > db.now() - _NEW_LEADER_S
        and leader.subject.endswith(f" {content.lines[0].entrant}")
    )
    candidates = []
    for match in recent:
        if content.roll.entrants.keys() >= set(match.players):
            seated = [content.roll.entrants[each] for each in match.players]
            if match_access(contest, Role(), match, seated) > Access.NONE:
                reasons = _reasons(
                    match, [places.get(each, size) for each in match.players], size, has_new_leader
                )
                reason, worth = max(reasons, key=lambda each: each[1])
                candidates.append(
                    (worth, Highlight(match.key, reason, seated, match.score.scores, match.score.ranks))
                )
    chosen: list[Highlight] = []
    used = Counter[object]()
    for _, each in sorted(candidates, key=lambda each: (-each[0], each[1].key)):
        # So that the hall sees neither one kind of match nor one bot all day.
        limits: dict[object, int] = {
            each.reason: 1 if each.reason == "A new leader" else 3,
            frozenset(each.entrants): 1,
        }
        limits |= dict.fromkeys(each.entrants, 3)
        if len(chosen) < _SHOWN and all(used[key] < most for key, most in limits.items()):
            chosen.append(each)
            used.update(limits.keys())
    return chosen
