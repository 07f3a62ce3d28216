"""What the formats that are played in a bracket have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Annotated, Any, Literal

from msgspec import Meta, convert
from msgspec.structs import asdict, replace

from games import about
from judge.formats.format import Format
from judge.formats.scenes import Namer, Scene, View
from judge.formats.ties import Tie, tie_scenes, with_walkovers
from judge.formats.values import Field, Fixture, Results, Roll, RosterState, Row

Length = Annotated[int, Meta(ge=1, le=99)]


class Bracket(Format, frozen=True, kw_only=True):
    draw: Annotated[Literal["random", "seeded"], about('"random" or "seeded"')] = "random"
    best_of: Annotated[
        tuple[Length, ...],
        Meta(min_length=1, max_length=12),
        about("a length per round, the final's last; the first serves all earlier rounds"),
    ] = (3, 5)

    has_open_boards = False
    has_head_to_head = False
    start_action = "Make the draw"

    @abstractmethod
    def bracket(self, field: Field, results: Results) -> list[Tie]:
        """All the ties, in the order in which they are presented."""

    @abstractmethod
    def heading(self, tie: Tie) -> View:
        """Where the show draws a tie. `tie_scenes` has the keys."""

    def _describe_ties(self, field: Field) -> str:
        draw = "drawn at random" if self.draw == "random" else "seeded by rank"
        earlier = ", ".join(map(str, self.best_of[:-1]))
        lengths = f"Ties are best of {earlier}, and the final best of" if earlier else "Ties are best of"
        total = "the lower total score" if field.lower_is_better and field.version > 1 else "the total score"
        level = "the game's own tie-break" if field.series else total
        return (
            f"The bracket is {draw}, with any byes going to the top seeds. {lengths} {self.best_of[-1]}."
            f" A level tie is decided by {level}, and then by the earlier submission."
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

    def turn_of(self, field: Field, fixture: Fixture) -> int:
        tie, _, game = fixture.label.split("/")
        return field.seed("book", tie) + int(game) // 2

    def round_of(self, label: str) -> str:
        return str(int(label.rpartition("/")[2]) + 1)  # within its tie

    def settings_of(self, field: Field, fixture: Fixture) -> Mapping[str, Any]:
        return field.series(int(fixture.label.split("/")[1])) if field.series else {}

    def own_settings(self, field: Field) -> Set[str]:
        return field.series(1).keys() if field.series else frozenset()

    def title_of(self, label: str) -> str:
        tie, *of_match = label.split("/")
        return f"{tie}, game {int(of_match[1]) + 1}" if of_match else tie

    def occasion_of(self, label: str) -> str:
        return self.title_of(label)

    def is_out(self, roll: Roll, player: int) -> bool:
        return player in roll.unranked or player in roll.walkovers

    def counts(self, field: Field, details: Any) -> Callable[[Fixture], bool]:
        return {fixture for tie in convert(details, list[Tie]) for fixture in tie.played}.__contains__

    def scenes(self, rows: Sequence[Row], details: Any, name: Namer) -> list[Scene]:
        return tie_scenes(
            convert(details, list[Tie]), name, lambda tie: {"name": tie.name, **self.heading(tie)}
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

    def _length(self, rounds_to_go: int) -> int:
        return self.best_of[-min(rounds_to_go, len(self.best_of))]

    def _first_round(self, field: Field, rounds: int) -> list[int | None]:
        seeds = list(field.seeding)
        byes = 2**rounds - len(field.players)
        if self.draw == "random":
            lot = {player: field.seed("draw", field.entrants[player]) for player in seeds}
            seeds = sorted(seeds[:byes], key=lot.__getitem__) + sorted(seeds[byes:], key=lot.__getitem__)
        places = [0]
        for _ in range(rounds):  # each seed meets its mirror image, so the best meet last
            places = [place for top in places for place in (top, 2 * len(places) - 1 - top)]
        return [seeds[place] if place < len(seeds) else None for place in places]
