"""Mancala, by the rules of Kalah."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.referee import RuleOfThumb

_PITS = 6
_STORE = _PITS  # its place in a ring: a seat's pits, its store, and then the opponent's pits


class _Sowing(NamedTuple):
    ring: list[int]  # the seeds in each place afterwards
    captured: int
    moves_again: bool


class Mancala(Guide):
    other_names = ("Kalah", "Kalaha", "mankala", "sowing game")
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(
        says="Takes another move if it can, and else puts as many seeds as it can in its store",
        worth="move.gain + 3 * move.moves_again",
    )
    fields: ClassVar = {
        "pits": "By seat, the seeds in its six pits, in the order of sowing. The last is beside its store",
        "stores": "By seat, the seeds in its store",
        "last_move": "The `seat` and the `pit` (from 0) of the latest move, or `null` at the start",
    }
    move_fields: ClassVar = {
        "pit": "Which of your pits to sow, from 0. Its name counts from 1, as people do",
        "seeds": "How many seeds are in that pit",
        "gain": "How many seeds the move adds to your store, with those that it captures",
        "captures": "How many seeds it captures, with your own last seed. It is 0 if there is no capture",
        "moves_again": "1 if the last seed falls in your store, and 0 if not",
    }
    example_turn = 9
    frame_ms = 1200

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.pits = [[4] * _PITS, [4] * _PITS]
        self.stores = [0, 0]
        self.last_move: dict[str, int] | None = None

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        ring = self._sow(seat, _pit_of(action)).ring
        self.pits[seat] = ring[:_STORE]
        self.stores[seat] = ring[_STORE]
        self.pits[1 - seat] = ring[_STORE + 1 :]
        self.last_move = {"seat": seat, "pit": _pit_of(action)}

    def known_to(self, viewer: Viewer) -> State:
        return {
            "pits": [list(side) for side in self.pits],
            "stores": list(self.stores),
            "last_move": dict(self.last_move) if self.last_move else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        pit = _pit_of(action)
        sowing = self._sow(seat, pit)
        facts = {
            "pit": pit,
            "seeds": self.pits[seat][pit],
            "gain": sowing.ring[_STORE] - self.stores[seat],
            "captures": sowing.captured,
            "moves_again": int(sowing.moves_again),
        }
        return NamedMove(f"pit {pit + 1}", facts, (f"{seat},{pit}",))

    def picture(self, state: State) -> Frame:
        def place(seat: int, pit: int) -> dict[str, Any]:
            return {
                "count": state["pits"][seat][pit],
                "seat": seat,
                "label": str(pit + 1),
                "cell": f"{seat},{pit}",
                "last": state["last_move"] == {"seat": seat, "pit": pit},
            }

        stores = [{"count": count, "seat": seat} for seat, count in enumerate(state["stores"])]
        pits = [[place(1, _PITS - 1 - pit), place(0, pit)] for pit in range(_PITS)]
        notes = [f"{count} in the store" for count in state["stores"]]
        left = [sum(side) for side in state["pits"]]
        if 0 in left:  # the game is over, so the pits count too
            counts = zip(state["stores"], left, strict=True)
            notes = [f"{store} + {rest} = {store + rest}" for store, rest in counts]
        return {"track": [[stores[1]], *pits, [stores[0]]], "notes": notes}

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        ((seat, action),) = moves.items()
        pit = _pit_of(action)
        sowing = self._sow(seat, pit)
        if sowing.captured:
            return f"{{{seat}}} sows pit {pit + 1} and captures {sowing.captured} seeds."
        if sowing.moves_again:
            return f"{{{seat}}} sows pit {pit + 1} and ends in the store."
        return f"{{{seat}}} sows pit {pit + 1}."

    def ending(self) -> str:
        totals = [self.stores[seat] + sum(self.pits[seat]) for seat in (0, 1)]
        most, least = max(totals), min(totals)
        if most == least:
            return f"It is a draw, with {most} seeds each in store and pits."
        return f"{{{totals.index(most)}}} wins, with {most} seeds to {least} in store and pits."

    def _sow(self, seat: int, pit: int) -> _Sowing:
        ring = [*self.pits[seat], self.stores[seat], *self.pits[1 - seat]]
        seeds = ring[pit]
        ring[pit] = 0
        for distance in range(1, seeds + 1):
            ring[(pit + distance) % len(ring)] += 1
        last = (pit + seeds) % len(ring)
        opposite = 2 * _STORE - last
        captured = 0
        if last < _STORE and ring[last] == 1 and ring[opposite]:
            captured = 1 + ring[opposite]
            ring[last] = ring[opposite] = 0
            ring[_STORE] += captured
        return _Sowing(ring, captured, last == _STORE)


def _pit_of(action: int) -> int:
    """The engine numbers seat 0's pits from 1, and seat 1's from 8."""
    return action % (_PITS + 1) - 1


GUIDE = Mancala
