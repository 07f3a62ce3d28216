# Called after each roll. Return "roll" or "hold".
def think(pot, score, rivals, turns_left):
    return "hold" if pot >= 10 else "roll"
