"""Makes the lowest bid that it expects to be true, and calls Liar if there is none. It never bluffs."""


def think(turn):
    state = turn["state"]
    expected = state["dice_each"] // 3  # of the opponent's dice, about a third count for any face
    for move in state["moves"]:
        if not move["challenge"] and move["quantity"] <= move["held"] + expected:
            return move["action"]
    return state["moves"][-1]["action"]
