"""All of a ladder's results in about 30 bytes each, and the ratings that follow from them.

A new result moves only those who played in it. All ratings are fitted again, from where they stand, whenever
the results have grown by a hundredth. So a result costs the same however many came before it.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple, Protocol

import numpy as np

from judge.formats.rating.bradley_terry import CLOSE, USUAL_PRIOR, Games, Pairs, Ratings, solve
from judge.formats.rating.scale import NO_SCALE, Scale

_GROWTH = 1.01
_NEAR_ENOUGH = 1e-3  # in logits: a sixth of a point
_OPPONENTS_DOUBT = 1.1  # their ratings are unsure too, which adds to a bot's own variance
_KEPT_FITS = 2  # for a live board, and for a daily one without the latest versions


class _Seated(Protocol):
    """What is kept of a fixture."""

    @property
    def players(self) -> tuple[int, ...]: ...

    @property
    def label(self) -> str: ...


class _Ranked(Protocol):
    """What is kept of a score."""

    @property
    def ranks(self) -> tuple[int, ...]: ...


class Standing(NamedTuple):
    """Some players' figures, each an array in their order."""

    strength: np.ndarray  # in logits
    information: np.ndarray
    records: np.ndarray  # a row of wins, draws and losses for each
    prior: float
    scale: Scale

    @property
    def games(self) -> np.ndarray:
        counts: np.ndarray = self.records.sum(axis=1)
        return counts

    @property
    def groups(self) -> np.ndarray:
        """Each player's group. No bot of a lower group has ever won or drawn against one of a higher."""
        return self.scale.groups(self.strength)

    @property
    def variances(self) -> np.ndarray:
        """Only differences can be known, so each is of the distance from the mean of the player's group."""
        variances = np.zeros(len(self.strength))
        groups = self.groups
        for group in np.unique(groups):
            members = groups == group
            information = self.information[members]
            total = information.sum() if members.sum() > 1 else self.information.sum()
            own = _OPPONENTS_DOUBT * (1 - information / total) ** 2 / information
            variances[members] = own + self.scale.variances(self.strength[members])
        return variances


class ResultHistory:
    def __init__(self, results: Iterable[tuple[_Seated, _Ranked]] = ()) -> None:
        self.occasions: Counter[str] = Counter()  # the number of results by the first part of their label
        self._numbers: dict[int, int] = {}  # the players, numbered from 0 as they come
        self._matches_of: list[array[int]] = []  # by number
        self._seats = array("i")  # the numbers of each match's players, one match after another
        self._ranks = array("b")
        self._starts = array("i", [0])  # where each match begins in those two
        self._fits: dict[frozenset[int], _Fit] = {}
        for fixture, score in results:
            self.add(fixture, score)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def add(self, fixture: _Seated, score: _Ranked) -> None:
        for player in fixture.players:
            number = self._numbers.setdefault(player, len(self._numbers))
            if number == len(self._matches_of):
                self._matches_of.append(array("i"))
            self._matches_of[number].append(len(self))
            self._seats.append(number)
        self._ranks.extend(score.ranks)
        self._starts.append(len(self._seats))
        self.occasions[fixture.label.partition(".")[0]] += 1

    def standing(
        self, players: Sequence[int], struck: Iterable[int] = (), is_exact: bool = False
    ) -> Standing:
        """Some players' figures, from all results but those in which a `struck` player took part."""
        left_out = frozenset(self._numbers[each] for each in struck if each in self._numbers)
        fit = self._fits.pop(left_out, None) or _Fit(
            self, left_out, next(reversed(self._fits.values()), None)
        )
        self._fits[left_out] = fit
        if len(self._fits) > _KEPT_FITS:
            del self._fits[next(iter(self._fits))]
        fit.catch_up(is_exact)
        places = [self._numbers.get(player, -1) for player in players]  # the last place is nobody's
        figures = fit.strength[places], fit.information[places], fit.records[places]
        return Standing(*figures, fit.prior, fit.scale)

    def pairs_among(self, players: Sequence[int], struck: Iterable[int] = ()) -> Pairs:
        """The meetings of some players with each other. They are numbered by their place in `players`."""
        pairs = Pairs.of(self.player_count, self._games_of(players, struck))
        places = np.full(self.player_count, -1)
        for place, player in enumerate(players):
            if player in self._numbers:
                places[self._numbers[player]] = place
        first = places[pairs.first]
        second = places[pairs.second]
        is_kept = (first >= 0) & (second >= 0)
        return Pairs(first[is_kept], second[is_kept], pairs.wins[is_kept], pairs.meetings[is_kept])

    def meetings(self, among: Set[int], struck: Iterable[int] = ()) -> list[tuple[list[int], list[int]]]:
        """The players and ranks of each match in which at least two of `among` met."""
        players = np.fromiter(self._numbers, np.int64, self.player_count)
        found: list[tuple[list[int], list[int]]] = []
        for numbers, ranks in self._games_of(among, struck):
            has_two = np.isin(players[numbers], list(among)).sum(axis=1) > 1
            found += zip(players[numbers[has_two]].tolist(), ranks[has_two].tolist(), strict=True)
        return found

    @property
    def player_count(self) -> int:
        return len(self._numbers)

    def _games_of(self, players: Iterable[int], struck: Iterable[int]) -> list[Games]:
        numbers = [self._numbers[each] for each in players if each in self._numbers]
        left_out = [self._numbers[each] for each in struck if each in self._numbers]
        return self.games(self.matches_of(numbers), left_out)

    def matches_of(self, numbers: Iterable[int]) -> np.ndarray:
        joined = b"".join(self._matches_of[number].tobytes() for number in numbers)
        return np.unique(np.frombuffer(joined, np.intc))

    def numbers_since(self, match: int) -> np.ndarray:
        """The players of this match and of all later ones."""
        return np.unique(np.array(self._seats[self._starts[match] :], np.intc))

    def games(self, matches: np.ndarray, left_out: Iterable[int]) -> list[Games]:
        """Some matches, grouped by their number of seats, less those with a player who is left out."""
        starts = np.frombuffer(self._starts, np.intc)
        sizes = starts[matches + 1] - starts[matches]
        groups = []
        for size in np.flatnonzero(np.bincount(sizes)):
            places: np.ndarray = starts[matches[sizes == size], None] + np.arange(size, dtype=np.intc)
            numbers = np.frombuffer(self._seats, np.intc)[places]
            counts = ~np.isin(numbers, list(left_out)).any(axis=1)
            groups.append(Games(numbers[counts], np.frombuffer(self._ranks, np.int8)[places[counts]]))
        return groups


