import copy
from dataclasses import dataclass

STEPS = {"North": (0, 1), "South": (0, -1), "East": (1, 0), "West": (-1, 0), "Stop": (0, 0)}


@dataclass
class Position:
    pos: tuple
    direction: str


@dataclass
class AgentState:
    configuration: Position
    is_pacman: bool = False
    scared_timer: int = 0


class Game:
    def __init__(self, state, agents, display, length, starter):
        self.state = state
        self.agents = agents
        self.display = display
        self.turns = range(starter, starter + length)

    def run(self):
        if self.display:
            self.display.initialize(self.state.data)
        for agent in self.agents:
            agent.register_initial_state(copy.deepcopy(self.state))
        for turn in self.turns:
            agent = self.agents[turn % 4]
            self.state.move(turn % 4, agent.get_action(agent.observation_function(self.state)))
            if self.display:
                self.display.update(self.state.data)
