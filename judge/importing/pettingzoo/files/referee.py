"""Plays a PettingZoo environment, which environment.json names. Each agent is a seat."""

import base64
import io
import json
import os
import sys
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
TO_JUDGE = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # all that the environment prints goes to the log
ENVIRONMENT = json.loads(Path("environment.json").read_text(encoding="utf-8"))
MAX_PICTURE_PIXELS = 800  # on its longer side
POKER_FACTS = ("hand", "public_card", "public_cards", "all_chips", "stakes", "pot")


def say(**line: Any) -> None:
    print(json.dumps(line, separators=(",", ":"), default=plain), file=TO_JUDGE, flush=True)


def plain(value: Any) -> Any:
    """One of numpy's values for JSON. Truth values become 0 and 1, which bots in every language can add."""
    return (value.astype(np.int8) if value.dtype == bool else value).tolist()


def make_env(seats: int, settings: dict[str, Any]) -> Any:
    module = import_module(ENVIRONMENT["module"])
    arguments = ENVIRONMENT["arguments"] | {name: settings[name] for name in ENVIRONMENT["settings"]}
    if ENVIRONMENT["seats_argument"]:
        arguments[ENVIRONMENT["seats_argument"]] = seats
    if settings["pictures_mb"]:
        arguments["render_mode"] = "rgb_array"
    elif "ansi" in module.raw_env.metadata["render_modes"]:
        arguments["render_mode"] = "ansi"
    try:
        env = module.env(**arguments)
    except (AssertionError, ValueError) as error:
        sys.exit(f"PettingZoo refuses these settings: {error}")
    if len(env.possible_agents) != seats:
        sys.exit(f"With these settings there are {len(env.possible_agents)} agents, for {seats} seats.")
    return env


def cards_seen_by(env: Any, seat: int) -> str | None:
    """What one seat knows of a card game, from the library under PettingZoo. None for any other game."""
    inner = env.unwrapped
    if hasattr(inner, "hanabi_env"):
        return str(inner.hanabi_env.game_state.observation_string(seat))
    if hasattr(inner, "_name_to_int") and hasattr(inner, "env"):
        facts = inner.env.get_state(seat)["raw_obs"]
        lines = [f"{name}: {json.dumps(facts[name], default=plain)}" for name in POKER_FACTS if name in facts]
        return "\n".join(lines).replace('"', "")
    return None


class ZooFrames:
    """Shows the environment's own rendering.

    Whenever half of the room that was left for pictures is used, they are drawn half as often.
    """

    def __init__(self, env: Any, pictures_mb: float) -> None:
        self._env = env
        self._room = pictures_mb * 2**20
        self._thin_out_at = self._room / 2
        self._every = 1
        self._count = 0

    def show(self, caption: str, is_last: bool = False) -> None:
        told = {"caption": caption}
        frame = told | self._rendering(is_last)
        seen = [cards_seen_by(self._env, seat) for seat in range(len(self._env.possible_agents))]
        if None in seen:
            say(show=frame)
        else:  # the rendering has every hand face up
            say(show=frame, views=[told | {"text": text} for text in seen], public=told)

    def _rendering(self, is_last: bool) -> dict[str, Any]:
        mode = self._env.unwrapped.render_mode
        self._count += 1
        if mode == "ansi":
            return {"text": self._env.render()}
        is_due = self._room > 0 and self._count % self._every == 0
        if mode != "rgb_array" or not (is_due or is_last):
            return {}
        picture = base64.b64encode(png_of(self._env.render())).decode()
        self._room -= len(picture)
        if self._room < self._thin_out_at:
            self._thin_out_at /= 2
            self._every *= 2
        return {"drawing": {"type": "image/png", "base64": picture}}


def png_of(pixels: Any) -> bytes:
    pygame = import_module("pygame")
    height, width, _ = pixels.shape
    surface = pygame.image.frombytes(pixels.astype(np.uint8).tobytes(), (width, height), "RGB")
    if max(height, width) > MAX_PICTURE_PIXELS:
        surface = pygame.transform.scale_by(surface, MAX_PICTURE_PIXELS / max(height, width))
    pygame.image.save(surface, file := io.BytesIO(), "picture.png")
    return file.getvalue()


