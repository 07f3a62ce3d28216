"""Plays the matches that a home ladder lacks. Each result is stored as it comes, so a run may be cut off."""

import logging
from collections.abc import Iterator, Sequence, Set
from contextlib import closing
from dataclasses import dataclass

from filelock import FileLock, Timeout
from msgspec.structs import replace

from judge.contests.boards.seeds import match_key
from judge.errors import InputError
from judge.formats import Field, Fixture, Score
from judge.formats.marathon import example_label
from judge.formats.rating.history import ResultHistory
from judge.formats.values import Focus
from judge.home_ladder.keeping import HomeLadder
from judge.matches.bots.admitting import Bot, read_bot
from judge.matches.values import Match, Result
from judge.matches.verdicts import VERDICTS
from judge.store import contests, entrants, results, uploads
from judge.work.executor import Executor
from judge.work.factory import open_executor
from judge.work.runner import Runner
from judge.work.worker import Setup
from judge.workbench.choosing import with_programs_chosen
from judge.workbench.lineup import Lineup, read_bots
from judge.workbench.option_check import check_options
from judge.workbench.running import play_match

MAX_GAMES = 1_000_000
_MATCHES_FOR_A_JOB = 4  # in a round, so that the wait for its last match is a small part of it
_CASES_FOR_A_JOB = 20  # after which the versions are read again

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workers:
    """Where matches are played."""

    setup: Setup
    jobs: int | None = None
    redis: str | None = None


def add_version(
    ladder: HomeLadder,
    workers: Workers,
    typed: str,
    name: str | None,
    note: str | None,
    seeds: Sequence[int] | None,
) -> str:
    """Reads a bot, tries it and keeps it. Returns its name.

    Without `seeds`, a one-player game's version gets all that earlier ones had, or else the game's examples.
    """
    if seeds is not None and not ladder.is_solo:
        raise InputError("Seeds are for a game that is played alone. Here, give the number of --games.")
    bots = read_bots(ladder.game, [typed], workers.redis)
    settings = ladder.contest.epoch.settings
    (bot,) = with_programs_chosen(ladder.game, settings, bots, workers.setup, workers.redis)
    if not ladder.same_version(bot, name):
        _try_out(ladder, workers, bot)
    if seeds is None and ladder.is_solo:
        earlier = [seed for each in ladder.versions() for seed in each.seeds]
        seeds = earlier or ladder.contest.format.example_seeds or range(1, 11)
    return ladder.add(bot, name, note, seeds or ()).name


def _try_out(ladder: HomeLadder, workers: Workers, bot: Bot) -> None:
    """Refuses a bot that cannot make one move, which would only hand out wins."""
    game = ladder.game
    contest = ladder.contest
    settings = game.for_trial(contest.epoch.settings)
    rivals = [read_bot(game, f"house:{game.sparring_partner}") for _ in range(contest.seats - 1)]
    book = contests.book_of(ladder.db, game, contest.epoch.settings)
    lineup = Lineup(
        game, game.name, {}, settings, [bot, *rivals], 1, True, 1, workers.redis, workers.setup, book
    )
    check_options(lineup, [bot])
    if ladder.is_solo:
        return
    report = play_match(lineup, is_own_process=False).seats[0]
    if report.faults and not report.legal_moves:
        fault = report.faults[0]
        raise InputError(f"{bot.argument} was not added. {VERDICTS[fault.verdict].title}. {fault.detail}")


def focus_on(ladder: HomeLadder, name: str, against: Sequence[str]) -> Focus:
    """A version, with the rivals that are named for it."""
    if against and ladder.is_solo:
        raise InputError("This game is played alone, so there is nobody to be --against.")
    own, *rivals = map(ladder.version, (name, *against))
    for each in rivals:
        if each.player == own.player or each.player not in ladder.field().players:
            raise InputError(f"{own.name} cannot play against {each.name}: name another version in play.")
    return Focus(own.player, tuple(each.player for each in rivals))


