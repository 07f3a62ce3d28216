"""Which of a platform's groups are teams. Others are tutorials, say, and a person may be in several."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judge.text.names import name_key


class Group(NamedTuple):
    name: str
    size: int
    is_team: bool


def groups_in(cell: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, re.split("[,;] ", cell)))))


def _kind_of(name: str) -> str:
    """What Tutorial A and Tutorial 12 have in common."""
    return re.sub(r"\W*(\d+|\b\w)$", "", name_key(name))


def sort_groups(
    memberships: Sequence[Sequence[str]], team_size: int, known: Mapping[str, bool]
) -> list[Group]:
    """Each group, with whether it is a team: as `known` says, or else by a guess.

    The guess takes the groups that fit, the largest first, unless one of their people has a team already, or
    half the groups of their kind are too large.
    """
    members = defaultdict(set)
    for person, names in enumerate(memberships):
        for name in names:
            members[name].add(person)
    kinds = Counter(map(_kind_of, members))
    too_large = Counter(_kind_of(name) for name, people in members.items() if len(people) > team_size)
    teams = {name for name in members if known.get(name)}
    placed = {person for name in teams for person in members[name]}
    for name in sorted(members.keys() - known.keys(), key=lambda name: (-len(members[name]), name)):
        fits = len(members[name]) <= team_size and 2 * too_large[_kind_of(name)] < kinds[_kind_of(name)]
        if fits and team_size > 1 and placed.isdisjoint(members[name]):
            teams.add(name)
            placed |= members[name]
    return [Group(name, len(people), name in teams) for name, people in members.items()]
