"""Plays one match, a tournament or a comparison to its end. The commands and the library both call these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from msgspec.structs import replace

from judge.errors import InputError
from judge.formats import Fixture, Format
from judge.matches.arena import Arena
from judge.matches.bots.admitting import Bot
from judge.matches.folders.game import FolderGame
from judge.matches.replays import Occasion
from judge.matches.values import Match, Result, derive_seed
from judge.matches.watchdog import watching
from judge.text.words import one_of
from judge.work.executor import Executor
from judge.work.machine import stay_on_core
from judge.work.runner import Runner, Seating, warn_of_waiting
from judge.workbench.choosing import with_programs_chosen
from judge.workbench.comparison import NEW, OLD, Comparison, GameResult
from judge.workbench.evidence import Finding, Measure
from judge.workbench.exporting import occasion_at_home
from judge.workbench.lineup import Lineup, read_bots
from judge.workbench.option_check import check_options

MAX_FIELD = 100
MAX_GAMES = 100_000


def play_match(lineup: Lineup, is_own_process: bool) -> Result:
    """Plays one match.

    With `is_own_process` no worker is needed, but playing takes over the process's signals and pins it to a
    core.
    """
    game = lineup.game
    count = len(lineup.bots)
    if count not in game.seats:
        raise InputError(f"A match of {game.title} seats {one_of(game.seats)}, not {count}.")
    seating = Seating(game, lineup.settings, lineup.bots, lineup.book)
    fixture = Fixture(tuple(range(count)), "")
    match = seating.match(fixture, lineup.seed)
    if lineup.redis or not is_own_process:
        with lineup.executor() as executor:
            return next(Runner(executor, seating.sources, game).play([fixture], lambda _: match))[1]
    stay_on_core()
    with Arena(lineup.setup.workshop()) as arena, watching():
        for source in (*seating.sources, *([game.rules] if isinstance(game, FolderGame) else [])):
            arena.workshop.keep(source)
        result = arena.play_one(match)
    if result.starved:
        warn_of_waiting()
    return result


def check_field(lineup: Lineup, format: Format) -> None:
    if format.takes_answers:
        raise InputError("Answer files are scored only by a server.")
    if format.seats_in(lineup.game) > 1 and len(lineup.bots) < 2 and not format.needs_baselines:
        raise InputError("It takes at least two bots.")


def read_field(lineup: Lineup, against: Sequence[str]) -> tuple[list[Bot], int]:
    """The bots of `--against`, and the number of seats."""
    game = lineup.game
    seats = max(game.usual_seats, 2) if against else game.usual_seats
    if seats not in game.seats:
        raise InputError(f"{game.title} is played alone, so there is nobody to be --against.")
    if len(against) > MAX_FIELD:
        raise InputError(f"The field is too large: the limit is {MAX_FIELD} bots.")
    bots = read_bots(game, against, lineup.redis)
    bots = with_programs_chosen(game, lineup.settings, bots, lineup.setup, lineup.redis)
    check_options(lineup, bots)
    return bots, seats


@dataclass
class LocalComparison:
    lineup: Lineup
    comparison: Comparison
    seating: Seating
    played: dict[int, GameResult] = field(default_factory=dict)

    @staticmethod
    def of(
        lineup: Lineup,
        against: Sequence[str],
        by: Measure,
        max_games: int | None,
        margin: float | None = None,
    ) -> "LocalComparison":
        """Sets a comparison up. `margin` is a share, and not a percentage."""
        game = lineup.game
        others, seats = read_field(lineup, against)
        new, old = lineup.bots
        if max_games is not None and not 2 <= max_games <= MAX_GAMES:
            raise InputError(f"A comparison has from 2 to {MAX_GAMES:,} games.")
        comparison = Comparison(
            seats,
            len(others),
            partial(derive_seed, str(lineup.seed).encode(), "compare"),
            max_games or (4000 if game.is_stateless else 600),
            game.lower_is_better,
            margin,
            (new.source, new.params) == (old.source, old.params),
            by,
            game.has_signed_scores,
        )
        others = others or [lineup.filler for _ in range(seats > 2)]
        return LocalComparison(
            lineup, comparison, Seating(game, lineup.settings, [new, old, *others], lineup.book)
        )

    @property
    def fillers(self) -> Sequence[Bot]:
        return () if self.comparison.field_size else self.seating.bots[2:]

    @property
    def finding(self) -> Finding:
        return self.comparison.finding(self.played)

    def occasion_of(self, fixture: Fixture) -> Occasion:
        game = int(fixture.label)
        occasion = occasion_at_home(self.lineup.game.title, "comparison")
        return replace(occasion, round=f"{game // 2 + 1}.{game % 2 + 1}")

    def match_of(self, fixture: Fixture) -> Match:
        return self.seating.match(fixture, self.comparison.seed_of(fixture), self.comparison.turn_of(fixture))

    def play(self, executor: Executor[list[Fixture]]) -> Iterator[tuple[Fixture, Result]]:
        runner = Runner(executor, self.seating.sources, self.lineup.game)
        comparison = self.comparison
        least = 40 if self.lineup.game.is_stateless else 2 * max(executor.jobs, 1)
        while not comparison.stops_early or self.finding.verdict == "undecided":
            # A tenth of what has been played is the most that can turn out to be unneeded.
            wanted = max(least, len(self.played) // 10) if comparison.stops_early else None
            if not (wave := list(islice(comparison.unplayed(self.played), wanted))):
                return
            for fixture, result in runner.play(wave, self.match_of):
                self.played[int(fixture.label)] = GameResult.of(result)
                yield fixture, result

    def setbacks(self) -> list[Fixture]:
        """The new version's games that it lost, or did worse in than the old one, the worst first."""
        comparison = self.comparison
        found = []
        # Not those that were played ahead, whose number goes by the workers.
        for first, seating, games in islice(comparison.rounds(self.played), self.finding.played // 2):
            shortfall = comparison.shortfall(seating, *games)
            for fixture, game in zip(map(comparison.fixture, (first, first + 1)), games, strict=True):
                if NEW in fixture.players:
                    rank = game.ranks[fixture.players.index(NEW)]
                    is_direct = OLD in seating
                    if rank > 1 or (shortfall > (0, 0) and not is_direct):
                        found.append((shortfall, rank, fixture))
        return [fixture for *_, fixture in sorted(found, key=lambda each: each[:2], reverse=True)]
