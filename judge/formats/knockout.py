"""A single-elimination bracket of any size."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from games import about
from judge.formats.format import Field, Fixture, Format, Results, Row

Length = Annotated[int, Meta(ge=1, le=99)]
THIRD_PLACE = "Third place"


class Tie(Struct, kw_only=True):
    """One pairing of the bracket. A side is None while it is unknown, or for a bye."""

    name: str
    round: int  # from 0
    best_of: int
    sides: tuple[int | None, int | None]
    is_bye: bool = False
    played: list[Fixture] = []
    due: Fixture | None = None  # the next match to be played
    tally: tuple[float, float] = (0, 0)
    winner: int | None = None
    decided_by: str = ""  # if not simply by the tally

    @property
    def loser(self) -> int | None:
        return None if self.winner is None else self.sides[self.sides[0] == self.winner]


class Knockout(Format, frozen=True, kw_only=True):
    draw: Annotated[Literal["random", "seeded"], about('"random" or "seeded"')] = "random"
    best_of: Annotated[
        tuple[Length, ...],
        Meta(min_length=1, max_length=12),
        about("a length per round, the final's last; the first serves all earlier rounds"),
    ] = (3, 5)
    third_place: Annotated[bool, about("whether the losing semi-finalists play")] = True

    name = "knockout"
    runs_while_open = False

    def describe(self, field: Field) -> str:
        draw = "drawn at random" if self.draw == "random" else "seeded by rank"
        earlier = ", ".join(map(str, self.best_of[:-1]))
        lengths = f"Ties are best of {earlier}, and the final best of" if earlier else "Ties are best of"
        level = "the game's own tie-break" if field.series else "the total score"
        return (
            f"The bracket is {draw}, with any byes going to the top seeds. {lengths} {self.best_of[-1]}."
            f" A level tie is decided by {level}, and then by the earlier submission."
            f"{' The losing semi-finalists play for third place.' if self.third_place else ''}"
            " Those who go out in the same round are ranked by their seeding."
        )

    def match_count(self, field: Field) -> int:
        ties = [tie for tie in self.bracket(field, {}) if not tie.is_bye]
        return sum(1 if field.series else tie.best_of for tie in ties)

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        return (tie.due for tie in self.bracket(field, results) if tie.due)

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        tie, _, game = fixture.label.split("/")
        return field.seed(tie, int(game) // 2)  # a game and its return share their luck

    def settings_of(self, field: Field, fixture: Fixture) -> Mapping[str, Any]:
        return field.series(int(fixture.label.split("/")[1])) if field.series else {}

    def details(self, field: Field, results: Results) -> list[Tie]:
        return self.bracket(field, results)

    def bracket(self, field: Field, results: Results) -> list[Tie]:
        """All the ties, in the order in which they are presented: the final comes last."""
        rounds = (len(field.players) - 1).bit_length() if field.players else 0
        alive = self._first_round(field, rounds)
        ties: list[Tie] = []
        for number in range(rounds):
            to_go = rounds - number
            if to_go == 1 and self.third_place and len(field.players) > 3:
                losers = ties[-2].loser, ties[-1].loser
                ties.append(Tie(name=THIRD_PLACE, round=number, best_of=self._length(2), sides=losers))
                _decide(ties[-1], field, results)
            title = {1: "Final", 2: "Semi-final", 3: "Quarter-final"}.get(to_go, f"Round of {2**to_go}, tie")
            for index, sides in enumerate(zip(alive[::2], alive[1::2], strict=True)):
                name = title if to_go == 1 else f"{title} {index + 1}"
                is_bye = number == 0 and sides[1] is None
                ties.append(
                    Tie(name=name, round=number, best_of=self._length(to_go), sides=sides, is_bye=is_bye)
                )
                _decide(ties[-1], field, results)
            alive = [tie.winner for tie in ties[-(len(alive) // 2) :]]
        return ties

    def _length(self, rounds_to_go: int) -> int:
        return self.best_of[-min(rounds_to_go, len(self.best_of))]

    def _first_round(self, field: Field, rounds: int) -> list[int | None]:
        seeds, byes = list(field.seeding), 2**rounds - len(field.players)
        if self.draw == "random":
            lot = {player: field.seed("draw", field.entrants[player]) for player in seeds}
            seeds = sorted(seeds[:byes], key=lot.__getitem__) + sorted(seeds[byes:], key=lot.__getitem__)
        places = [0]
        for _ in range(rounds):  # each seed meets its mirror image, so the best meet last
            places = [place for top in places for place in (top, 2 * len(places) - 1 - top)]
        return [seeds[place] if place < len(seeds) else None for place in places]

    def standings(self, field: Field, results: Results) -> list[Row]:
        ties = self.bracket(field, results)
        reached: dict[int | None, float] = dict.fromkeys(field.players, 0.0)
        for tie in ties:
            reached[tie.winner] = tie.round - 0.5 if tie.name == THIRD_PLACE else tie.round + 1
        order = sorted(field.seeding, key=lambda player: -reached[player])
        playing = {player for tie in ties if tie.winner is None for player in tie.sides}
        return [Row(player, rank, {}, int(player in playing)) for rank, player in enumerate(order, 1)]


def _decide(tie: Tie, field: Field, results: Results) -> None:
    first, second = tie.sides
    if tie.is_bye:
        tie.winner, tie.decided_by = first, "Bye"
    if first is None or second is None:
        return
    earlier = min(first, second, key=field.players.index)
    present = [player for player in (first, second) if field.walkovers.get(player, tie.round + 1) > tie.round]
    if len(present) < 2:
        tie.winner, tie.decided_by = present[0] if present else earlier, "Walkover"
        return

    wins, totals = [0, 0], [0.0, 0.0]
    for game in range(1 if field.series else tie.best_of):
        step = -1 if game % 2 else 1  # they swap seats
        fixture = Fixture((first, second)[::step], f"{tie.name}/{tie.best_of}/{game}")
        if fixture not in results:
            tie.due = fixture
            return
        tie.played.append(fixture)
        scores, ranks = results[fixture].scores[::step], results[fixture].ranks[::step]
        for side in (0, 1):
            wins[side] += ranks[side] < ranks[1 - side]
            totals[side] += scores[side]
        tie.tally = (totals[0], totals[1]) if field.series else (wins[0], wins[1])
        if 2 * max(wins) > tie.best_of:
            break
    if wins[0] != wins[1]:
        tie.winner = first if wins[0] > wins[1] else second
    elif totals[0] != totals[1]:
        tie.winner, tie.decided_by = first if totals[0] > totals[1] else second, "Total score"
    else:
        tie.winner, tie.decided_by = earlier, "Earlier submission"
