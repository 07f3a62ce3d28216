"""Takes a small bite of the nearest land that is not its own, and runs home when anyone comes close."""

import json
import os
import random
import sys
from collections import deque

STEPS = {"left": (-30, 0), "right": (30, 0), "up": (0, 30), "down": (0, -30)}
REVERSE = {"left": "right", "right": "left", "up": "down", "down": "up"}
BITE = 5

chance = random.Random(os.environ.get("JUDGE_SEED"))


def way_to(me, is_goal):
    """The commands of a shortest way that avoids the walls and its own trail."""
    names = chance.sample(list(STEPS), 4)
    start = tuple(me["position"])
    seen, queue = {start, *map(tuple, me["lines"])}, deque([(start, [me["direction"]])])
    while queue:
        (x, y), way = queue.popleft()
        for name in names:
            cell = x + STEPS[name][0], y + STEPS[name][1]
            if REVERSE[name] != way[-1] and cell not in seen and min(cell) > 0 and max(cell) < 930:
                if is_goal(cell):
                    return [*way[1:], name]
                seen.add(cell)
                queue.append((cell, [*way, name]))
    return ["up"]


def decide(players):
    me = players.pop("i")
    land = set(map(tuple, me["territory"]))
    home = way_to(me, land.__contains__)
    gaps = [
        abs(x - each["position"][0]) + abs(y - each["position"][1])
        for each in players.values()
        for x, y in me["lines"]
    ]
    if len(me["lines"]) >= BITE or min(gaps, default=9999) < 30 * (len(home) + 4):
        return home[0]
    return way_to(me, lambda cell: cell not in land)[0]


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "tick":
        print(json.dumps({"command": decide(message["params"]["players"])}), flush=True)
