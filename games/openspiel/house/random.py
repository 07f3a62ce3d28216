import random


def think(turn):
    return random.choice(turn["actions"])
