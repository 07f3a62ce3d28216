"""Runs one team as capture.py would, in the team's own sandbox.

The referee sends states as pickles, so that a team gets the contest's own objects. Answers are plain JSON.
"""

import base64
import os
import pickle
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

TEAM_FILE = Path(os.environ["JUDGE_BOT_FILE"]).resolve()
# As under capture.py, the contest's modules come first, and a team's own last.
own_folders = [each for each in sys.path if TEAM_FILE.is_relative_to(Path(each).resolve())]
sys.path[:] = [each for each in sys.path if each not in own_folders] + own_folders

import pacman_contest as contest  # type: ignore[import-not-found]  # noqa: E402

sys.path.insert(0, str(contest.HOME))
GameState = contest.module("capture").GameState
CaptureAgent = contest.module("capture_agents").CaptureAgent


def load_team() -> Any:
    name = "team" if TEAM_FILE.stem in {*sys.modules, *sys.stdlib_module_names} else TEAM_FILE.stem
    spec = spec_from_file_location(name, TEAM_FILE)
    assert spec and spec.loader
    sys.modules[name] = loaded = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    if not hasattr(loaded, contest.spelling(loaded, "create_team")):
        usual = contest.spelling(contest.module("baseline_team"), "create_team")
        sys.exit(f"{TEAM_FILE.name} defines no function called {usual}.")
    return loaded


team = load_team()
agents: dict[int, Any] = {}


def think(request: str, index: int, pickled_state: str) -> Any:
    if request == "create":  # `index` is the team's first agent
        first, second = contest.member(team, "create_team")(index, index + 2, index == 0)[:2]
        agents.update({index: first, index + 2: second})
        return None
    agent = agents[index]
    state = pickle.loads(base64.b64decode(pickled_state))
    if request == "move":
        return contest.member(agent, "get_action")(observed_by(agent, state))
    GameState().initialize(state.data.layout, len(agents) * 2)  # which tells the rules how much food wins
    if register := getattr(agent, contest.spelling(CaptureAgent, "register_initial_state"), None):
        register(state)
    return None


def observed_by(agent: Any, observation: Any) -> Any:
    """Calls an agent's own observation function, which a learning agent may have.

    The referee has made the observation already, so making it again changes nothing meanwhile.
    """
    name = contest.spelling(CaptureAgent, "observation_function")
    if getattr(type(agent), name, None) in (None, getattr(CaptureAgent, name)):
        return observation
    maker = contest.spelling(GameState, "make_observation")
    original = getattr(GameState, maker)
    setattr(GameState, maker, lambda state, index: state)
    try:
        return getattr(agent, name)(observation)
    finally:
        setattr(GameState, maker, original)
