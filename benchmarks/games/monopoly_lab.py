"""The simulator against the plain rules on one core, its memory, and balancing an unfair board."""

import os
import tempfile
import time
from pathlib import Path

from benchmarks.tools import memory_mb, reference_data, timed_judge
from games.monopoly.board import DEFAULT
from games.monopoly.dice import key_of
from games.monopoly.rules import GameState
from games.monopoly.simulator import simulate


def plain_rate(games: int = 1000) -> float:
    started = time.process_time()
    for number in range(games):
        steps = GameState(DEFAULT, key_of(1, number)).play()
        try:
            decision = next(steps)
            while True:
                decision = steps.send(decision.land if decision.question == "sell" else True)
        except StopIteration:
            pass
    return games / (time.process_time() - started)


def main() -> None:
    simulate([DEFAULT], 1, 1)
    plain = plain_rate()
    print(f"plain Python  {plain:9,.0f} games per CPU-s")
    for games in (100_000, 1_000_000):
        started = time.process_time()
        simulate([DEFAULT], games, 1, jobs=1)
        rate = games / (time.process_time() - started)
        print(f"{games:<13,} {rate:9,.0f} a CPU-s, {rate / plain:.0f} x; {memory_mb(os.getpid()):.0f} MB")
    config = reference_data() / "monopoly" / "unbalanced.ini"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        common = ("--data", folder / "data", "--seed")
        for seed in (2, 3):
            found, took = timed_judge(
                folder, "monopoly", "balance", config, "--out", folder / "fair.ini", *common, seed
            )
            check, _ = timed_judge(
                folder, "monopoly", "simulate", folder / "fair.ini", "--games", 2_000_000, *common, 99
            )
            spreads = ", ".join(f"{each:.4f}" for each in check["spreads"].values())
            print(f"balance       {took:.0f} s, distance {found['distance']:.2f}; on other games {spreads}")


if __name__ == "__main__":
    main()
