"""A single-elimination bracket of any size."""

from typing import Annotated

from games import about
from judge.formats.bracket import Bracket
from judge.formats.scenes import View
from judge.formats.ties import Tie, decide
from judge.formats.values import Field, Results, Row

THIRD_PLACE = "Third place"


class Knockout(Bracket, frozen=True, kw_only=True):
    third_place: Annotated[bool, about("whether the losing semi-finalists play")] = True

    name = "knockout"

    def describe(self, field: Field) -> str:
        return (
            f"{self._describe_ties(field)}"
            f"{' The losing semi-finalists play for third place.' if self.third_place else ''}"
            " Those who go out in the same round are ranked by their seeding."
        )

    def heading(self, tie: Tie) -> View:
        return {"is_aside": tie.name == THIRD_PLACE}

    def bracket(self, field: Field, results: Results) -> list[Tie]:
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

    def standings(self, field: Field, results: Results) -> list[Row]:
        ties = self.bracket(field, results)
        reached: dict[int | None, float] = dict.fromkeys(field.players, 0.0)
        for tie in ties:
            reached[tie.winner] = tie.round - 0.5 if tie.name == THIRD_PLACE else tie.round + 1
        order = sorted(field.seeding, key=lambda player: -reached[player])
        playing = {player for tie in ties if tie.winner is None for player in tie.sides}
        return [Row(player, rank, {}, 1 if player in playing else 0) for rank, player in enumerate(order, 1)]
