"""An entry of the International RoShamBo Programming Competition, as OpenSpiel has it."""

import random

import pyspiel

NAME = "greenberg"
bot = state = None


def skip_random_numbers():
    """The entries share a generator that has no seed. Without this, all matches have the same numbers."""
    spender = pyspiel.make_roshambo_bot(0, "randbot")
    for _ in range(random.randrange(20_000)):
        spender.step(state)


def think(turn):
    global bot, state
    if turn["history"]:
        state.apply_actions(turn["history"][-1])
    else:
        bot = pyspiel.make_roshambo_bot(turn["seat"], NAME)
        state = pyspiel.load_game(turn["spec"]).new_initial_state()
        skip_random_numbers()
    return bot.step(state)
