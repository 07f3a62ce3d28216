"""A few rounds, in each of which bots with like points meet."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct, convert
from msgspec.structs import replace

from games import about
from judge.formats.format import Format
from judge.formats.pairing import Pair, pair_round
from judge.formats.values import (
    DRAW,
    EARLIER_SUBMISSION,
    LOSS,
    WIN,
    Column,
    Field,
    Fixture,
    Results,
    Roll,
    RosterState,
    Row,
    compare,
    outcome_of,
)

MAX_ROUNDS = 30
MAX_LEGS = 100
_OUTCOME_KEYS = {WIN: "wins", DRAW: "draws", LOSS: "losses"}


class Meeting(Struct, omit_defaults=True):
    """Two bots in one round, or one that has the bye. Points are kept as halves, to stay whole numbers."""

    round: int  # from 0
    players: tuple[int, ...]
    halves: tuple[int, ...]
    is_make_up: bool = False  # a make-up match counts for the first player alone


class Swiss(Format, frozen=True, kw_only=True):
    rounds: Annotated[
        int, Meta(ge=1, le=MAX_ROUNDS), about("a few more than it takes to halve the field to one")
    ] = 7
    legs: Annotated[int, Meta(ge=1, le=MAX_LEGS), about("matches per pair in a round, swapping seats")] = 1

    name = "swiss"
    has_head_to_head = False

    @property
    def columns(self) -> tuple[Column, ...]:
        return (
            Column("points", "Points", 1),
            Column("buchholz", "Buchholz", 1),
            Column("sonneborn_berger", "Sonneborn-Berger", 2),
            Column("wins", "Won"),
            Column("draws", "Drawn"),
            Column("losses", "Lost"),
        )

    def describe(self, field: Field) -> str:
        legs = f", for {self.legs} matches" if self.legs > 1 else ""
        return (
            f"In each of {self.rounds} rounds, bots with like points are paired by lot{legs}, with no rematch"
            " while one can be avoided. A win earns 1 point and a draw half. In an odd field, the bye goes to"
            " the lowest bot of those with the fewest, and counts as winning. Equal points are split by"
            " Buchholz (the sum of the opponents' points, with one's own for a bye), then by Sonneborn-Berger"
            " (the same, each weighted by the share won against it), and then by the earlier submission."
        )

    def match_count(self, field: Field) -> int:
        return self.rounds * self.legs * (len(field.players) // 2)

    def fewest_matches(self, field: Field) -> int:
        return 0  # all can have left

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        number, _, leg = fixture.label.partition("/")
        pair = sorted(field.entrants[player] for player in fixture.players)
        return field.seed(number, *pair, int(leg or 0) // 2)  # a leg and its return share their luck

    def turn_of(self, field: Field, fixture: Fixture) -> int:
        number, _, leg = fixture.label.partition("/")
        pair = sorted(field.entrants[player] for player in fixture.players)
        if not leg:  # a baseline's game
            return field.seed("book", *pair) + (int(number) - 1) // 2
        return field.seed("book", number, *pair) + int(leg) // 2

    def round_of(self, label: str) -> str:
        number, _, leg = label.partition("/")
        return f"{number.removeprefix('Round ')}.{int(leg) + 1}" if leg else ""

    def title_of(self, label: str) -> str:
        number, _, leg = label.partition("/")
        if not leg:
            return f"Game {label}"
        return f"{number}, leg {int(leg) + 1}" if self.legs > 1 else number

    def occasion_of(self, label: str) -> str:
        return self.title_of(label) if "/" in label else ""  # a baseline's match is in no round

    def _legs(self, meeting: Meeting) -> list[Fixture]:
        legs = range(self.legs if len(meeting.players) == 2 else 0)
        label = f"Round {meeting.round + 1}"
        return [Fixture(meeting.players[:: -1 if leg % 2 else 1], f"{label}/{leg}") for leg in legs]

    def _meet(self, number: int, players: tuple[int, ...], results: Results) -> Meeting:
        meeting = Meeting(number, players, (2 * self.legs,))
        halves = [0, 0]
        for leg, fixture in enumerate(self._legs(meeting)):
            if score := results.get(fixture):
                own, other = score.ranks[:: -1 if leg % 2 else 1]
                lead = compare(other, own)  # the lower rank is the better
                halves = [halves[0] + 1 + lead, halves[1] + 1 - lead]
        return replace(meeting, halves=tuple(halves)) if len(players) == 2 else meeting

    def _is_played(self, meeting: Meeting) -> bool:
        return sum(meeting.halves) == 2 * self.legs

    def meetings(self, field: Field, results: Results) -> list[Meeting]:
        """Each round up to the first that is unfinished. After the last come the make-up matches."""
        found: list[Meeting] = []
        reserve: list[list[tuple[int, ...]]] = []
        for number in range(self.rounds):
            present = [each for each in field.players if field.walkovers.get(each, self.rounds) > number]
            if len(present) < 2:
                break
            if number in field.walkovers.values():
                reserve = []
            pairs, reserve = self._pair(field, present, found, reserve, number)
            found += (self._meet(number, pair, results) for pair in pairs)
            if not all(map(self._is_played, found[-len(pairs) :])):
                return found
        return found + [
            each for player in field.walkovers for each in self._make_up(field, results, found, player)
        ]

    def _pair(
        self,
        field: Field,
        present: list[int],
        earlier: list[Meeting],
        reserve: list[list[tuple[int, ...]]],
        number: int,
    ) -> tuple[list[tuple[int, ...]], list[list[tuple[int, ...]]]]:
        """The round's pairs in seat order, and the reserve. A bye is a pair of one."""
        halves = _halves(earlier)
        seats: Counter[int] = Counter()
        for each in earlier:
            if len(each.players) == 2 and self.legs % 2:
                seats.update(dict(zip(each.players, (1, -1), strict=True)))
        lots = {player: field.seed("lot", number, field.entrants[player]) for player in present}
        order = sorted(present, key=lambda player: (-halves[player], lots[player]))
        places = {player: place for place, player in enumerate(order)}

        def numbered(pairs: Iterable[tuple[int, ...]]) -> tuple[Pair, ...]:
            known = (
                [*(places[player] for player in pair), len(order)]
                for pair in pairs
                if places.keys() >= set(pair)
            )
            return tuple((min(each[:2]), max(each[:2])) for each in known)

        def seated(pairs: list[Pair]) -> list[tuple[int, ...]]:
            named = ([order[place] for place in pair if place < len(order)] for pair in pairs)
            return [tuple(sorted(pair, key=lambda player: (seats[player], lots[player]))) for pair in named]

        pairs, ahead = pair_round(
            tuple(halves[player] for player in order),
            tuple(seats[player] for player in order),
            numbered(each.players for each in earlier),
            tuple(map(numbered, reserve)),
            (number, self.rounds),
            field.seed("pairing", number),
        )
        return seated(pairs), list(map(seated, ahead))

    def _make_up(self, field: Field, results: Results, regular: list[Meeting], player: int) -> list[Meeting]:
        """For each round that a reinstated bot missed, a match with the bot that was nearest in points."""
        found: list[Meeting] = []
        for number in range(field.walkovers[player], self.rounds):
            earlier = [each for each in regular if each.round < number] + found
            halves = _halves(earlier)
            met = Counter(x for each in earlier if player in each.players for x in each.players)
            rivals = [x for each in regular if each.round == number for x in each.players]
            if not rivals:
                break
            rival = min(rivals, key=lambda each: (met[each], abs(halves[each] - halves[player])))
            found.append(replace(self._meet(number, (player, rival), results), is_make_up=True))
            if not self._is_played(found[-1]):
                break
        return found

    def details(self, field: Field, results: Results) -> list[Meeting]:
        meetings = self.meetings(field, results)
        return [each for each in meetings if not (each.is_make_up and each.players[0] in field.unranked)]

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        wanted = (leg for each in self.details(field, results) for leg in self._legs(each))
        return (fixture for fixture in wanted if fixture not in results)

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        return self.counts_while_open(field, details)

    def counts_while_open(self, roll: Roll, details: Any) -> Callable[[Fixture], bool]:
        paired = {leg for each in convert(details, list[Meeting]) for leg in self._legs(each)}
        is_present = Format.counts_while_open(self, roll, details)
        # A label without a slash is a baseline's.
        return lambda fixture: is_present(fixture) and (fixture in paired or "/" not in fixture.label)

    def standings(self, field: Field, results: Results) -> list[Row]:
        meetings = self.meetings(field, results)
        halves = _halves(meetings)
        strength = _halves(each for each in meetings if not each.is_make_up)
        for player, first_missed in field.walkovers.items():  # or its opponents would pay for its ruling
            strength[player] += self.legs * max(self.rounds - first_missed, 0)
        sums = defaultdict[int, Counter[str]](Counter)
        for each in meetings:
            for side, player in enumerate(each.players[: 1 if each.is_make_up else 2]):
                rival = strength[each.players[-1 - side]]
                sums[player].update(buchholz=rival, sonneborn_berger=rival * each.halves[side])
                for fixture in self._legs(each):
                    if score := results.get(fixture):
                        own, other = score.ranks[:: 1 if fixture.players[0] == player else -1]
                        sums[player][_OUTCOME_KEYS[outcome_of(own, other)]] += 1
                sums[player]["played"] += sum(each.halves) // 2
        is_over = all(
            self._is_played(each)
            for each in meetings
            if not (each.is_make_up and each.players[0] in field.unranked)
        )
        keys = {x: (halves[x], sums[x]["buchholz"], sums[x]["sonneborn_berger"]) for x in field.players}
        order = sorted(field.players, key=keys.__getitem__, reverse=True)
        rows = []
        for rank, player in enumerate(order, 1):
            points, buchholz, berger = keys[player]
            figures = {
                "points": points / 2,
                "buchholz": buchholz / 2,
                "sonneborn_berger": berger / 4 / self.legs,
            }
            figures |= {key: sums[player][key] for key in ("wins", "draws", "losses")}
            pending = 0 if is_over else self.rounds * self.legs - sums[player]["played"]
            is_tied = is_over and rank < len(order) and keys[order[rank]] == keys[player]
            rows.append(Row(player, rank, figures, pending, EARLIER_SUBMISSION if is_tied else ""))
        return rows

    def after_rulings(self, field: Field, state: RosterState) -> Roll:
        """The roll after a ruling.

        Rounds that have begun stand. A disqualified bot is paired in no later one, and takes no rank.

        Only a bot that was wrongly left out of the whole stage has a hidden one paired again.
        """
        results = state.results()
        is_fixed = bool(state.seen or state.has_advanced)
        if not is_fixed and not (results and set(state.entered.players) <= set(field.players)):
            return state.entered
        out = {player for player in field.players if field.entrants[player] in state.disqualified}
        meetings = self.meetings(field, results)
        if is_fixed:  # it is too late for a make-up match
            out |= {each.players[0] for each in meetings if each.is_make_up and not self._is_played(each)}
        if state.seen:
            barred = {*state.disqualified, *(field.entrants[player] for player in out)}
            return Format.after_rulings(self, field, state._replace(disqualified=barred))
        begun = [
            each.round
            for each in meetings
            if len(each.players) == 2 and any(each.halves) and not each.is_make_up
        ]
        next_round = max(begun, default=-1) + 1
        walkovers = {player: number for player, number in field.walkovers.items() if number < next_round}
        if is_fixed:
            walkovers = field.walkovers
        elif next_round < self.rounds:
            walkovers = dict.fromkeys(sorted(out), next_round) | walkovers
        return replace(
            field.roll,
            entrants=state.entered.entrants | {player: field.entrants[player] for player in field.players},
            baselines=state.entered.baselines,
            walkovers=walkovers,
            unranked=tuple(player for player in field.players if player in out),
        )


def _halves(meetings: Iterable[Meeting]) -> Counter[int]:
    found = Counter[int]()
    for each in meetings:
        found.update(dict(zip(each.players[: 1 if each.is_make_up else 2], each.halves, strict=False)))
    return found
