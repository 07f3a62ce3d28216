# Rolls dice that are loaded by who holds more mp.
import random


def think(hp, mp, you_hp, you_mp, history, old_games):
    if mp >= you_hp:
        return "attack"
    weights = {"charge": 2 if you_mp == 0 else 0.5, "attack": 1 + 2 * mp + you_mp, "block": 2}
    return random.choices(list(weights), list(weights.values()))[0]
