"""Counts the cards, and weighs the points that a card may take now against the trouble of keeping it.

It notes who has run out of a suit, since those players can throw points on a trick.
"""

QUEEN = (12, "spades")
SUITS = ("clubs", "diamonds", "hearts", "spades")


def think(turn):
    state = turn["state"]
    hand = [(card["rank"], card["suit"]) for card in state["hands"][turn["seat"]]]
    gone = {(card["rank"], card["suit"]) for card in state["played"]}
    unseen = {(rank, suit) for rank in range(2, 15) for suit in SUITS} - gone - set(hand)

    def worth(move):
        card = move["rank"], move["suit"]
        relief = trouble(card, hand, unseen)
        return relief if state["to_pass"] else relief - points_expected(card, state, unseen)

    return max(state["moves"], key=worth)["action"]


def points_of(card):
    if card == QUEEN:
        return 13
    return 1 if card[1] == "hearts" else 0


def trouble(card, hand, unseen):
    """Roughly the points that a card will cost if it stays in the hand."""
    rank, suit = card
    others = [other for other, its_suit in unseen if its_suit == suit]
    own = [other for other, its_suit in hand if its_suit == suit]
    if card == QUEEN:
        return 7
    if suit == "spades" and rank > 12 and QUEEN in unseen:
        return 5
    if suit == "spades" and rank < 12 and (QUEEN in unseen or QUEEN in hand):
        return rank / 30  # low spades are a guard against the queen
    height = sum(other < rank for other in others) / max(len(others), 1)
    weight = 3 if suit == "hearts" else 2
    return weight * height + 1 / len(own)  # an empty suit lets it throw bad cards away


def has_run_out(seat, suit, played):
    for start in range(0, len(played), 4):
        trick = played[start : start + 4]
        if trick[0]["suit"] == suit and any(card["seat"] == seat and card["suit"] != suit for card in trick):
            return True
    return False


def points_expected(card, state, unseen):
    rank, suit = card
    trick = [(each["rank"], each["suit"]) for each in state["trick"]]
    if trick and (suit != trick[0][1] or any(other > rank for other, its in trick if its == suit)):
        return 0
    lower = sum(other < rank for other, its_suit in unseen if its_suit == suit)
    higher = sum(other > rank for other, its_suit in unseen if its_suit == suit)
    points = sum(points_of(each) for each in [*trick, card])
    chance_to_take = 1
    for step in range(1, 4 - len(trick)):
        if has_run_out((state["to_move"] + step) % 4, suit, state["played"]):
            chance_of_none, must_go_over = 1, 0
        else:
            chance_of_none = (2 / 3) ** (lower + higher)
            must_go_over = (2 / 3) ** lower * (1 - (2 / 3) ** higher)
        chance_to_take *= 1 - must_go_over
        points += chance_of_none * (5 if QUEEN in unseen else 1)
        if suit == "hearts":
            points += 1 - chance_of_none
        if suit == "spades" and rank > 12 and QUEEN in unseen:
            points += 13 / 3
    return chance_to_take * points
