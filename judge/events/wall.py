"""The recent public matches that are worth watching on a contest's wall."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from judge.contests.boards.counting import is_void
from judge.contests.contest import Contest
from judge.contests.visibility import Access, Role, last_public_result, match_access
from judge.events.news import latest_leader
from judge.store import Database, boards, notices, results
from judge.store.boards import Board, Content
from judge.store.results import MatchRecord

_LOOKED_AT = 500
_SHOWN = 8
_NEW_LEADER_S = 900


class Highlight(Struct, frozen=True):
    key: int  # the match's
    reason: str
    entrants: list[int]
    scores: tuple[float, ...]
    ranks: tuple[int, ...]


@lru_cache(maxsize=8)
def _recent(db: Database, board: Board, up_to: float) -> list[MatchRecord]:
    """The latest public matches among a board's bots."""
    ranked = {line.player for line in boards.content(db, board).lines}
    recent = results.latest(db, board.pool, _LOOKED_AT, up_to)
    return [each for each in recent if len(ranked.intersection(each.players)) > 1]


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
        if rank < next_rank:
            yield "A close game", 1 + height
        else:
            yield "A draw", height
    yield "A recent match", height / 2


def highlights(db: Database, contest: Contest, board: Board, content: Content) -> list[Highlight]:
    places = {line.player: line.rank for line in content.lines}
    size = len(content.lines)
    leader = latest_leader(notices.news_of(db, contest.id))
    now = contest.freeze.at if contest.freeze else db.now()
    has_new_leader = bool(
        leader
        and size
        and now - _NEW_LEADER_S < leader.at <= now
        and leader.subject.endswith(f" {content.lines[0].entrant}")
    )
    candidates = []
    for match in _recent(db, board, last_public_result(contest, board.pool)):
        if content.roll.entrants.keys() >= set(match.players) and not is_void(db, contest, match):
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
