"""`botjudge.env` against a bare loop over the same referee, on random games of Connect Four."""

import time
from random import Random
from statistics import median
from types import SimpleNamespace

import botjudge

NAME = "openspiel.connect_four"
GAME = botjudge.load_game(NAME)
SETTINGS = GAME.settings()
GAMES = 50
ROUNDS = 60  # the loops take turns, so that a busy machine slows all alike
TARGET = 0.8


def bare_loop(seed: int, chance: Random) -> list[float]:
    """The referee makes each bot's input. Nothing is copied, and no answer is checked."""
    table = SimpleNamespace(settings=SETTINGS, seats=2, seed=seed, opening="", live=True, watched=False)
    referee = GAME.referee(table)
    try:
        calls = next(referee)
        while True:
            calls = referee.send([chance.choice(call.args[0]["actions"]) for call in calls])
    except StopIteration as end:
        return end.value.scores


def with_env(seed: int, chance: Random) -> list[float]:
    """Each input is read, as a bot reads it."""
    env = botjudge.env(NAME, seed=seed)
    while env.scores is None:
        env.step([chance.choice(each.input[0]["actions"]) for each in env.questions])
    return env.scores


def main() -> None:
    times_s = {bare_loop: [], with_env: []}
    for number in range(ROUNDS):
        results = []
        for play, own_times_s in times_s.items():
            chance = Random(number)
            started = time.process_time()
            results.append([play(seed, chance) for seed in range(GAMES)])
            own_times_s.append(time.process_time() - started)
        assert results[0] == results[1]
    for play, own_times_s in times_s.items():
        share = median(bare_s / own_s for bare_s, own_s in zip(times_s[bare_loop], own_times_s, strict=True))
        print(f"{play.__name__:17} {GAMES / median(own_times_s):6,.0f} games a CPU second  {share:4.0%}")
    print(f"The target for with_env is {TARGET:.0%}.")


if __name__ == "__main__":
    main()
