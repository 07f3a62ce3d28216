"""Wins a small board when it can, and tries not to send its opponent where the opponent can win one."""

import random

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def can_win(state, small_board, seat):
    """Whether the seat has two marks of a line in this small board, and the third cell is empty."""
    top, left = 3 * (small_board // 3), 3 * (small_board % 3)
    cells = [state["board"][top + cell // 3][left + cell % 3] for cell in range(9)]
    lines = [[cells[cell] for cell in line] for line in LINES]
    return any(line.count(seat) == 2 and None in line for line in lines)


def worth(state, move, seat):
    if state["current_board"] is None:
        return 1 if can_win(state, move["small_board"], seat) else 0
    is_risky = move["gives_choice"] or can_win(state, move["cell"], 1 - seat)
    return 2 * move["wins_board"] - (1 if is_risky else 0)


def think(turn):
    state = turn["state"]
    random.shuffle(state["moves"])
    return max(state["moves"], key=lambda move: worth(state, move, turn["seat"]))["action"]
