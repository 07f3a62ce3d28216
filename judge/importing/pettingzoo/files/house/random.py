"""Takes any legal action."""

import random


def think(observation, actions, reward, seat):
    return random.choice(actions)
