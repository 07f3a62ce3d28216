"""A match as a PettingZoo environment. Only `botjudge.pettingzoo_env` imports this, and so PettingZoo."""

import inspect
import operator
from collections.abc import Callable, Iterable
from importlib import import_module
from random import Random
from typing import Any

import msgspec
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from botjudge.training.questions import EnvQuestion, as_after_json
from botjudge.training.stepping import Env, IllegalAnswer
from games import Fault, Move
from games.openspiel import parameters
from games.openspiel.catalogue import PREFIX
from judge.errors import InputError
from judge.matches.values import SEED_BITS

_MOST_EMPTY_MATCHES = 100
_ILLEGAL = Fault("invalid_move")


class ZooEnv(AECEnv):  # type: ignore[misc]
    """An episode is a match, and an agent's reward is its score, at the end.

    `moves` has the move of each action. `observer_source` is the text of a module whose `observe` gives the
    numbers that an agent sees, for a bot to take along. It is None if the caller gave that function.
    """

    def __init__(self, env: Env, observe: Callable[..., Any] | None, moves: Iterable[Move] | None) -> None:
        super().__init__()
        self._env = env
        self._seeds = Random()
        self.metadata = {"name": env.game.name, "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        self.possible_agents = [f"player_{seat}" for seat in range(env.seats)]
        self.moves: list[Move] = _all_moves(env) if moves is None else as_after_json(list(moves))
        self._actions = {_key_of(move): action for action, move in enumerate(self.moves)}
        if not self.moves or len(self._actions) < len(self.moves):
            raise InputError("`moves` must list each move of the game once.")
        self._begin(env.seed)
        self.observer_source: str | None = None
        if observe is None:
            observer = import_module(_usual_observer(env))
            self.observer_source = inspect.getsource(observer)
            observe = observer.observe
        self._observe: Callable[..., Any] = observe
        self._shape = self._numbers_for(env.questions[0]).shape
        self.action_spaces = {agent: spaces.Discrete(len(self.moves)) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}

    def _new_observation_space(self) -> spaces.Dict:
        return spaces.Dict(
            observation=spaces.Box(-np.inf, np.inf, self._shape, np.float32),
            action_mask=spaces.Box(0, 1, (len(self.moves),), np.int8),
        )

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        """Begins the match that `botjudge.play` plays with this seed. Later seeds follow from it."""
        if seed is None:
            seed = self._seeds.getrandbits(SEED_BITS)
        else:
            self._seeds.seed(operator.index(seed))
        self._begin(seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._seen = {agent: np.zeros(self._shape, np.float32) for agent in self.agents}
        self._skip_agent_selection = None
        self._answers: list[Any] = []  # so far in this turn
        self._select_next()

    def _begin(self, seed: int) -> None:
        """Begins a match that has a decision in it. Chance alone may end one."""
        for _ in range(_MOST_EMPTY_MATCHES):
            self._env.reset(seed)
            self._answer_automatic_turns()
            if self._env.questions:
                return
            seed = self._seeds.getrandbits(SEED_BITS)
        raise InputError(f"{self._env.game.title} asks nothing, so there is nothing to learn.")

    def observe(self, agent: str) -> dict[str, Any]:
        """The numbers of the agent's latest question. Only the agent that is to move has legal actions."""
        mask = np.zeros(len(self.moves), np.int8)
        if agent == self.agent_selection and self._env.questions:
            mask[self._legal_actions] = 1
        return {"observation": self._seen[agent].copy(), "action_mask": mask}

    def step(self, action: Any) -> None:
        """An action that the mask forbids is a fault, and costs what it would in a real match."""
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        if not self.action_spaces[agent].contains(action):
            last = len(self.moves) - 1
            raise InputError(f"An action is a whole number from 0 to {last}, not {action!r:.80}.")
        self._answers.append(self.moves[action] if action in self._legal_actions else _ILLEGAL)
        if len(self._answers) == len(self._env.questions):
            self._play_turn()
        if self._env.scores is None:
            self._select_next()
        else:
            self._end(self._env.scores)

    def close(self) -> None:
        self._env.close()

    def render(self) -> None:
        """Draws nothing. To watch a bot, play a match with it and view the replay."""

    def _play_turn(self) -> None:
        env = self._env
        answers = dict(zip((each.seat for each in env.questions), self._answers, strict=True))
        self._answers = []
        while True:
            try:
                env.step(answers.values())
                break
            except IllegalAnswer as error:  # in a game that lists no legal moves
                answers[error.seat] = _ILLEGAL
        self._answer_automatic_turns()

    def _answer_automatic_turns(self) -> None:
        env = self._env
        while env.questions and all(each.is_automatic for each in env.questions):
            env.step([each.legal[0] for each in env.questions if each.legal])

    def _select_next(self) -> None:
        question = self._env.questions[len(self._answers)]
        numbers = self._numbers_for(question)
        if numbers.shape != self._shape:
            raise InputError(
                f"`observe` must keep one shape, but gave {self._shape} and then {numbers.shape}."
            )
        self.agent_selection = self.possible_agents[question.seat]
        self._seen[self.agent_selection] = numbers
        self._legal_actions = self._actions_of(question)

    def _actions_of(self, question: EnvQuestion) -> list[int]:
        if question.legal is None:
            return list(range(len(self.moves)))
        keys = map(_key_of, question.legal)
        actions = [self._actions[key] for key in keys if key in self._actions]
        if not actions:
            raise InputError(f"`moves` has none of this turn's legal moves: {question.legal!r:.200}.")
        return actions

    def _numbers_for(self, question: EnvQuestion) -> Any:
        given = question.input
        arguments = [given] if isinstance(given, str) else given
        return np.array(self._observe(*arguments), np.float32, ndmin=1)

    def _end(self, scores: list[float]) -> None:
        sign = -1.0 if self._env.game.lower_is_better else 1.0
        self.rewards = {agent: sign * score for agent, score in zip(self.agents, scores, strict=True)}
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()


def _key_of(move: Move) -> bytes:
    """A move as JSON, in which true and 1 differ."""
    return msgspec.json.encode(move, order="sorted")


def _spiel_game(env: Env) -> Any:
    """OpenSpiel's own game, or None for a game that is not one of those."""
    if not env.game.name.startswith(PREFIX):
        return None
    return parameters.load(env.game.name.removeprefix(PREFIX), env.settings["parameters"], env.seats, 1)


def _all_moves(env: Env) -> list[Move]:
    if game := _spiel_game(env):
        return list(range(game.num_distinct_actions()))
    listed = env.game.question.choices if env.game.question else ()
    if isinstance(listed, str) or len(listed) < 2:
        raise InputError(f"{env.game.title} has no list of all its moves. Give one as `moves`.")
    return list(as_after_json(listed))


def _usual_observer(env: Env) -> str:
    """The name of the module that observes this game."""
    game = _spiel_game(env)
    if not game:
        raise InputError(
            f"{env.game.title} has no numeric observation of its own. Give `observe`, a function that takes a"
            " bot's input, as `think` does, and returns numbers."
        )
    kind = game.get_type()
    can_be_rebuilt = parameters.is_perfect(kind) and kind.chance_mode != kind.ChanceMode.SAMPLED_STOCHASTIC
    if can_be_rebuilt and kind.provides_observation_tensor:
        return "botjudge.training.spiel_tensor"
    return "botjudge.training.spiel_text"
