"""Backgammon. Each seat numbers the points for itself, and moves from 24 down to 1."""

from collections.abc import Mapping
from copy import deepcopy
from itertools import combinations
from typing import Any, ClassVar

from games.openspiel.guide import CHANCE, Frame, Guide, NamedMove, State, Viewer
from games.openspiel.guided.backgammon.picture import BAR, OFF, cell_of, draw_position
from games.referee import RuleOfThumb

# The dice of seat 0 and seat 1 in the first roll, and the two dice of any other, by the engine's action.
_ROLLS = [roll for low, high in combinations(range(1, 7), 2) for roll in ((high, low), (low, high))]
_ROLLS += [(die, die) for die in range(1, 7)]
# A move's action is two digits in base 26: where each step starts. 24 is the bar, and 25 is no step.
_BASE, _FROM_THE_BAR, _NO_STEP = 26, 24, 25
_LOW_DIE_FIRST = _BASE**2  # is added to it
_POINT_NAMES = {BAR: "bar", OFF: "off"}
_WINS = {1: "{} wins.", 2: "{} wins a gammon: 2 points.", 3: "{} wins a backgammon: 3 points."}


class Backgammon(Guide):
    other_names = ("tables", "tavla", "tavli", "gammon", "shesh besh")
    games = 15
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Leaves as few checkers alone as it can, and likes to hit and to bear off",
        worth="move.hits + move.borne_off - move.blots",
    )
    fields: ClassVar = {
        "checkers": "By seat, 26 counts of its checkers. `checkers[seat][p]` is for its own point `p`, "
        "which its opponent calls `25 - p`. Index 0 has those borne off, and index 25 those on the bar",
        "pips": "By seat, how many points all of its checkers together must still move to be borne off",
        "roller": "The seat that rolled the dice last. In your turn it is yours",
        "dice": "The numbers that are still to play, the higher first. A double has four, and then two",
        "turns": "How many turns have been played, by both players together",
        "last_move": "The `seat`, `dice` and `steps` of the latest move, or `null` at the start. "
        "A step has `from`, `to` and `hit`, as in a move, with that seat's numbers for the points",
    }
    move_fields: ClassVar = {
        "steps": "Two steps in order, or fewer if two are not possible. Each takes a checker `from` one of "
        "your points `to` another, where 25 is the bar and 0 is off. `hit` says whether it hits a blot",
        "hits": "How many of your opponent's checkers the move hits",
        "borne_off": "How many of your checkers it bears off",
        "blots": "How many of your checkers are alone on a point after the move",
    }
    example_turn = 6
    frame_ms = 900

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        start = [0, *(engine.board(1, place) for place in range(24)), 0]  # the engine numbers as seat 1 does
        self.checkers = [list(start), list(start)]
        self.roller: int | None = None
        self.dice: list[int] = []
        self.turns = 0
        self.is_second_move = False  # of a double
        self.last_move: dict[str, Any] | None = None

    @staticmethod
    def engine_fault(parameters: Mapping[str, Any]) -> str | None:
        if parameters["hyper_backgammon"]:
            return "It scores every game of hyper_backgammon as a draw."
        return None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            self.roller = self._next_roller(action)
            low, high = sorted(_ROLLS[action])
            self.dice = [high] * 4 if high == low else [high, low]
            self.is_second_move = False
            return
        steps = self._steps(seat, action)
        self.checkers[seat] = self._after(seat, steps)
        for step in steps:
            if step["hit"]:
                self.checkers[1 - seat][BAR - step["to"]] = 0
                self.checkers[1 - seat][BAR] += 1
        self.last_move = {"seat": seat, "dice": self.dice[:2], "steps": steps}
        if not self.is_second_move:
            self.turns += 1
        self.dice = self.dice[2:] if len(steps) == 2 else []
        self.is_second_move = True

    def known_to(self, viewer: Viewer) -> State:
        return {
            "checkers": [list(counts) for counts in self.checkers],
            "pips": [sum(point * count for point, count in enumerate(counts)) for counts in self.checkers],
            "roller": self.roller,
            "dice": list(self.dice),
            "turns": self.turns,
            "last_move": deepcopy(self.last_move),
        }

    def move(self, seat: int, action: int) -> NamedMove:
        steps = self._steps(seat, action)
        after = self._after(seat, steps)
        facts = {
            "steps": steps,
            "hits": sum(step["hit"] for step in steps),
            "borne_off": after[OFF] - self.checkers[seat][OFF],
            "blots": after[OFF + 1 : BAR].count(1),
        }
        if facts["borne_off"] == 2 and action - _LOW_DIE_FIRST in self.engine.legal_actions():
            # The same steps as with the high die first. The clicks stand for that move.
            return NamedMove(f"{_name(steps)} (low die first)", facts)
        cells = tuple(cell_of(seat, step[end]) for step in steps for end in ("from", "to"))
        return NamedMove(_name(steps), facts, cells)

    def picture(self, state: State) -> Frame:
        return draw_position(state)

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            roller = self._next_roller(action)
            low, high = sorted(_ROLLS[action])
            if self.roller is None:
                return f"{{{roller}}} starts, with {high} and {low}."
            return (
                f"{{{roller}}} rolls a double {high}."
                if high == low
                else f"{{{roller}}} rolls {high} and {low}."
            )
        steps = self._steps(seat, action)
        if not steps:
            return f"{{{seat}}} cannot move."
        if any(step["hit"] for step in steps):
            return f"{{{seat}}} plays {_name(steps)} and hits."
        return f"{{{seat}}} plays {_name(steps)}."

    def ending(self) -> str:
        returns = self.engine.returns()
        if not any(returns):
            return "It is a draw."
        return _WINS[max(returns)].format(f"{{{returns.index(max(returns))}}}")

    def _next_roller(self, action: int) -> int:
        if self.roller is None:
            return _ROLLS[action].index(max(_ROLLS[action]))
        return 1 - self.roller

    def _steps(self, seat: int, action: int) -> list[dict[str, Any]]:
        is_low_first, digits = divmod(action, _LOW_DIE_FIRST)
        second, first = divmod(digits, _BASE)
        high, low = self.dice[:2]
        steps: list[dict[str, Any]] = []
        for digit, die in zip((first, second), (low, high) if is_low_first else (high, low), strict=True):
            if digit == _NO_STEP:
                continue
            start = digit + 1 if seat == 1 or digit == _FROM_THE_BAR else 24 - digit
            end = max(start - die, OFF)
            is_blot = end != OFF and self.checkers[1 - seat][BAR - end] == 1
            is_hit_already = bool(steps) and steps[0]["to"] == end
            steps.append({"from": start, "to": end, "hit": is_blot and not is_hit_already})
        return steps

    def _after(self, seat: int, steps: list[dict[str, Any]]) -> list[int]:
        counts = list(self.checkers[seat])
        for step in steps:
            counts[step["from"]] -= 1
            counts[step["to"]] += 1
        return counts


def _name(steps: list[dict[str, Any]]) -> str:
    names = []
    for step in steps:
        start, end = (_POINT_NAMES.get(point, point) for point in (step["from"], step["to"]))
        names.append(f"{start}/{end}*" if step["hit"] else f"{start}/{end}")
    return " ".join(names) or "Pass"


GUIDE = Backgammon
