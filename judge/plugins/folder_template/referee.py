"""Roll a die as often as you dare. It reads and writes lines of JSON, and its log belongs on stderr."""

import json
from random import Random
from typing import Any


def say(**line: Any) -> None:
    print(json.dumps(line), flush=True)


def play_turn(seat: int, scores: list[int], turns_left: int, dice: Random) -> tuple[int, str]:
    """Returns the points gained, and what happened."""
    pot = 0
    while (roll := dice.randint(1, 6)) != 1:
        pot += roll
        say(show={"caption": f"{{{seat}}} rolls a {roll}, so the pot is {pot}."})  # a person decides by this
        say(ask=[{"seat": seat, "args": [pot, scores[seat], scores[:seat] + scores[seat + 1 :], turns_left]}])
        answer = json.loads(input())  # one line for each seat that was asked
        if "fault" in answer:  # it crashed, or took too long
            return 0, "fails"
        if answer["move"] == "hold":
            return pot, f"holds at {pot}"
        if answer["move"] != "roll":  # a move may be any JSON value
            say(invalid=seat, reason='think must return "roll" or "hold".')
            return 0, "fails"
    return 0, f"rolls a one, and loses {pot}"


def main() -> None:
    table = json.loads(input())
    scores = [0] * table["seats"]
    dice = Random(table["seed"])  # all chance comes from the seed
    for turns_left in reversed(range(table["settings"]["turns"])):
        for seat in range(table["seats"]):
            gain, story = play_turn(seat, scores, turns_left, dice)
            scores[seat] += gain
            say(show={"caption": f"{{{seat}}} {story}, and has {scores[seat]}."})
    say(scores=scores)


if __name__ == "__main__":
    main()
