# The house predictor, in Python.
import random

ACTIONS = ("charge", "attack", "block")
MP_WORTH = 1.4


def mp_after(mp, action, theirs):
    if theirs == "attack":
        return mp + 1 if action == "block" else 0
    return mp + 1 if action == "charge" else max(mp - 1, 0) if action == "attack" else mp


def damage(action, theirs, their_mp):
    return 0 if theirs != "attack" else their_mp + (action != "block")


def think(hp, mp, you_hp, you_mp, history, old_games):
    now_mine, now_theirs = history[-1] if history else (None, None)
    votes = dict.fromkeys(ACTIONS, 0.1)
    for turns in [*old_games, history]:
        my_mp = their_mp = 0
        my_last = their_last = None
        for turn, (mine, theirs) in enumerate(turns):
            weight = 0.04 if their_last == now_theirs else 0.01
            if my_last == now_mine:
                weight *= 4
            if their_mp == you_mp:
                weight *= 5
            if my_mp == mp:
                weight *= 3
            if turn == len(history):
                weight *= 2
            votes[theirs] += weight
            my_mp, their_mp = mp_after(my_mp, mine, theirs), mp_after(their_mp, theirs, mine)
            my_last, their_last = mine, theirs

    def value(mine):
        total = random.random() * 0.01
        for theirs, weight in votes.items():
            dealt, taken = damage(theirs, mine, mp), damage(mine, theirs, you_mp)
            knockouts = 20 * ((dealt >= you_hp) - (taken >= hp))
            lead = mp_after(mp, mine, theirs) - mp_after(you_mp, theirs, mine)
            total += weight * (dealt - taken + knockouts + MP_WORTH * lead)
        return total

    return max(ACTIONS, key=value)
