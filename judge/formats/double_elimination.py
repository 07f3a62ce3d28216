"""A bracket of any size in which a bot goes out at its second lost tie."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from games import about
from judge.formats.bracket import Bracket
from judge.formats.scenes import View
from judge.formats.ties import WALKOVER, Tie, decide
from judge.formats.values import Field, Results, Row

_WINNERS = "Winners'"
_LOSERS = "Losers'"
_FINAL = "Grand final"
_RESET = "Grand final, reset"


class _Slot(NamedTuple):
    player: int | None = None  # until the tie that fills it is decided
    is_empty: bool = False  # since a bye has no loser


class DoubleElimination(Bracket, frozen=True, kw_only=True):
    reset: Annotated[bool, about("whether the grand final is played again if the unbeaten bot loses it")] = (
        True
    )

    name = "double_elimination"

    def describe(self, field: Field) -> str:
        again = " If that is the unbeaten bot's first loss, it is played again." if self.reset else ""
        return (
            f"{self._describe_ties(field)} A bot that loses a tie drops to the losers' bracket, where a loss"
            f" puts it out. The winners of the two brackets meet in the grand final.{again} Those who go out"
            " in the same round are ranked by their seeding."
        )

    def heading(self, tie: Tie) -> View:
        section = _LOSERS if tie.name.startswith(_LOSERS) else _WINNERS
        return {"section": f"{section} bracket", "is_conditional": tie.name == _RESET}

    def match_count(self, field: Field) -> int:
        count = Bracket.match_count(self, field)
        if self.reset and len(field.players) > 1:
            count += 1 if field.series else self._length(1)
        return count

    def bracket(self, field: Field, results: Results) -> list[Tie]:
        """All the ties. A tie's `round` counts the rounds of both brackets, in the order of play."""
        if len(field.players) < 2:
            return []
        depth = (len(field.players) - 1).bit_length()
        ties: list[Tie] = []

        def play(title: str, to_go: int, pairs: Sequence[_Slot]) -> tuple[list[_Slot], list[_Slot]]:
            """One round among neighbours. Returns its winners and its losers."""
            number = ties[-1].round + 1 if ties else 0
            winners = []
            losers = []
            for index, (first, second) in enumerate(zip(pairs[::2], pairs[1::2], strict=True), 1):
                is_bye = first.is_empty or second.is_empty
                name = f"{title}, tie {index}" if len(pairs) > 2 else title
                sides = first.player, second.player
                tie = Tie(name=name, round=number, best_of=self._length(to_go), sides=sides, is_bye=is_bye)
                if not is_bye or not number:  # a bye among the losers is not worth showing
                    decide(tie, field, results)
                    ties.append(tie)
                if is_bye:
                    winners.append(second if first.is_empty else first)
                    losers.append(_Slot(is_empty=True))
                else:
                    winners.append(_Slot(tie.winner))
                    losers.append(_Slot(tie.loser))
            return winners, losers

        def title(bracket: str, number: int, last: int) -> str:
            return f"{bracket} final" if number == last else f"{bracket} round {number}"

        drawn = [_Slot(player, player is None) for player in self._first_round(field, depth)]
        upper, lower = play(title(_WINNERS, 1, depth), depth + 1, drawn)
        for number in range(2, depth + 1):
            to_go = depth + 2 - number
            last = 2 * depth - 2
            lower, _ = play(title(_LOSERS, 2 * number - 3, last), to_go + 1, lower)
            upper, dropped = play(title(_WINNERS, number, depth), to_go, upper)
            # The losers' order is reversed by turns, which delays a rematch.
            dropped = dropped if number % 2 else dropped[::-1]
            mixed = [slot for pair in zip(dropped, lower, strict=True) for slot in pair]
            lower, _ = play(title(_LOSERS, 2 * number - 2, last), to_go, mixed)
        play(_FINAL, 1, upper + lower)
        is_forfeited = ties[-1].decided_by == WALKOVER and field.version > 2
        if self.reset and ties[-1].winner not in (None, upper[0].player) and not is_forfeited:
            play(_RESET, 1, lower + upper)
        return ties

    def standings(self, field: Field, results: Results) -> list[Row]:
        ties = self.bracket(field, results)
        out: dict[int | None, float] = {}  # in which round
        for tie in ties:
            if not tie.name.startswith(_WINNERS):
                out |= {tie.loser: tie.round, tie.winner: math.inf}
        order = sorted(field.seeding, key=lambda player: -out.get(player, math.inf))
        playing = {player for tie in ties if tie.winner is None for player in tie.sides}
        return [Row(player, rank, {}, 1 if player in playing else 0) for rank, player in enumerate(order, 1)]
