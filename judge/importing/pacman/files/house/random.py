"""Both agents wander at random. The methods have both of the names that forks of the contest use."""

import random


class Wanderer:
    def __init__(self, index):
        self.index = index

    def get_action(self, state):
        legal_actions = getattr(state, "get_legal_actions", None) or state.getLegalActions
        return random.choice(sorted(legal_actions(self.index)))

    getAction = get_action


def create_team(first_index, second_index, is_red):
    return [Wanderer(first_index), Wanderer(second_index)]


createTeam = create_team
