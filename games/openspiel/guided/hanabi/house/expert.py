"""Counts the cards that it can see, to work out the chance that each of its own fits or is useless.

It plays likely cards while it has lives to spare, and prefers hints after which a partner is sure of a card.
It needs no agreed signals, so it can play with any partner.
"""

from collections import Counter


def think(turn):
    state = turn["state"]
    unseen = unseen_cards(state)
    return max(state["moves"], key=lambda move: worth(state, move, unseen))["action"]


def copies(state, rank):
    if rank == 1:
        return 3
    return 1 if rank == state["top_rank"] else 2


def unseen_cards(state):
    unseen = Counter()
    for color, height in state["fireworks"].items():
        for rank in range(1, state["top_rank"] + 1):
            unseen[color, rank] = copies(state, rank) - (1 if rank <= height else 0)
    others = [card for seat, hand in enumerate(state["hands"]) if seat != state["seat"] for card in hand]
    unseen.subtract((card["color"], card["rank"]) for card in others + state["discards"])
    return unseen


def chance(card, unseen, test):
    """The chance that one of its own cards passes a test."""
    options = [(color, rank) for color in card["colors"] for rank in card["ranks"]]
    return sum(unseen[each] for each in options if test(*each)) / sum(unseen[each] for each in options)


def worth(state, move, unseen):
    if move["kind"] == "hint":
        return worth_of_hint(state, move)
    fireworks = state["fireworks"]
    card = state["hands"][state["seat"]][move["position"]]
    if move["kind"] == "discard":
        return 1 + chance(card, unseen, lambda color, rank: rank <= fireworks[color])
    fits = chance(card, unseen, lambda color, rank: rank == fireworks[color] + 1)
    if state["lives"] == 1:
        enough = 1
    elif state["deck_size"]:
        enough = 0.6
    else:
        enough = 0.01  # this is its last turn, so a life is worth nothing
    return 100 + fits if fits >= enough else fits - 1


def worth_of_hint(state, move):
    """Counts the cards that the partner becomes sure of, and then all else that the hint rules out."""
    sure = news = 0
    for position, card in enumerate(state["hands"][move["target"]]):
        is_touched = position in move["touched"]
        colors, ranks = card["colors"], card["ranks"]
        if move["color"]:
            colors = [color for color in colors if (color == move["color"]) == is_touched]
        else:
            ranks = [rank for rank in ranks if (rank == move["rank"]) == is_touched]
        if must_fit(state, colors, ranks) and not must_fit(state, card["colors"], card["ranks"]):
            sure += 1
        news += 1 - len(colors) * len(ranks) / (len(card["colors"]) * len(card["ranks"]))
    if sure or move["helps"]:
        return 10 + 10 * sure + move["helps"] + news
    return news if state["hint_tokens"] > 3 else news / 10


def must_fit(state, colors, ranks):
    return all(rank == state["fireworks"][color] + 1 for color in colors for rank in ranks)
