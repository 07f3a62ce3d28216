# question is "buy", "upgrade" or "sell". Return True or False; to "sell", True or one of your lands.
def think(question, land, state):
    if question == "sell":
        return True  # the cheapest
    left = state["cash"][state["me"]] - state["amount"]
    return left >= (5 if question == "buy" else 10)