class _Fit:
    """Every player's figures, by number, with one more place for a player who has no result."""

    def __init__(self, history: ResultHistory, left_out: frozenset[int], earlier: "_Fit | None") -> None:
        self._history = history
        self._left_out = left_out
        self._seen = 0  # how many of the results the figures include
        self._seen_by_all = 0  # how many there were when all players were last fitted
        self._is_exact = True
        self.scale = NO_SCALE  # as of when all players were last fitted
        self.prior: float = earlier.prior if earlier else USUAL_PRIOR
        self.strength: np.ndarray = earlier.strength.copy() if earlier else np.zeros(1)
        self.information: np.ndarray = earlier.information.copy() if earlier else np.full(1, self.prior)
        self.records = np.zeros((len(self.strength), 3), np.int64)

    def catch_up(self, is_exact: bool) -> None:
        history = self._history
        count = len(history)
        if count == self._seen and (self._is_exact or not is_exact):
            return
        self._make_room(history.player_count + 1)
        if is_exact or count >= _GROWTH * self._seen_by_all:
            everyone = np.arange(history.player_count)
            self._refit(everyone, np.arange(count, dtype=np.intc), CLOSE if is_exact else _NEAR_ENOUGH)
            self._seen_by_all = count
        else:
            moved = history.numbers_since(self._seen)
            self._refit(moved, history.matches_of(moved.tolist()), _NEAR_ENOUGH)
        self._seen = count
        self._is_exact = is_exact

    def _make_room(self, size: int) -> None:
        more = size - len(self.strength)
        self.strength = np.concatenate([self.strength, np.zeros(more)])
        self.information = np.concatenate([self.information, np.full(more, self.prior)])
        self.records = np.concatenate([self.records, np.zeros((more, 3), np.int64)])

    def _refit(self, moved: np.ndarray, matches: np.ndarray, tolerance: float) -> None:
        """Fits some players to their matches, which are all given, while their opponents stand still."""
        groups = self._history.games(matches, self._left_out)
        is_seated = np.zeros(len(self.strength), bool)
        is_seated[moved] = True
        for each in groups:
            is_seated[each.players] = True
        seated = np.flatnonzero(is_seated)
        places = (np.cumsum(is_seated) - 1).astype(np.intc)  # so that the arrays are only as long as needed
        groups = [Games(places[each.players], each.ranks) for each in groups]
        pairs = Pairs.of(len(seated), groups)
        start = Ratings(self.strength[seated], self.information[seated], self.prior)
        is_free = None if len(moved) == self._history.player_count else np.isin(seated, moved)
        strength, information, self.prior = solve(pairs, start, tolerance, is_free)
        if is_free is None:
            has_played = pairs.sums(len(seated), pairs.meetings, 1) > 0
            numbers = np.cumsum(has_played) - 1
            among_them = pairs._replace(first=numbers[pairs.first], second=numbers[pairs.second])
            self.scale = Scale.of(among_them, strength[has_played], self.prior)
        self.strength[moved] = strength[places[moved]]
        self.information[moved] = information[places[moved]]
        self.records[moved] = _records(len(seated), groups)[places[moved]]


def _records(count: int, groups: Iterable[Games]) -> np.ndarray:
    """Each player's wins, draws and losses. A draw is a first place that is shared."""
    records = np.zeros((count, 3), np.int64)
    for players, ranks in groups:
        is_first = ranks == 1
        is_shared = is_first.sum(axis=1, keepdims=True) > 1
        for column, is_so in enumerate((is_first & ~is_shared, is_first & is_shared, ~is_first)):
            records[:, column] += np.bincount(players[is_so], minlength=count)
    return records