def play(
    ladder: HomeLadder, workers: Workers, games: int | None, focus: Focus | None = None
) -> Iterator[tuple[Fixture, Result]]:
    """Plays so many matches or, without a number, until every version is rated or has had its seeds.

    With a `focus`, the so many are that version's. One command plays a ladder at a time, and takes the
    versions that others add meanwhile.
    """
    if games is not None and not 0 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 0 to {MAX_GAMES:,}.")
    if games == 0:
        return
    lock = FileLock(ladder.db.folder / f"{ladder.contest.slug}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if games is None:
            log.warning("Another command is playing this ladder, and takes new versions too.")
            return
        log.warning(
            "Another command is playing this ladder, and takes new versions too. Waiting for it to end."
        )
        lock.acquire()
    try:
        executor: Executor[list[Fixture]] = open_executor(workers.setup, workers.jobs, workers.redis)
        with closing(executor):
            yield from _Rounds(ladder, executor).play(games, focus)
    finally:
        lock.release()


def expected_matches(ladder: HomeLadder, games: int | None) -> int:
    """About how many matches `play` will play."""
    field = ladder.field()
    stored = dict(results.scores(ladder.db, ladder.pool))
    if ladder.is_solo:
        left = len(_cases_left(ladder, field, stored.keys()))
        return left if games is None else min(left, games)
    if games is not None:
        return games
    pending = [row.pending for row in ladder.contest.format.standings(field, stored)]
    return max(*pending, sum(pending) // field.seats, 0)


def _cases_left(ladder: HomeLadder, field: Field, played: Set[Fixture]) -> list[Fixture]:
    versions = [each for each in ladder.versions() if each.player in field.players]
    wanted = (Fixture((each.player,), example_label(seed)) for each in versions for seed in each.seeds)
    return [each for each in wanted if each not in played]


def matches_in(ladder: HomeLadder, field: Field, fixtures: Sequence[Fixture]) -> list[Match]:
    contest = ladder.contest
    programs = {id: each.program for id, each in entrants.players(ladder.db, field.entrants.keys()).items()}
    params = {each.player: each.params for each in ladder.versions()}
    blank = replace(Match.of(ladder.game, contest.epoch.settings), epoch=contest.epoch.id)
    book = contests.book_of(ladder.db, ladder.game, contest.epoch.settings)
    return [
        contest.format.match(field, fixture, blank, programs, book).with_params(
            params.get(player, {}) for player in fixture.players
        )
        for fixture in fixtures
    ]


class _Rounds:
    def __init__(self, ladder: HomeLadder, executor: Executor[list[Fixture]]) -> None:
        self._ladder = ladder
        self._executor = executor
        stored = results.scores(ladder.db, ladder.pool)
        self._cases = {fixture for fixture, _ in stored} if ladder.is_solo else set()
        self._history = ResultHistory(() if ladder.is_solo else stored)
        self._runner: tuple[set[int], Runner] | None = None  # with the players whose programs it has

    def play(self, games: int | None, focus: Focus | None) -> Iterator[tuple[Fixture, Result]]:
        ladder = self._ladder
        played = 0
        first_players = ladder.field().players
        while played != games:
            field = ladder.field()
            if field.players != first_players:  # another command has added or removed a version
                focus = None
            fixtures = self._next_matches(field, focus, goes_on=games is not None)
            if games is not None:
                fixtures = fixtures[: games - played]
            if not fixtures:
                return
            matches = dict(zip(fixtures, matches_in(ladder, field, fixtures), strict=True))
            for fixture, result in self._runner_for(field).play(fixtures, matches.__getitem__):
                self._keep(fixture, result)
                played += 1
                yield fixture, result

    def _next_matches(self, field: Field, focus: Focus | None, goes_on: bool) -> list[Fixture]:
        if self._ladder.is_solo:
            cases = _cases_left(self._ladder, field, self._cases)
            cases.sort(key=lambda each: not focus or focus.player not in each.players)
            return cases[: _CASES_FOR_A_JOB * self._jobs]
        format = self._ladder.contest.format
        size = _MATCHES_FOR_A_JOB * self._jobs
        own = format.matches_of(field, self._history, focus, size, goes_on) if focus else []
        return own or format.next_matches(field, self._history, size, goes_on)

    @property
    def _jobs(self) -> int:
        return max(self._executor.jobs, 1)

    def _runner_for(self, field: Field) -> Runner:
        if not self._runner or self._runner[0] != field.everyone:
            db = self._ladder.db
            sources = [
                uploads.source(db, each.program) for each in entrants.players(db, field.everyone).values()
            ]
            self._runner = field.everyone, Runner(self._executor, sources, self._ladder.game)
        return self._runner[1]

    def _keep(self, fixture: Fixture, result: Result) -> None:
        ladder = self._ladder
        with ladder.db.transaction():
            key = match_key(ladder.contest.record.secret, ladder.pool, fixture)
            results.add(ladder.db, key, ladder.pool, fixture, result)
        if ladder.is_solo:
            self._cases.add(fixture)
        else:
            self._history.add(fixture, Score(result.scores, result.ranks))
