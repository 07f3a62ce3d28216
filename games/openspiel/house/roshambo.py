"""An entry of the International RoShamBo Programming Competition, as OpenSpiel has it."""

import pyspiel

NAME = "greenberg"
bot = state = None


def think(turn):
    global bot, state
    if turn["history"]:
        state.apply_actions(turn["history"][-1])
    else:
        bot = pyspiel.make_roshambo_bot(turn["seat"], NAME)
        state = pyspiel.load_game(turn["spec"]).new_initial_state()
    return bot.step(state)
