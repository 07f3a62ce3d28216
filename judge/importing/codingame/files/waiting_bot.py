"""Answers WAIT, whatever it is sent. It knows nothing of this game, so replace it with a bot that does."""

import os
import select

while True:
    # With no new input, the game must be waiting for a further line.
    has_input = select.select([0], [], [], 0.05)[0]
    if has_input and not os.read(0, 1 << 20):
        break
    print("WAIT", flush=True)
