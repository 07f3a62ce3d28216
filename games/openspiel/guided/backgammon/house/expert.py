"""Judges the position after each move: the race, the points that it holds, and the danger to its blots."""

OFF, BAR = 0, 25
# Of the 36 rolls, how many can move a checker this far on an open board.
ROLLS_FOR = {1: 11, 2: 12, 3: 14, 4: 15, 5: 15, 6: 17, 7: 6, 8: 6, 9: 5, 10: 3, 11: 2, 12: 3}
# What it is worth to hold a point with two checkers or more. Any other point is worth 1.
POINT_WORTH = {1: 0, 2: 2, 3: 4, 4: 6, 5: 8, 6: 8, 7: 5, 8: 4, 9: 3, 18: 2, 20: 4, 21: 3}


def after(checkers, seat, move):
    own, other = list(checkers[seat]), list(checkers[1 - seat])
    for step in move["steps"]:
        own[step["from"]] -= 1
        own[step["to"]] += 1
        if step["hit"]:
            other[BAR - step["to"]] = 0
            other[BAR] += 1
    return own, other


def judge(own, other):
    """How good a position is, in pips, when the opponent is to roll."""
    rivals = [BAR - point for point in range(1, BAR + 1) if other[point]]  # by our numbers for the points
    points = [point for point in range(1, BAR + 1) if own[point]]
    outside_home = sum(own[point] * (point - 6) for point in points if point > 6)
    if not points or max(points) < min(rivals):
        # The checkers have passed each other, so only the race is left.
        return 1000 + 10 * own[OFF] - outside_home - 3 * sum(own[7:])

    worth = sum(point * count for point, count in enumerate(other)) - 0.2 * outside_home
    home_points = sum(count >= 2 for count in own[1:7])
    other_home_points = sum(count >= 2 for count in other[1:7])
    worth += other[BAR] * (2 + home_points**2 / 2) + 2 * own[OFF]
    for point in points:
        if own[point] == 1:
            rolls = sum(ROLLS_FOR.get(point - rival, 0) for rival in rivals)
            worth -= min(rolls, 27) / 36 * (BAR - point + 4 + other_home_points**2 / 2)
        elif point > min(rivals):
            worth += POINT_WORTH.get(point, 1) - 0.5 * max(own[point] - 3, 0)
    return worth


def think(turn):
    state = turn["state"]
    best = max(state["moves"], key=lambda move: judge(*after(state["checkers"], turn["seat"], move)))
    return best["action"]
