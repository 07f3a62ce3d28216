"""Looks one move ahead: wins if it can, and else plays at random among the moves that do not lose at once."""

import random

import pyspiel


def can_win(state):
    mover = state.current_player()
    return any(state.child(action).returns()[mover] > 0 for action in state.legal_actions())


def think(turn):
    seat = turn["seat"]
    state = pyspiel.load_game(turn["spec"]).new_initial_state()
    for action in turn["history"]:
        state.apply_action(action)
    children = {action: state.child(action) for action in turn["actions"]}
    for action, child in children.items():
        if child.returns()[seat] > 0:
            return action
    for action in random.sample(turn["actions"], len(children)):
        child = children[action]
        if child.returns()[seat] == 0 and not (child.current_player() == 1 - seat and can_win(child)):
            return action
    return random.choice(turn["actions"])
