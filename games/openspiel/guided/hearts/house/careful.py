"""Passes its highest cards. Plays the highest card that cannot take the trick, or else its lowest."""


def think(turn):
    state = turn["state"]
    moves = sorted(state["moves"], key=lambda move: move["rank"])
    if state["to_pass"]:
        return moves[-1]["action"]
    losing = [move for move in moves if is_beaten(move, state["trick"])]
    return (losing[-1] if losing else moves[0])["action"]


def is_beaten(move, trick):
    if not trick:
        return False
    if move["suit"] != trick[0]["suit"]:
        return True
    return any(card["suit"] == move["suit"] and card["rank"] > move["rank"] for card in trick)
