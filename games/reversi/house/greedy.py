"""Turns as many discs as it can."""

import sys


def choose(board, me, moves):
    return max(moves, key=lambda move: len(moves[move]))


def turned_by(move, colour):
    turned = []
    for dx in (-1, 0, 1):
        for dy in (-1, 0, 1):
            run, at = [], (move[0] + dx, move[1] + dy)
            while board.get(at, colour) != colour:
                run.append(at)
                at = at[0] + dx, at[1] + dy
            turned += run if at in board else []
    return turned


def play(move, colour):
    board.update(dict.fromkeys([move, *turned_by(move, colour)], colour))


size, board = 8, {}
for line in sys.stdin:
    command, *words = line.split()
    answer = ""
    if command == "boardsize":
        size = int(words[0])
    elif command == "clear_board":
        middle = size // 2 - 1, size // 2
        board = {(x, y): "white" if x == y else "black" for x in middle for y in middle}
    elif command == "play":
        play((ord(words[1][0]) - ord("a"), int(words[1][1]) - 1), words[0])
    elif command == "genmove":
        empty = [(x, y) for x in range(size) for y in range(size) if (x, y) not in board]
        move = choose(board, words[0], {at: turned for at in empty if (turned := turned_by(at, words[0]))})
        play(move, words[0])
        answer = f"{chr(ord('a') + move[0])}{move[1] + 1}"
    print(f"= {answer}\n", flush=True)
