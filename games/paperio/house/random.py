"""Wanders at random, and avoids only the walls and its own trail."""

import json
import os
import random
import sys

STEPS = {"left": (-30, 0), "right": (30, 0), "up": (0, 30), "down": (0, -30)}
REVERSE = {"left": "right", "right": "left", "up": "down", "down": "up"}

chance = random.Random(os.environ.get("JUDGE_SEED"))
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "tick":
        me = message["params"]["players"]["i"]
        x, y = me["position"]
        safe = [
            name
            for name, (dx, dy) in STEPS.items()
            if REVERSE[name] != me["direction"]
            and 0 < x + dx < 930
            and 0 < y + dy < 930
            and [x + dx, y + dy] not in me["lines"]
        ]
        print(json.dumps({"command": chance.choice(safe or ["up"])}), flush=True)
