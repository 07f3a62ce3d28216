"""Plays any legal move."""

import os
import random
import sys

chance, moves = random.Random(os.environ.get("JUDGE_SEED")), []
for line in sys.stdin:
    command, *words = line.split()
    if command == "uci":
        print("option name CurrentFEN type string\noption name LegalMoves type string\nuciok", flush=True)
    elif command == "isready":
        print("readyok", flush=True)
    elif command == "setoption" and words[1] == "LegalMoves":
        moves = words[3:]
    elif command == "go":
        print("bestmove", chance.choice(moves), flush=True)
    elif command == "quit":
        break
