"""The sample solution of the original match: a plain spiral that ignores the digits."""

size = int(input())
moves = "".join("LDRU"[run % 4] * (run // 2 + 1) for run in range(2 * size))[: size * size - 1]
print(len(moves), *moves, sep="\n")
