"""The `think` bots that a worker keeps running from one batch to the next, within a memory budget."""

from collections import OrderedDict
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

from judge.matches.bots.admitting import is_think_file
from judge.matches.bots.params import typed_params
from judge.matches.values import AT_HOME, Audience, Match
from sandbox.think import ThinkBot
from submissions import BuildFailure, Workshop

BATCH_BOTS = 24
_MOST_WARM = 100  # at eight descriptors each, within the usual limit of 1,024
_SPARE_SHARE = 1 / 3  # of the budget, up to which more bots than a batch's are kept
_GUESS_MB = 40.0
_REMEMBERED = 5000


class BotKey(NamedTuple):
    program: str
    memory_mb: int
    fast: bool
    params: tuple[tuple[str, str], ...]
    audience: Audience = AT_HOME

    @staticmethod
    def at(match: Match, seat: int, fast: bool, audience: Audience = AT_HOME) -> "BotKey":
        params = tuple(match.params_of(seat).items())
        return BotKey(match.programs[seat], match.settings["memory_mb"], fast, params, audience)

    @property
    def without_audience(self) -> "BotKey":
        """This key without its audience, which leaves all that the bot's size depends on."""
        return self._replace(audience=AT_HOME)


class OverBudget(Exception):
    """The bots of the matches in hand do not fit together after all."""


def think_bot(workshop: Workshop, key: BotKey) -> ThinkBot:
    source = workshop.source(key.program)
    if not is_think_file(source):
        return ThinkBot.unloadable("It is a program, and the game is not stateful.", workshop.site)
    try:
        return ThinkBot(
            *workshop.think_code(source),
            workshop.site,
            key.memory_mb,
            key.fast,
            typed_params(dict(key.params)),
        )
    except BuildFailure as failure:
        return ThinkBot.unloadable(str(failure), workshop.site)


class WarmBots:
    def __init__(self, workshop: Workshop, budget_mb: float) -> None:
        self._workshop = workshop
        self.budget_mb = budget_mb
        self._running: OrderedDict[BotKey, ThinkBot] = OrderedDict()  # the one that was used last comes last
        self._peaks_mb: dict[BotKey, float] = {}  # also of those that are not running

    def get(self, key: BotKey) -> ThinkBot:
        if key not in self._running:
            self._running[key] = think_bot(self._workshop, key)
        self._running.move_to_end(key)
        return self._running[key]

    def fitting(self, needs: Sequence[Collection[BotKey]]) -> list[int]:
        """The places of the first match and of those whose bots should fit beside it, given their bots."""
        known = [peak for peak in self._peaks_mb.values() if peak][-BATCH_BOTS:]
        guess_mb = fmean(known or [_GUESS_MB])
        used_mb = 0.0
        chosen: list[int] = []
        bots: set[BotKey] = set()
        for index, keys in enumerate(needs):
            more_mb = sum(self._peaks_mb.get(key.without_audience) or guess_mb for key in set(keys) - bots)
            fits = used_mb + more_mb <= self.budget_mb and len(bots.union(keys)) <= _MOST_WARM
            if not chosen or not more_mb or fits:
                chosen.append(index)
                bots.update(keys)
                used_mb += more_mb
        return chosen

    def make_room(self, in_use: Collection[BotKey], can_split: bool) -> None:
        """Stops resting bots until the rest fit. Raises `OverBudget` if those in use alone do not."""
        for key, bot in self._running.items():
            size_key = key.without_audience
            self._peaks_mb[size_key] = max(self._peaks_mb.get(size_key, 0.0), bot.peak_mb)
        resting = [key for key in self._running if key not in in_use]
        while self._holds_too_much():
            if not resting:
                if can_split and self._held_mb() > self.budget_mb:
                    raise OverBudget
                break
            self._running.pop(resting.pop(0)).close()

    def make_room_for(self, other_mb: float) -> None:
        """Stops resting bots until something else fits beside the rest."""
        while self._running and self._held_mb() + other_mb > self.budget_mb:
            self._running.popitem(last=False)[1].close()

    def drop_erased(self) -> None:
        for key in [key for key in self._running if not self._workshop.has(key.program)]:
            self._running.pop(key).close()

    def _holds_too_much(self) -> bool:
        count = len(self._running)
        return count > _MOST_WARM or self._held_mb() > self.budget_mb * (
            _SPARE_SHARE if count > BATCH_BOTS else 1
        )

    def _held_mb(self) -> float:
        return sum(bot.peak_mb for bot in self._running.values())

    def close(self) -> None:
        if len(self._peaks_mb) > _REMEMBERED:
            self._peaks_mb.clear()
        while self._running:
            self._running.popitem()[1].close()


def keys_of(match: Match, reference_only: Collection[str], audiences: Sequence[Audience]) -> list[BotKey]:
    return [
        BotKey.at(match, seat, program not in reference_only, audiences[seat])
        for seat, program in enumerate(match.programs)
    ]
