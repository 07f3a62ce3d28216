"""Learns what its opponents do with each card, and bets or calls when that should gain chips.

After each game it counts their moves. At a showdown it knows the card behind them. After a fold it shares
the count among the cards that were likely.
"""

from collections import Counter

counts = Counter()  # by (rank, kind of move)
OPPOSITE = {"check": "bet", "bet": "check", "fold": "call", "call": "fold"}


def think(turn):
    for game in turn["ended"]:
        learn(game["state"], turn["seat"])
    state = turn["state"]
    rivals = [seat for seat, folded in enumerate(state["folded"]) if seat != turn["seat"] and not folded]
    beliefs = [read_card(state, rival) for rival in rivals]
    if state["to_call"]:
        kind = "call" if chance_to_win(state, beliefs) * (state["pot"] + 1) > 1 else "fold"
    else:
        kind = "bet" if all(gain_of_a_bet(state, belief) > 0 for belief in beliefs) else "check"
    return next(move["action"] for move in state["moves"] if move["kind"] == kind)


def habit(rank, kind):
    """The chance that an opponent with this card makes this kind of move, and not its opposite."""
    return (counts[rank, kind] + 0.5) / (counts[rank, kind] + counts[rank, OPPOSITE[kind]] + 1)


def read_card(state, rival):
    """The chance of each rank, by Bayes' rule."""
    if state["ranks"][rival] is not None:
        return {state["ranks"][rival]: 1}
    weights = {rank: 1 for rank in range(state["top_rank"] + 1) if rank not in state["ranks"]}
    for move in state["history"]:
        if move["seat"] == rival:
            weights = {rank: weight * habit(rank, move["kind"]) for rank, weight in weights.items()}
    return {rank: weight / sum(weights.values()) for rank, weight in weights.items()}


def learn(state, own_seat):
    for move in state["history"]:
        if move["seat"] != own_seat:
            for rank, chance in read_card(state, move["seat"]).items():
                counts[rank, move["kind"]] += chance


def chance_to_win(state, beliefs):
    result = 1
    for belief in beliefs:
        result *= sum(chance for rank, chance in belief.items() if rank < state["rank"])
    return result


def gain_of_a_bet(state, belief):
    """What a bet gains from one opponent, compared with a showdown for the antes alone."""
    gain = 0
    for rank, chance in belief.items():
        calls = habit(rank, "call")
        if rank < state["rank"]:
            gain += chance * calls  # a worse card pays one more chip
        else:
            gain += chance * ((1 - calls) * 2 - calls)  # a better card gives up both antes, or wins one more
    return gain
