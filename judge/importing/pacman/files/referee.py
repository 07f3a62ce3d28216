"""Plays Pacman's capture the flag by the contest's own game loop, in which each agent is a seat's proxy.

Seat 0 is Red, with the agents 0 and 2. States go to a team as pickles, and nothing from a team is unpickled.
"""

import base64
import inspect
import json
import os
import pickle
import random
import re
import sys
from pathlib import Path
from typing import Any

import pacman_contest as contest  # type: ignore[import-not-found]

TO_JUDGE = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # all that the contest prints goes to the log
sys.path.insert(0, str(contest.HOME))
AGENTS = 4
member = contest.member
capture = contest.module("capture")
CaptureAgent = contest.module("capture_agents").CaptureAgent


def say(**line: Any) -> None:
    print(json.dumps(line, separators=(",", ":")), file=TO_JUDGE, flush=True)


class TeamForfeits(Exception):
    def __init__(self, index: int, what: str) -> None:
        self.index = index  # of the agent
        self.what = what  # that it did, after its team's name


def forfeit_for(index: int, answer: dict[str, Any]) -> TeamForfeits:
    return TeamForfeits(index, "runs out of time" if answer["fault"] == "timeout" else "fails")


class AgentProxy:
    """Stands in for one agent of a team, and keeps its clock."""

    def __init__(self, index: int, settings: dict[str, Any]) -> None:
        self._index = index
        self._settings = settings
        self._left_s = settings["agent_s"]
        self._warnings = 0
        observer = CaptureAgent(index)
        methods = {
            "register_initial_state": self._register,
            "observation_function": member(observer, "observation_function"),
            "get_action": self._move,
        }
        for name, method in methods.items():
            setattr(self, contest.spelling(observer, name), method)

    def _ask(self, request: str, state: Any, limit_s: float) -> dict[str, Any]:
        pickled = base64.b64encode(pickle.dumps(state)).decode()
        limit_s = max(min(limit_s, self._left_s), 0.01)
        say(ask=[{"seat": self._index % 2, "args": [request, self._index, pickled], "limit_s": limit_s}])
        answer: dict[str, Any] = json.loads(input())
        if "fault" in answer:
            raise forfeit_for(self._index, answer)
        self._left_s -= answer["cpu_s"]
        return answer

    def _register(self, state: Any) -> None:
        self._ask("register", state, self._settings["startup_s"])

    def _move(self, observation: Any) -> str:
        settings = self._settings
        limit_s = settings["move_s"]
        if self._warnings == settings["warnings"]:  # one more loses, so it is a timeout
            limit_s = min(limit_s, settings["warning_s"])
        answer = self._ask("move", observation, limit_s)
        if answer["cpu_s"] > settings["warning_s"]:
            self._warnings = min(self._warnings + 1, settings["warnings"])
        move = answer["move"]
        legal = member(observation, "get_legal_actions")(self._index)
        if move not in legal:
            reason = f"Agent {self._index} chose {move!r:.80}. Its legal actions are {', '.join(legal)}."
            say(invalid=self._index % 2, reason=reason)
            raise TeamForfeits(self._index, "makes an illegal move")
        return str(move)


class MazeDisplay:
    """Takes the place of the contest's graphics, and shows a frame whenever all agents have moved."""

    def __init__(self, length: int) -> None:
        self._moves_left = length
        self._moves = 0

    def initialize(self, data: Any, *_: Any) -> None:
        walls = data.layout.walls
        rows = ["".join("#" if walls[x][y] else " " for x in range(walls.width)) for y in range(walls.height)]
        self.show(data, walls=rows)

    def update(self, data: Any) -> None:
        self._moves_left -= 1
        self._moves += 1
        if self._moves % AGENTS == 0 and self._moves_left:
            self.show(data)

    def finish(self) -> None:
        pass

    def show(self, data: Any, **more: Any) -> None:
        """Places are [x, y] from the bottom left, as in the contest."""
        agents = [
            {
                "at": [int(each) for each in agent.configuration.pos],
                "faces": agent.configuration.direction,
                "is_pacman": member(agent, "is_pacman"),
                "scared": member(agent, "scared_timer"),
                "carries": getattr(agent, contest.spelling(agent, "num_carrying"), 0),
            }
            for agent in member(data, "agent_states")
        ]
        food = member(data.food, "as_list")()
        frame = {"agents": agents, "food": food, "capsules": data.capsules, "score": data.score}
        say(show=frame | {"moves_left": self._moves_left} | more)


def layout_for(setting: str, seed: int) -> Any:
    names = [each.strip().removesuffix(".lay") for each in setting.split(",")]
    files = {path.stem: path for path in sorted(Path("layouts").glob("*.lay"))}
    for name in names:
        if name not in files and not re.fullmatch(r"RANDOM\d{0,18}", name):
            sys.exit(f"The setting layout has {name!r:.80}. Use RANDOM, or one of: {', '.join(files)}.")
    chance = random.Random(f"maze {seed}")  # apart from the noise, since teams see the maze
    name = chance.choice(names)
    if name in files:
        text = files[name].read_text(encoding="utf-8")
    else:
        maze_seed = int(name.removeprefix("RANDOM") or 0) or chance.randint(1, 99_999_999)
        text = member(contest.module("maze_generator"), "generate_maze")(maze_seed)
    rows = [row.strip() for row in text.strip().splitlines()]
    Layout = contest.module("layout").Layout
    takes_a_name = any("name" in each.lower() for each in inspect.signature(Layout).parameters)
    return Layout(name, rows) if takes_a_name else Layout(rows)


def create_teams(limit_s: float) -> list[TeamForfeits]:
    say(ask=[{"seat": seat, "args": ["create", seat, ""], "limit_s": limit_s} for seat in (0, 1)])
    answers = [json.loads(input()) for _ in (0, 1)]
    return [forfeit_for(seat, answer) for seat, answer in enumerate(answers) if "fault" in answer]


def main() -> None:
    table = json.loads(input())
    settings = table["settings"]
    layout = layout_for(settings["layout"], table["seed"])
    random.seed(str(table["seed"]))  # as by capture.py --setRandomSeed
    rules = capture.CaptureRules()
    display = MazeDisplay(settings["length"])
    agents = [AgentProxy(index, settings) for index in range(AGENTS)]
    # The last two leave agents unmuted, and leave limits and exceptions to the proxies.
    game = member(rules, "new_game")(layout, agents, display, settings["length"], False, False)
    say(clock={})
    if forfeits := create_teams(settings["startup_s"]):
        display.initialize(game.state.data)
    else:
        try:
            game.run(**{"delay": 0} if "delay" in inspect.signature(game.run).parameters else {})
        except TeamForfeits as forfeit:
            forfeits = [forfeit]
    if len(forfeits) == 1:
        member(rules, "agent_crash")(game, forfeits[0].index)
    data = game.state.data
    display.show(data, forfeits=[{"seat": each.index % 2, "what": each.what} for each in forfeits])
    say(scores=[data.score, -data.score])


if __name__ == "__main__":
    main()
