"""Monte Carlo tree search with random playouts, by OpenSpiel's own engine."""

import os
import random
import time

import pyspiel

PLAYOUTS = 400
SECONDS = float(os.environ.get("JUDGE_LIMIT_S", 1)) / 8  # far below the limit, since playouts vary


def search(game, state, playouts):
    evaluator = pyspiel.RandomRolloutEvaluator(1, random.randrange(2**31))
    return pyspiel.MCTSBot(game, evaluator, 1.5, playouts, 50, True, random.randrange(2**31), False).step(
        state
    )


def think(turn):
    if len(turn["actions"]) == 1:
        return turn["actions"][0]
    game = pyspiel.load_game(turn["spec"])
    state = game.new_initial_state()
    for action in turn["history"]:
        state.apply_action(action)
    # A short search tells how many playouts there is time for.
    started = time.process_time()
    action = search(game, state, 3)
    playouts = min(PLAYOUTS, int(3 * SECONDS / max(time.process_time() - started, 1e-6)))
    return search(game, state, playouts) if playouts > 3 else action
