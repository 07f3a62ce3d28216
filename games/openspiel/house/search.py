"""Monte Carlo tree search with random playouts.

OpenSpiel's own cannot cut a playout short, and one of shogi can outlast a move's time.
"""

import math
import os
import random
import time

import pyspiel

PLAYOUTS = 1000
SECONDS = float(os.environ.get("JUDGE_LIMIT_S", 1)) / 8


class Node:
    def __init__(self):
        self.children, self.visits, self.total = {}, 0, 0.0


def choose(node, actions):
    """An untried action, or else the best by UCB1."""
    if untried := [action for action in actions if action not in node.children]:
        node.children[action := random.choice(untried)] = Node()
        return action

    def bound(action):
        child = node.children[action]
        return child.total / child.visits + 1.5 * math.sqrt(math.log(node.visits) / child.visits)

    return max(actions, key=bound)


def play_out(root, state, deadline):
    node, path = root, []
    while not state.is_terminal() and (node is root or node.visits):
        if state.is_chance_node():
            actions, odds = zip(*state.chance_outcomes(), strict=True)
            (action,) = random.choices(actions, odds)
            node.children.setdefault(action, Node())
        else:
            action = choose(node, state.legal_actions())
        node = node.children[action]
        path.append((node, state.current_player()))
        state.apply_action(action)
    while not state.is_terminal() and time.process_time() < deadline:
        for _ in range(20):  # the clock costs more than a move
            if actions := state.legal_actions():
                state.apply_action(random.choice(actions))
    returns = state.returns()
    root.visits += 1
    for node, player in path:
        node.visits += 1
        node.total += returns[player]


def think(turn):
    if len(turn["actions"]) == 1:
        return turn["actions"][0]
    state = pyspiel.load_game(turn["spec"]).new_initial_state()
    for action in turn["history"]:
        state.apply_action(action)
    root, deadline = Node(), time.process_time() + SECONDS
    while not root.visits or (root.visits < PLAYOUTS and time.process_time() < deadline):
        play_out(root, state.clone(), deadline)
    return max(root.children, key=lambda action: (root.children[action].visits, root.children[action].total))
