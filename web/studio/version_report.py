"""How one version has done, from those of its matches that the visitor may know of."""

from collections import defaultdict
from contextlib import suppress
from typing import Annotated

from msgspec import Struct

from games import about
from judge.contests.contest import Contest
from judge.contests.visibility import public_names
from judge.errors import InputError
from judge.formats.values import LOSS, WIN, outcome_of
from judge.matches import isolation, replays
from judge.matches.folders.game import FolderGame
from judge.matches.verdicts import VERDICTS, advice_on
from judge.store import results, uploads
from judge.store.uploads import Submission
from judge.workbench.slices import keys_of
from web.contest.published import Published
from web.core.context import db
from web.replay.match_views import MatchView, visible_matches
from web.studio.version_slices import Slice, SliceFields, appearances_of, sliced


class Record(Struct):
    """How often the version finished ahead of one opponent, level with it, and behind it."""

    opponent: Annotated[str, about("The opponent's name.")]
    ahead: Annotated[int, about("The matches in which the version finished ahead.")]
    level: Annotated[int, about("Those in which they finished level.")]
    behind: Annotated[int, about("Those in which it finished behind.")]


class FaultKind(Struct):
    verdict: Annotated[str, about("The kind of fault.")]
    title: Annotated[str, about("The same in words.")]
    advice: Annotated[str, about("What usually helps.")]
    matches: Annotated[int, about("How many matches had this as their first fault.")]
    example: Annotated[str, about("The key of one of those matches.")]
    move: Annotated[int, about("The move of the fault there, from 1.")]
    detail: Annotated[str, about("What happened there.")]


class Times(Struct):
    """CPU seconds as they were charged, so without the start-up allowance."""

    mean_move_s: Annotated[float, about("The mean time of a move.")]
    slowest_move_s: Annotated[float, about("The time of the slowest move.")]
    move_limit_s: Annotated[float | None, about("The limit for a move, if known.")]
    slowest_match: Annotated[str | None, about("The key of the match with that move. Null for the trial.")]
    heaviest_match_s: Annotated[float, about("The most time in one match.")]
    match_limit_s: Annotated[float | None, about("The limit for a match, if there is one.")]


class VersionReport(Struct):
    matches: Annotated[int, about("How many of its matches can be shown so far.")]
    opponents: Annotated[list[Record], about("The hardest first.")]
    faults: Annotated[list[FaultKind], about("By kind, the commonest first.")]
    times: Annotated[Times | None, about("From the trial game, until there are matches.")]
    keys: Annotated[list[str], about("Those by which its matches can be sliced.")]
    slices: Annotated[list[Slice], about("Its results by the key in `by`.")]


def matches_of_version(contest: Contest, submission: Submission) -> list[MatchView]:
    """A version's matches that the latest board counts.

    For a version that is not on the board, its matches against the latest bot of each rival.
    """
    if submission.status != "accepted" or submission.is_practice:
        return []
    matches = results.of_player(db(), submission.player)
    views = visible_matches(contest, submission.player, matches, public_names(db(), contest))
    if contest.seats == 1:
        return views
    published = Published(contest)
    kept: set[int] = set()
    boards = {board.pool: board for board in published.boards}
    for pool in {each.match.pool for each in views}:
        board = boards.get(pool)
        if board and (board.kind == "final" or submission.player in published.content(board).roll.players):
            counts = published.counts(board)
            found = [each for each in views if each.match.pool == pool and counts(each.match.fixture)]
        else:
            found = _against_the_latest([each for each in views if each.match.pool == pool])
        kept.update(each.match.id for each in found)
    return [each for each in views if each.match.id in kept]


def _against_the_latest(views: list[MatchView]) -> list[MatchView]:
    def seats(view: MatchView) -> set[tuple[int, int]]:
        return set(zip(view.seated, view.match.players, strict=True))

    latest = dict(pair for each in sorted(views, key=lambda each: each.match.id) for pair in seats(each))
    return [each for each in views if seats(each) <= latest.items()]


def report_on(contest: Contest, submission: Submission, given: SliceFields) -> VersionReport:
    views = matches_of_version(contest, submission)
    times = None if contest.format.takes_answers else _times(contest, submission, views)
    appearances = appearances_of(contest, views)
    slices = sliced(contest, appearances, given)
    return VersionReport(len(views), _records(views), _faults(views), times, keys_of(appearances), slices)


def _records(views: list[MatchView]) -> list[Record]:
    tallies: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for view in views:
        ranks = list(view.match.score.ranks)
        own = ranks.pop(view.seat)
        for name, rank in zip(view.opponents, ranks, strict=True):
            tallies[name][outcome_of(own, rank)] += 1
    order = sorted(
        tallies, key=lambda name: ((tallies[name][WIN] - tallies[name][LOSS]) / sum(tallies[name]), name)
    )
    return [Record(name, *tallies[name]) for name in order]


def _faults(views: list[MatchView]) -> list[FaultKind]:
    kinds = []
    for verdict, (title, _) in VERDICTS.items():
        if verdict != "ok" and (found := [each for each in views if each.match.verdict == verdict]):
            example = found[0]
            first = results.recording(db(), example.match).reports[example.seat].faults[0]
            kinds.append(
                FaultKind(
                    verdict,
                    title,
                    advice_on(verdict, first.move, first.detail),
                    len(found),
                    str(example.match.key),
                    first.move,
                    first.detail,
                )
            )
    return sorted(kinds, key=lambda each: -each.matches)


def _times(contest: Contest, submission: Submission, views: list[MatchView]) -> Times | None:
    if views:
        matches = [each.match for each in views]
        slowest = max(views, key=lambda each: each.match.slowest_s)
        move_limit_s, match_limit_s = _limits(
            contest, results.recording(db(), slowest.match).replay, slowest.seat
        )
        return Times(
            _mean_move_s(
                sum(each.cpu_s for each in matches),
                sum(each.moves for each in matches),
                slowest.match.slowest_s,
            ),
            slowest.match.slowest_s,
            move_limit_s,
            str(slowest.match.key),
            max(each.cpu_s for each in matches),
            match_limit_s,
        )
    if not (trial := uploads.trial(db(), submission.id)) or not trial.result:
        return None
    seat = trial.result.seats[0]
    move_limit_s, match_limit_s = _limits(contest, trial.result.replay, 0)
    return Times(
        _mean_move_s(seat.charged_s, seat.played_moves, seat.slowest_s),
        seat.slowest_s,
        move_limit_s,
        None,
        seat.charged_s,
        match_limit_s,
    )


def _mean_move_s(cpu_s: float, moves: int, slowest_s: float) -> float:
    """The mean time of a move, capped at the slowest.

    The total also has the answers that are no moves, which outweigh a very quick bot's moves.
    """
    return min(cpu_s / max(moves, 1), slowest_s)


def _limits(contest: Contest, packed: bytes, seat: int) -> tuple[float | None, float | None]:
    replay = replays.unpack(packed)
    if isinstance(contest.game, FolderGame):  # no page can ask its referee
        settings = replay.match.settings
        return settings.get(contest.game.manifest.time_setting), settings.get("match_s")
    with suppress(InputError):  # the times stand without them
        return isolation.call(replay.match.game, replays.limits_of, replay, seat)
    return None, None
