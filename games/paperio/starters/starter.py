import json
import sys

TURNS = ["up", "right", "down", "left"]
moves = 0


# Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
def decide(me, params):
    global moves
    moves += 1
    side = 3 if moves > 8 else 2  # a small square, and then a larger one
    print("at", me["position"], file=sys.stderr)  # stderr is your private log
    return TURNS[(moves - 1 if moves <= 8 else moves - 9) // side % 4]


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "tick":
        params = message["params"]
        print(json.dumps({"command": decide(params["players"]["i"], params)}), flush=True)
