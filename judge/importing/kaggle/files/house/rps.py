"""Plays any sign, at random."""

import random


def agent(observation, configuration):
    return random.randrange(configuration.signs)
