"""Makes the move that leaves the most empty cells. Among equal moves, it keeps its tiles at the top left."""

PREFERENCE = {"up": 3, "left": 2, "right": 1, "down": 0}


def think(turn):
    moves = turn["state"]["moves"]
    return max(moves, key=lambda move: (move["empty_cells"], PREFERENCE[move["name"]]))["action"]