class ZooMatch:
    def __init__(self, seats: int, settings: dict[str, Any]) -> None:
        self.env = make_env(seats, settings)
        self.is_stopped = False
        self._frames = ZooFrames(self.env, settings["pictures_mb"])
        self._moves_left = settings["max_moves"]
        self._rewards = [0.0] * seats
        self._failed: set[int] = set()
        self._untold: list[str] = []  # what has happened since the last frame

    def play_episode(self, seed: int) -> None:
        env = self.env
        env.reset(seed=seed % 2**31 if hasattr(env.unwrapped, "hanabi_env") else seed)  # OpenSpiel's limit
        self._frames.show(f"{{{env.possible_agents.index(env.agent_selection)}}} starts.")
        for agent in env.agent_iter():
            seat = env.possible_agents.index(agent)
            observation, reward, is_terminated, is_truncated, info = env.last()
            is_live = not (is_terminated or is_truncated)
            if is_live and self._untold and self._is_new_round(agent):
                self._show_moves()
            action = self._action_of(seat, observation, reward, info) if is_live else None
            if is_live and action is None:
                break
            self._rewards[seat] += float(reward)
            env.step(action)
        for agent in env.agents:  # some are left if the match was stopped
            self._rewards[env.possible_agents.index(agent)] += float(env._cumulative_rewards[agent])

    def _is_new_round(self, agent: str) -> bool:
        """Whether the moves so far may be shown. Where all agents move at once, all must have moved."""
        return not self.env.metadata.get("is_parallelizable") or agent == self.env.agents[0]

    def _show_moves(self, is_last: bool = False) -> None:
        self._frames.show(" ".join(self._untold), is_last)
        self._untold.clear()

    def _action_of(self, seat: int, observation: Any, reward: float, info: Any) -> int | None:
        """The action that a seat takes, or None if the match stops here."""
        if not self._moves_left:
            self._untold.append("The limit on moves is reached.")
            self.is_stopped = True
            return None
        self._moves_left -= 1
        mask = info.get("action_mask")
        if isinstance(observation, dict) and "action_mask" in observation:
            mask = observation["action_mask"]
        count = self.env.action_space(self.env.agent_selection).n
        actions = list(range(count)) if mask is None else np.flatnonzero(mask).tolist()
        if seat not in self._failed:
            say(ask=[{"seat": seat, "args": [observation, actions, reward, seat]}])
            action = self._judged(seat, json.loads(input()), actions)
            if action is not None:
                return action
            self._failed.add(seat)
        self.is_stopped = mask is not None or len(self._failed) == len(self._rewards)
        return None if self.is_stopped else 0

    def _judged(self, seat: int, answer: dict[str, Any], actions: list[int]) -> int | None:
        if "fault" in answer:
            self._untold.append(f"{{{seat}}} fails.")
            return None
        move = answer["move"]
        if type(move) not in (int, float) or move not in actions:
            say(
                invalid=seat,
                reason=f"think returned {json.dumps(move):.80}. The legal actions are {actions}.",
            )
            self._untold.append(f"{{{seat}}} gives an illegal action.")
            return None
        action = int(move)
        name = ENVIRONMENT["action_names"].get(str(action))
        self._untold.append(f"{{{seat}}} plays {action} ({name})." if name else f"{{{seat}}} plays {action}.")
        return action

    def show_scores(self, is_last: bool) -> None:
        listed = ", ".join(f"{{{seat}}} has {score:g}" for seat, score in enumerate(self.scores()))
        self._untold.append(f"{listed}.")
        self._show_moves(is_last)

    def scores(self) -> list[float]:
        """The sums of the rewards. A seat that has failed is 1 below the lowest, as by PettingZoo's -1."""
        penalty = min(self._rewards) - 1
        scores = [penalty if seat in self._failed else each for seat, each in enumerate(self._rewards)]
        return [int(each) if each.is_integer() else each for each in scores]


def main() -> None:
    table = json.loads(input())
    match = ZooMatch(table["seats"], table["settings"])
    seed = table["seed"]
    later_seeds = Random(seed)
    for episodes_left in reversed(range(table["settings"]["episodes"])):
        match.play_episode(seed)
        match.show_scores(is_last=match.is_stopped or not episodes_left)
        if match.is_stopped:
            break
        seed = later_seeds.getrandbits(52)
    say(scores=match.scores())


if __name__ == "__main__":
    main()
