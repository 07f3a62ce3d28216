"""Walks at random until it is stuck."""

import os
import random

STEPS = {"L": -1, "R": 1, "U": -1j, "D": 1j}

chance, half = random.Random(os.environ.get("JUDGE_SEED")), int(input()) // 2
free = {complex(x, y) for x in range(-half, half + 1) for y in range(-half, half + 1)} - {0}
head, moves = 0, []
while ways := [letter for letter, step in STEPS.items() if head + step in free]:
    moves.append(chance.choice(ways))
    head += STEPS[moves[-1]]
    free.remove(head)
print(len(moves), *moves, sep="\n")
