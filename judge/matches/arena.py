"""Plays matches of any game in this process, keeping `think` hosts warm from one batch to the next."""

import socket
from collections import OrderedDict
from collections.abc import Collection, Sequence
from time import monotonic
from types import TracebackType
from typing import Self

from games import load_game
from judge.matches.functions import play_functions
from judge.matches.programs import play_programs
from judge.matches.values import Match, Result
from sandbox.think import ThinkBot
from submissions import Workshop
from submissions.languages import LANGUAGES

WARM_BOTS = 24


class Arena:
    def __init__(self, workshop: Workshop) -> None:
        self.workshop = workshop
        self._bots: OrderedDict[tuple[str, int, bool], ThinkBot] = OrderedDict()
        self._runtimes: dict[str, str] = {}

    def play(
        self,
        matches: Sequence[Match],
        budget_s: float = float("inf"),
        reference_only: Collection[str] = (),
        cut_short_s: float | None = None,
    ) -> list[Result | None]:
        """Plays matches of one game. None stands for one that there was no time for; at least one is played.

        The `think` bots in `reference_only` get a new context for every call.
        """
        results: list[Result | None]
        if load_game(matches[0].game).style == "function":
            results = self._play_functions(matches, budget_s, reference_only, cut_short_s)
        else:
            deadline = monotonic() + budget_s
            results = [
                play_programs(match, self.workshop, cut_short_s)
                if not index or monotonic() < deadline
                else None
                for index, match in enumerate(matches)
            ]
        for match, result in zip(matches, results, strict=True):
            if result:
                result.worker = socket.gethostname()
                for program, report in zip(match.programs, result.seats, strict=True):
                    report.runtime = self._runtime(program)
        return results

    def play_one(
        self, match: Match, reference_only: Collection[str] = (), cut_short_s: float | None = None
    ) -> Result:
        (result,) = self.play([match], reference_only=reference_only, cut_short_s=cut_short_s)
        assert result
        return result

    def _play_functions(
        self,
        matches: Sequence[Match],
        budget_s: float,
        reference_only: Collection[str],
        cut_short_s: float | None,
    ) -> list[Result | None]:
        in_use: set[ThinkBot] = set()

        def bot_for(match: Match, program: str) -> ThinkBot:
            _, memory_mb, fast = key = program, match.settings["memory_mb"], program not in reference_only
            if key not in self._bots:
                source = self.workshop.source(program)
                self._bots[key] = ThinkBot(
                    source.language, source.entry_text(), self.workshop.site, memory_mb, fast
                )
            self._bots.move_to_end(key)
            in_use.add(self._bots[key])
            return self._bots[key]

        try:
            results = play_functions(matches, bot_for, budget_s, cut_short_s)
        except BaseException:
            self.close()
            raise
        while len(self._bots) > WARM_BOTS:
            self._bots.popitem(last=False)[1].close()
        for bot in in_use:
            bot.rest()
        return results

    def _runtime(self, program: str) -> str:
        if program not in self._runtimes:
            name = self.workshop.source(program).language
            self._runtimes[program] = (name in LANGUAGES and LANGUAGES[name].version()) or name
        return self._runtimes[program]

    def close(self) -> None:
        self._runtimes.clear()
        while self._bots:
            self._bots.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
