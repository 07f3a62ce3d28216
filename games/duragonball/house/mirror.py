# Does whatever the opponent did last.
def think(hp, mp, you_hp, you_mp, history, old_games):
    return history[-1][1] if history else "charge"
