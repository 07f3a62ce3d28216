n = int(input())  # the board is n by n
v = int(input())  # digits run from 2 to v + 1
snake = input()  # the head first

# A spiral out from the centre. It ignores the digits: that is yours to improve.
moves = []
for run in range(2 * n):
    moves += "RULD"[run % 4] * (run // 2 + 1)
moves = moves[: n * n - 1]

print(len(moves))
for move in moves:
    print(move)
