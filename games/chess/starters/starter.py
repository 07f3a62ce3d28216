import sys

WORTH = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
turns = 0


# Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
# milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
def choose(fen, moves, clock_ms):
    global turns
    turns += 1
    best = max(moves, key=lambda move: gain(fen, move))
    return best if gain(fen, best) else moves[7 * turns % len(moves)]  # the best capture, or else any move


def gain(fen, move):
    return WORTH.get(piece_at(fen, move[2:4]).lower(), 0)


# The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or "." for none.
def piece_at(fen, square):
    squares = "".join("." * int(each) if each.isdigit() else each for each in fen.split()[0])
    return squares[9 * (8 - int(square[1])) + ord(square[0]) - ord("a")]


# The rest speaks UCI, and needs no change.
options = {}
for line in sys.stdin:
    command, *words = line.split()
    if command == "uci":
        print("option name CurrentFEN type string\noption name LegalMoves type string\nuciok", flush=True)
    elif command == "isready":
        print("readyok", flush=True)
    elif command == "setoption":
        options[words[1]] = words[3:]
    elif command == "go":
        fen, clock = " ".join(options["CurrentFEN"]), options["CurrentFEN"][1] + "time"
        clock_ms = int(words[words.index(clock) + 1]) if clock in words else 0
        print("bestmove", choose(fen, options["LegalMoves"], clock_ms), flush=True)
    elif command == "quit":
        break
