"""Plays matches of any game in this process, and keeps `think` hosts warm for the same audience."""

import math
import socket
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial
from types import TracebackType
from typing import Any, Self

from msgspec.structs import replace

from judge.matches.folders.game import allow_kept
from judge.matches.person import GameSoFar, PersonView
from judge.matches.seats.functions import play_functions
from judge.matches.seats.kept_commands import KeptCommands
from judge.matches.seats.programs import wiring_of
from judge.matches.seats.seat import play_match
from judge.matches.seats.warm_bots import OverBudget, WarmBots, keys_of
from judge.matches.values import AT_HOME, Audience, BotFault, Budget, Match, Result
from judge.matches.waiting_games import WaitingGames
from submissions import Workshop
from submissions.languages import LANGUAGES
from submissions.libraries import stamp_of


class Arena:
    def __init__(self, workshop: Workshop, bots_mb: float = math.inf) -> None:
        """`bots_mb` is the memory for the arena's bots. One match is played even if its bots need more."""
        self.workshop = workshop
        self.waiting_games = WaitingGames(workshop)
        self._bots_mb = bots_mb
        self._warm = WarmBots(workshop, bots_mb)
        self._runtimes: dict[str, str] = {}
        self._libraries_stamp = ""

    def play(
        self,
        matches: Sequence[Match],
        budget: Budget | None = None,
        reference_only: Collection[str] = (),
        cut_short_s: float | None = None,
        audiences: Sequence[Sequence[Audience]] = (),
    ) -> list[Result | None]:
        """Plays matches of one game. None stands for a match that there was no time for.

        The `think` bots in `reference_only` get a new context for every call. `audiences` has one for each
        seat of each match.
        """
        budget = budget or Budget()
        audiences = audiences or [[AT_HOME] * len(match.programs) for match in matches]
        if referee := matches[0].referee:
            allow_kept(self.workshop, referee)
        # A referee program is one process to a match, so its matches do not move in step.
        if not referee and matches[0].played_game().is_stateless:
            self._make_room_for(0)
            results = self._play_functions(matches, audiences, budget, reference_only, cut_short_s)
        else:
            self._make_room_for(len(matches[0].programs) * matches[0].settings["memory_mb"])
            with closing(KeptCommands()) as kept:
                results = [
                    None
                    if budget.must_stop()
                    else play_match(match, seated, self.workshop, budget, kept, cut_short_s)
                    for match, seated in zip(matches, audiences, strict=True)
                ]
        for match, result in zip(matches, results, strict=True):
            if result:
                result.worker = socket.gethostname()
                for program, report in zip(match.programs, result.seats, strict=True):
                    report.runtime = self._runtime(program)
                    if report.faults and not report.legal_moves:
                        self._advise(match, program, report.faults)
        return results

    def play_one(
        self,
        match: Match,
        reference_only: Collection[str] = (),
        cut_short_s: float | None = None,
        audience: Audience = AT_HOME,
    ) -> Result:
        audiences = [[audience] * len(match.programs)]
        (result,) = self.play([match], None, reference_only, cut_short_s, audiences)
        assert result
        return result

    def step(
        self, audience: Audience, match: Match, seat: int, so_far: GameSoFar, given: list[Any]
    ) -> tuple[GameSoFar, PersonView]:
        """Plays on until the person in this seat is asked again."""
        if match.referee:
            allow_kept(self.workshop, match.referee)
        if audience not in self.waiting_games:
            self._make_room_for((len(match.programs) - 1) * match.settings["memory_mb"])
        return self.waiting_games.step(audience, match, seat, so_far, given)

    def prepare_for(self, match: Match) -> None:
        """Readies the arena for a game folder's match that its caller runs."""
        assert match.referee
        allow_kept(self.workshop, match.referee)
        self._make_room_for(len(match.programs) * match.settings["memory_mb"])

    def _make_room_for(self, programs_mb: float) -> None:
        """Frees memory for programs.

        Waiting games may keep half of the memory, and warm bots the rest, as far as the programs leave room.
        """
        self.waiting_games.trim(min(self._bots_mb / 2, self._bots_mb - programs_mb))
        self._warm.budget_mb = self._bots_mb - self.waiting_games.held_mb
        if programs_mb:
            self._warm.make_room_for(programs_mb)

    def _play_functions(
        self,
        matches: Sequence[Match],
        audiences: Sequence[Sequence[Audience]],
        budget: Budget,
        reference_only: Collection[str],
        cut_short_s: float | None,
    ) -> list[Result | None]:
        """Plays the matches in groups whose bots fit the memory together."""
        results: list[Result | None] = [None] * len(matches)
        waiting = {
            index: keys_of(match, reference_only, audiences[index]) for index, match in enumerate(matches)
        }
        while waiting and not budget.must_stop():
            order = list(waiting)
            group = [order[place] for place in self._warm.fitting(list(waiting.values()))]
            needs = [waiting[index] for index in group]
            in_use = {key for keys in needs for key in keys}
            bots = {key: self._warm.get(key) for key in in_use}
            make_room = partial(self._warm.make_room, in_use, can_split=in_use != set(needs[0]))
            seated = [(matches[index], [bots[key] for key in waiting[index]]) for index in group]
            try:
                make_room()
                played = play_functions(seated, budget, make_room, cut_short_s)
            except OverBudget:  # the bots' sizes are known now, and the same seeds will play the same games
                played = []
            except BaseException:
                self._warm.close()
                raise
            for bot in bots.values():
                bot.rest()
            for index, result in zip(group, played, strict=False):
                results[index] = result
                del waiting[index]
        return results

    def _advise(self, match: Match, program: str, faults: list[BotFault]) -> None:
        detail = faults[0].detail
        advice = self.workshop.advice(self.workshop.source(program), detail, wiring_of(match.played_game()))
        if advice not in detail:
            faults[0] = replace(faults[0], detail=detail + advice)

    def _runtime(self, program: str) -> str:
        if program not in self._runtimes:
            name = self.workshop.source(program).language
            self._runtimes[program] = (name in LANGUAGES and LANGUAGES[name].version()) or name
        return self._runtimes[program]

    def look_at_libraries(self) -> str:
        """A stamp of the libraries. If that is new, waiting games end, since their bots have the old ones."""
        stamp = stamp_of(self.workshop.libraries)
        if stamp != self._libraries_stamp:
            self.waiting_games.close()
        self._libraries_stamp = stamp
        return stamp

    def drop_erased(self) -> None:
        """Ends what the arena keeps of programs that have left the workshop, such as an erased person's."""
        self.waiting_games.drop_erased()
        self._warm.drop_erased()

    def rest(self) -> None:
        """Ends all bots, except in the games that people are still playing."""
        self._runtimes.clear()
        self._warm.close()
        self._make_room_for(0)

    def close(self) -> None:
        self.waiting_games.close()
        self.rest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
