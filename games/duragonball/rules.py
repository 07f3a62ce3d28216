"""The rules of one turn, and of who has won a round."""

from typing import Literal, TypeAlias

Action: TypeAlias = Literal["charge", "attack", "block"]

ACTIONS = ("charge", "attack", "block")
START_HP = 25
TURNS_PER_ROUND = 50


def after_turn(hp: int, mp: int, action: Action, their_mp: int, their_action: Action) -> tuple[int, int]:
    """One fighter's hp and mp after a turn. Every amount uses the mp held before it."""
    if their_action == "attack":
        if action == "block":
            return hp - their_mp if hp > their_mp else 0, mp + 1
        return hp - their_mp - 1 if hp > their_mp else 0, 0
    if action == "charge":
        return hp, mp + 1
    if action == "attack":
        return hp, mp - 1 if mp else 0
    return hp, mp


def leader(first: int, second: int) -> int | None:
    """The seat with more, or None for a draw."""
    if first == second:
        return None
    return 0 if first > second else 1
