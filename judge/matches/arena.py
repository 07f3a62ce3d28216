"""Plays matches of any game in this process, keeping `think` hosts warm from one batch to the next."""

import math
import socket
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from functools import partial
from types import TracebackType
from typing import Any, Self

from msgspec.structs import replace

from judge.folders.game import allow_kept
from judge.matches.budget import Budget
from judge.matches.functions import play_functions
from judge.matches.kept_commands import KeptCommands
from judge.matches.person import GameSoFar, PersonStep, PersonView
from judge.matches.seats import play_match
from judge.matches.values import BotFault, Match, Result
from judge.matches.warm_bots import OverBudget, WarmBots, keys_of
from submissions import Workshop
from submissions.languages import LANGUAGES


class Arena:
    def __init__(self, workshop: Workshop, bots_mb: float = math.inf) -> None:
        """`bots_mb` is the memory for `think` bots. One match is played even if its bots need more."""
        self.workshop, self._warm = workshop, WarmBots(workshop, bots_mb)
        self._runtimes: dict[str, str] = {}

    def play(
        self,
        matches: Sequence[Match],
        budget: Budget | None = None,
        reference_only: Collection[str] = (),
        cut_short_s: float | None = None,
    ) -> list[Result | None]:
        """Plays matches of one game. None stands for one that there was no time for.

        The `think` bots in `reference_only` get a new context for every call.
        """
        budget = budget or Budget()
        if referee := matches[0].referee:
            allow_kept(self.workshop, referee)
        # A referee program is one process to a match, so its matches do not move in step.
        if not referee and matches[0].played_game().is_stateless:
            results = self._play_functions(matches, budget, reference_only, cut_short_s)
        else:
            self._warm.make_room_for(len(matches[0].programs) * matches[0].settings["memory_mb"])
            with closing(KeptCommands()) as kept:
                results = [
                    None
                    if budget.must_stop()
                    else play_match(match, self.workshop, budget, kept, cut_short_s)
                    for match in matches
                ]
        for match, result in zip(matches, results, strict=True):
            if result:
                result.worker = socket.gethostname()
                for program, report in zip(match.programs, result.seats, strict=True):
                    report.runtime = self._runtime(program)
                    if report.faults and not report.legal_moves:
                        self._advise(program, report.faults)
        return results

    def play_one(
        self, match: Match, reference_only: Collection[str] = (), cut_short_s: float | None = None
    ) -> Result:
        (result,) = self.play([match], reference_only=reference_only, cut_short_s=cut_short_s)
        assert result
        return result

    def step(
        self, match: Match, seat: int, so_far: GameSoFar, given: list[Any]
    ) -> tuple[GameSoFar, PersonView]:
        """Plays on until the person in this seat is asked again."""
        if match.referee:
            allow_kept(self.workshop, match.referee)
        self._warm.make_room_for((len(match.programs) - 1) * match.settings["memory_mb"])
        with ExitStack() as stack:
            return PersonStep(match, seat, so_far, self.workshop, stack).play(list(given))

    def _play_functions(
        self,
        matches: Sequence[Match],
        budget: Budget,
        reference_only: Collection[str],
        cut_short_s: float | None,
    ) -> list[Result | None]:
        """Plays the matches in groups whose bots fit the memory together."""
        results: list[Result | None] = [None] * len(matches)
        waiting = {index: keys_of(match, reference_only) for index, match in enumerate(matches)}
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
            except OverBudget:  # their sizes are known now, and the same seeds will play the same games
                played = []
            except BaseException:
                self.close()
                raise
            for bot in bots.values():
                bot.rest()
            for index, result in zip(group, played, strict=False):
                results[index] = result
                del waiting[index]
        return results

    def _advise(self, program: str, faults: list[BotFault]) -> None:
        detail = faults[0].detail
        if (advice := self.workshop.advice(self.workshop.source(program), detail)) not in detail:
            faults[0] = replace(faults[0], detail=detail + advice)

    def _runtime(self, program: str) -> str:
        if program not in self._runtimes:
            name = self.workshop.source(program).language
            self._runtimes[program] = (name in LANGUAGES and LANGUAGES[name].version()) or name
        return self._runtimes[program]

    def close(self) -> None:
        self._runtimes.clear()
        self._warm.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
