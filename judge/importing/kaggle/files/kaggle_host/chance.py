"""Makes random numbers repeatable, even in code that seeds its generators from the system."""

import random
from typing import Any


def take_all_chance_from(seed: int) -> None:
    """Seeds the global generator, and each later `random.Random()` that is given no seed."""
    random.seed(seed)
    seeds = random.Random(f"generators {seed}")
    usual_seed = random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        usual_seed(self, seeds.getrandbits(256) if a is None else a, version)

    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
