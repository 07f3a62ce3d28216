"""A stand-in for Pacman's capture the flag, with its interface and far simpler rules.

An agent scores at once for food in the other half. `python capture.py RED BLUE SEED LENGTH` prints the score.
"""

import copy
import random
import runpy
import sys
from pathlib import Path

from contest.game import STEPS, AgentState, Game, Position
from contest.layout import Layout
from contest.util import distance

SIGHT = 2


class Data:
    def __init__(self, layout):
        self.layout = layout
        self.food = copy.deepcopy(layout.food)
        self.capsules = []
        self.score = 0
        self.agent_states = [AgentState(Position(place, "Stop")) for place in layout.starts]


class GameState:
    def initialize(self, layout, count):
        self.data = Data(layout)

    def get_agent_position(self, index):
        found = self.data.agent_states[index].configuration
        return found.pos if found else None

    def get_legal_actions(self, index):
        x, y = self.get_agent_position(index)
        return [name for name, (dx, dy) in STEPS.items() if not self.data.layout.walls[x + dx][y + dy]]

    def make_observation(self, index):
        seen = copy.deepcopy(self)
        places = [self.get_agent_position(each) for each in range(4)]
        seen.agent_distances = [distance(places[index], place) + random.randint(-2, 2) for place in places]
        for other in range(1 - index % 2, 4, 2):
            if all(distance(places[other], own) > SIGHT for own in places[index % 2 :: 2]):
                seen.data.agent_states[other].configuration = None
        return seen

    def move(self, index, action):
        x, y = (at + step for at, step in zip(self.get_agent_position(index), STEPS[action], strict=True))
        agent = self.data.agent_states[index]
        agent.configuration = Position((x, y), action)
        agent.is_pacman = (x < self.data.food.width // 2) == bool(index % 2)
        if agent.is_pacman and self.data.food[x][y]:
            self.data.food[x][y] = False
            self.data.score += -1 if index % 2 else 1


class CaptureRules:
    def new_game(self, layout, agents, display, length, is_muted, is_caught):
        state = GameState()
        state.initialize(layout, 4)
        print("A game begins.")
        return Game(state, agents, display, length, random.randint(0, 1))

    def agent_crash(self, game, index):
        game.state.data.score = 1 if index % 2 else -1

    def get_move_timeout(self):
        return 4


if __name__ == "__main__":
    red, blue, seed, length = sys.argv[1:]
    reds = runpy.run_path(red)["create_team"](0, 2, True)
    blues = runpy.run_path(blue)["create_team"](1, 3, False)
    maze = Layout(
        "", Path(__file__).with_name("layouts").joinpath("defaultCapture.lay").read_text().splitlines()
    )
    random.seed(seed)
    game = CaptureRules().new_game(
        maze, [reds[0], blues[0], reds[1], blues[1]], None, int(length), False, False
    )
    game.run()
    print(game.state.data.score)
