"""Learns what its opponents do with each kind of hand, and reads their cards from their moves.

After each game it counts their moves. At a showdown it knows the card behind them. After a fold it shares
the count among the cards that were likely. It then bets, calls or folds by its chance to win.
"""

from collections import Counter

counts = Counter()  # by (round, hand, kind of move)
ALTERNATIVES = dict.fromkeys(("check", "bet"), ("check", "bet"))
ALTERNATIVES |= dict.fromkeys(("fold", "call", "raise"), ("fold", "call", "raise"))


def think(turn):
    for game in turn["ended"]:
        learn(game["state"], turn["seat"])
    state = turn["state"]
    rivals = [seat for seat, folded in enumerate(state["folded"]) if seat != turn["seat"] and not folded]
    chance_to_win = chance_of_folds = 1
    for rival in rivals:
        belief = read_card(state, rival)
        chance_to_win *= sum(chance * share_of_pot(state, rank) for rank, chance in belief.items())
        chance_of_folds *= sum(
            chance * habit(state, state["round"], rank, "fold") for rank, chance in belief.items()
        )
    is_strong = chance_to_win > (0.65 if state["to_call"] else 0.5)
    bluff_cost = state["to_call"] + state["bet_size"]
    is_good_bluff = (
        chance_of_folds * state["pot"] > (1 - chance_of_folds) * bluff_cost and chance_to_win < 0.3
    )
    if state["bets_left"] and (is_strong or is_good_bluff):
        kind = "raise" if state["to_call"] else "bet"
    elif not state["to_call"]:
        kind = "check"
    else:
        kind = "call" if chance_to_win * (state["pot"] + state["to_call"]) > state["to_call"] else "fold"
    return next(move["action"] for move in state["moves"] if move["kind"] == kind)


def hand(state, betting_round, rank):
    """A number for a hand, higher for a better one."""
    is_pair = betting_round == 2 and rank == state["public_rank"]
    return state["top_rank"] + 1 if is_pair else rank


def habit(state, betting_round, rank, kind):
    """The chance that an opponent with this card makes this kind of move."""
    held = hand(state, betting_round, rank)
    total = sum(counts[betting_round, held, each] + 0.5 for each in ALTERNATIVES[kind])
    return (counts[betting_round, held, kind] + 0.5) / total


def read_card(state, rival):
    """The chance of each rank, by Bayes' rule."""
    if state["ranks"][rival] is not None:
        return {state["ranks"][rival]: 1}
    weights = {}
    for rank in range(state["top_rank"] + 1):
        weights[rank] = 2 - [state["rank"], state["public_rank"]].count(rank)  # the cards that are unseen
        for move in state["history"]:
            if move["seat"] == rival:
                weights[rank] *= habit(state, move["round"], rank, move["kind"])
    total = sum(weights.values())
    return {rank: weight / total for rank, weight in weights.items()}


def learn(state, own_seat):
    beliefs = {seat: read_card(state, seat) for seat in range(len(state["ranks"])) if seat != own_seat}
    for move in state["history"]:
        for rank, chance in beliefs.get(move["seat"], {}).items():
            counts[move["round"], hand(state, move["round"], rank), move["kind"]] += chance


def share_of_pot(state, rank):
    """What a showdown against this rank would bring. In round 1, the public card may still change that."""
    own, other = hand(state, state["round"], state["rank"]), hand(state, state["round"], rank)
    if own == other:
        return 0.5
    upset = 0.25 if state["round"] == 1 else 0
    return 1 - upset if own > other else upset
