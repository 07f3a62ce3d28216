"""Lines up the passages that two programs share."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from judge.similarity.fingerprints import RUN, Fingerprint, Hashes
from judge.store.similarity import Passage

MAX_PASSAGES = 100
_NEAREST = 8  # of the places where a run occurs, so many are tried on each side of the expected one
_GAP_LINES = 6  # matches that follow each other as closely in both programs are one passage


class _Place(NamedTuple):
    """A token of each program: the numbers of their files, and their lines."""

    files: tuple[int, int]
    first: int
    second: int


def _matching_tokens(first: Fingerprint, second: Fingerprint, shared: Hashes) -> Iterator[tuple[int, int]]:
    """Goes through the first program, and matches each shared stretch with the longest like it."""
    ours = first.hashes.tolist()
    theirs = second.hashes.tolist()
    places = defaultdict(list)
    for at in np.flatnonzero(np.isin(second.hashes, shared)).tolist():
        places[theirs[at]].append(at)

    def length(start: int, other: int) -> int:
        most = min(len(ours) - start, len(theirs) - other)
        for count in range(most):
            if ours[start + count] != theirs[other + count] or ours[start + count] not in places:
                return count
        return most

    done = 0  # tokens of the first program
    shift = 0  # of the last match
    for start in np.flatnonzero(np.isin(first.hashes, shared)).tolist():
        if start + RUN // 2 < done:
            continue
        others = places[ours[start]]
        middle = bisect_left(others, start + shift)
        tried = others[max(middle - _NEAREST, 0) : middle + _NEAREST]
        runs, _, other = max((length(start, each), -abs(each - start - shift), each) for each in tried)
        shift = other - start
        end = start + runs + RUN - 1
        yield from ((at, at + shift) for at in range(max(start, done), end))
        done = end


def _continues(last: _Place, place: _Place) -> bool:
    steps = (place.first - last.first, place.second - last.second)
    return place.files == last.files and all(0 <= step <= _GAP_LINES for step in steps)


def _best_partners(places: list[_Place]) -> list[_Place]:
    """Gives each line at most one partner: the line with which it shares the most tokens."""
    partners = []
    ours: set[int] = set()
    theirs: set[int] = set()
    for place, _ in Counter(places).most_common():
        if place.first not in ours and place.second not in theirs:
            partners.append(place)
            ours.add(place.first)
            theirs.add(place.second)
    return sorted(partners)


def _passage(places: list[_Place], first: Fingerprint, second: Fingerprint) -> Passage:
    starts = [(places[0].first, places[0].second)]
    for place in _best_partners(places):
        if place.first - starts[-1][0] != place.second - starts[-1][1]:
            starts.append((place.first, place.second))
    last = places[-1]
    files = (first.names[last.files[0]], second.names[last.files[1]])
    return Passage(files, starts, (last.first, last.second))


def passages_of(first: Fingerprint, second: Fingerprint, shared: Hashes) -> list[Passage]:
    """The passages that have these runs, the longest first."""
    files = first.files.tolist(), second.files.tolist()
    lines = first.lines.tolist(), second.lines.tolist()
    groups: list[list[_Place]] = []
    for ours, theirs in _matching_tokens(first, second, shared):
        place = _Place((files[0][ours], files[1][theirs]), lines[0][ours], lines[1][theirs])
        # A short match elsewhere may have come between two parts of a passage.
        group = next((each for each in groups[-3:] if _continues(each[-1], place)), None)
        if group:
            group.append(place)
        else:
            groups.append([place])
    longest = sorted(groups, key=len, reverse=True)[:MAX_PASSAGES]
    return [_passage(each, first, second) for each in longest if len(each) >= RUN // 2]
