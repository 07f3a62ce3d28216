"""Makes the move that is most likely to be right, and learns from each showdown how truthful its opponent is.

A bid is right if the dice make it true. Calling Liar is right if they do not.
"""

from collections import Counter, defaultdict
from math import comb

# By the quantity and face of an opponent's bid, and by any face: how many of its dice counted for that face.
held_after = defaultdict(Counter)


def think(turn):
    rival = 1 - turn["seat"]
    for game in turn["ended"]:
        learn(game["state"], rival)
    state = turn["state"]
    return max(state["moves"], key=lambda move: worth(state, move))["action"]


def learn(state, rival):
    if state["dice"][rival] is None:
        return
    for bid in state["bids"]:
        if bid["seat"] == rival:
            for face in range(1, state["sides"] + 1):
                held = sum(die in (face, state["sides"]) for die in state["dice"][rival])
                held_after[bid["quantity"], bid["face"], face][held] += 1


def chance_of_truth(state, move):
    """The odds of fair dice, which count as one earlier game, mixed with what the showdowns have shown."""
    dice, needed = state["dice_each"], max(move["quantity"] - move["held"], 0)
    one = (1 if move["face"] == state["sides"] else 2) / state["sides"]
    fair = sum(comb(dice, n) * one**n * (1 - one) ** (dice - n) for n in range(needed, dice + 1))
    bid = state["last_bid"]
    earlier = held_after[bid["quantity"], bid["face"], move["face"]] if bid else Counter()
    enough = sum(count for held, count in earlier.items() if held >= needed)
    return (fair + enough) / (1 + earlier.total())


def worth(state, move):
    """A true bid does not end the game, so it is worth less than a right call. High bids are better."""
    if move["challenge"]:
        return 1 - chance_of_truth(state, move)
    return 0.8 * chance_of_truth(state, move) + 0.01 * move["action"] / state["moves"][-1]["action"]
