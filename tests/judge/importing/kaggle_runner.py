"""Plays given moves with Kaggle's own runner, and nothing of judge's. JSON goes in, and JSON comes out."""

import json
import random
import sys
import time

import kaggle_environments.agent
from kaggle_environments import make

kaggle_environments.agent.perf_counter = time.thread_time  # or a busy machine would use up overage time
match = json.load(sys.stdin)
seen = [[] for _ in match["moves"]]


def agent_for(seat):
    moves = iter(match["moves"][seat])

    def agent(observation, configuration):
        seen[seat].append(json.loads(json.dumps([observation, configuration])))
        answer = next(moves)
        return answer["move"]  # an answer without one is a crash

    return agent


configuration = match["configuration"]
keys = make(match["name"]).specification.configuration
configuration |= {key: match["seed"] for key in ("seed", "randomSeed") if key in keys}
random.seed(match["seed"])
env = make(match["name"], configuration)
last = env.run([agent_for(seat) for seat in range(len(seen))])[-1]
print(json.dumps({"rewards": [each.reward for each in last], "seen": seen}))
