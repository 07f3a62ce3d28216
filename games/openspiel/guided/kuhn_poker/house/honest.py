"""Bets only with a king, and calls unless it has the lowest card. It never bluffs."""


def think(turn):
    state = turn["state"]
    if state["to_call"]:
        kind = "call" if state["rank"] > 0 else "fold"
    else:
        kind = "bet" if state["rank"] == state["top_rank"] else "check"
    return next(move["action"] for move in state["moves"] if move["kind"] == kind)
