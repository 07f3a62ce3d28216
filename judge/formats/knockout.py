"""A single-elimination bracket of any size."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Annotated, Any, Literal

from msgspec import Meta, convert
from msgspec.structs import asdict, replace

from games import about
from judge.formats.format import Format
from judge.formats.scenes import Namer, Scene
from judge.formats.ties import Tie, decide, tie_scenes, with_walkovers
from judge.formats.values import Field, Fixture, Results, Roll, RosterState, Row

Length = Annotated[int, Meta(ge=1, le=99)]
THIRD_PLACE = "Third place"


class Knockout(Format, frozen=True, kw_only=True):
    draw: Annotated[Literal["random", "seeded"], about('"random" or "seeded"')] = "random"
    best_of: Annotated[
        tuple[Length, ...],
        Meta(min_length=1, max_length=12),
        about("a length per round, the final's last; the first serves all earlier rounds"),
    ] = (3, 5)
    third_place: Annotated[bool, about("whether the losing semi-finalists play")] = True

    name = "knockout"
    has_open_boards = False
    has_head_to_head = False
    start_action = "Make the draw"

    def describe(self, field: Field) -> str:
        draw = "drawn at random" if self.draw == "random" else "seeded by rank"
        earlier = ", ".join(map(str, self.best_of[:-1]))
        lengths = f"Ties are best of {earlier}, and the final best of" if earlier else "Ties are best of"
        total = "the lower total score" if field.lower_is_better and field.version > 1 else "the total score"
        level = "the game's own tie-break" if field.series else total
        return (
            f"The bracket is {draw}, with any byes going to the top seeds. {lengths} {self.best_of[-1]}."
            f" A level tie is decided by {level}, and then by the earlier submission."
            f"{' The losing semi-finalists play for third place.' if self.third_place else ''}"
            " Those who go out in the same round are ranked by their seeding."
        )

    def match_count(self, field: Field) -> int:
        ties = [tie for tie in self.bracket(field, {}) if not tie.is_bye]
        return sum(1 if field.series else tie.best_of for tie in ties)

    def fewest_matches(self, field: Field) -> int:
        return 0  # any tie can be a walkover

    def fixtures(self, field: Field, results: Results) -> Iterator[Fixture]:
        return (tie.due for tie in self.bracket(field, results) if tie.due)

    def seed_of(self, field: Field, fixture: Fixture) -> int:
        tie, _, game = fixture.label.split("/")
        return field.seed(tie, int(game) // 2)  # a game and its return share their luck

    def settings_of(self, field: Field, fixture: Fixture) -> Mapping[str, Any]:
        return field.series(int(fixture.label.split("/")[1])) if field.series else {}

    def own_settings(self, field: Field) -> Set[str]:
        return field.series(1).keys() if field.series else frozenset()

    def title_of(self, label: str) -> str:
        tie, *of_match = label.split("/")
        return f"{tie}, game {int(of_match[1]) + 1}" if of_match else tie

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        return {fixture for tie in convert(details, list[Tie]) for fixture in tie.played}.__contains__

    def scenes(self, rows: Sequence[Row], details: Any, name: Namer) -> list[Scene]:
        return tie_scenes(
            convert(details, list[Tie]),
            name,
            lambda tie: {"name": self.title_of(tie.name), "is_aside": tie.name == THIRD_PLACE},
        )

    def after_rulings(self, field: Field, state: RosterState) -> Roll:
        """The roll with its walkovers. Only a bot that was wrongly left out has a hidden draw made again."""
        if state.seen:
            return with_walkovers(field, state, self.bracket(field, state.results()))
        if not state.has_advanced and not set(state.entered.players) <= set(field.players):
            field = replace(field, **asdict(state.entered))
        return with_walkovers(field, state, [])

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
                decide(ties[-1], field, results)
            title = {1: "Final", 2: "Semi-final", 3: "Quarter-final"}.get(to_go, f"Round of {2**to_go}, tie")
            for index, sides in enumerate(zip(alive[::2], alive[1::2], strict=True)):
                name = title if to_go == 1 else f"{title} {index + 1}"
                is_bye = number == 0 and sides[1] is None
                ties.append(
                    Tie(name=name, round=number, best_of=self._length(to_go), sides=sides, is_bye=is_bye)
                )
                decide(ties[-1], field, results)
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
