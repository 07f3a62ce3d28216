import random


# Called once a turn. Return "charge", "attack" or "block".
#   history:   this round so far, as [my action, their action] pairs
#   old_games: the histories of this match's earlier rounds
def think(hp, mp, you_hp, you_mp, history, old_games):
    if mp + 1 >= you_hp or mp >= 3:
        return "attack"
    their_last = history[-1][1] if history else None
    if their_last == "attack" and random.random() < 0.5:
        return "block"
    return "charge"
