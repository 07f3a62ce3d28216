"""Bets with a pair or a king, and folds to a bet with the lowest card. It never bluffs."""


def think(turn):
    state = turn["state"]
    if state["pair"] or state["rank"] == state["top_rank"]:
        wanted = ("raise", "bet", "call")
    elif state["rank"] > 0:
        wanted = ("check", "call")
    else:
        wanted = ("check", "fold")
    actions = {move["kind"]: move["action"] for move in state["moves"]}
    return next(actions[kind] for kind in wanted if kind in actions)
