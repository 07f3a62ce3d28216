# Keeps enough cash for the three worst tolls on the board.
def think(question, land, state):
    me = state["me"]
    lands = zip(state["price"], state["level"], state["owner"], strict=True)
    tolls = sorted(state["toll"] * price * level for price, level, owner in lands if owner not in (None, me))
    return question == "sell" or state["cash"][me] - state["amount"] >= sum(tolls[-3:])
