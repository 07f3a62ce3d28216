"""The observation of an OpenSpiel game in which all is seen. This file needs nothing of judge's."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyspiel

_load_game = lru_cache(8)(pyspiel.load_game)


def observe(turn: dict[str, Any]) -> Any:
    """OpenSpiel's own observation tensor, flat, and then a number for each seat: 1 for the bot's own."""
    game = _load_game(turn["spec"])
    state = game.new_initial_state()
    for step in turn["history"]:
        if isinstance(step, list):
            state.apply_actions(step)
        else:
            state.apply_action(step)
    seats = [seat == turn["seat"] for seat in range(game.num_players())]
    return np.array([*state.observation_tensor(turn["seat"]), *seats], np.float32)
