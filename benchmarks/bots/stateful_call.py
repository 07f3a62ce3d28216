"""What a stateful bot's call costs in a whole match, against the same lines through a bare pipe."""

import os
import statistics
import tempfile
import time
from pathlib import Path

import msgspec

from benchmarks.bots.sandbox_overhead import Bare
from benchmarks.tools import use_one_core
from games import load_game
from judge.matches.arena import Arena
from judge.matches.bots.admitting import read_upload
from judge.matches.replays import Replayer, unpack
from judge.matches.seats.programs import wiring_of
from judge.matches.seats.stateful import line_of
from judge.matches.values import Match
from sandbox import Launch, Site
from submissions import Workshop

BOTS = {
    "bot.js": 'function think() { return "charge"; }',
    "bot.py": 'def think(*given):\n    return "charge"',
}
SHORT = 1
LONG = 11
REPEATS = 21


def bare_s(launch: Launch, lines: list[tuple[int, bytes]]) -> float:
    started = time.perf_counter()
    seats = [Bare(launch), Bare(launch)]
    for seat, line in lines:
        os.write(seats[seat].stdin, line)
        assert os.read(seats[seat].stdout, 100) == b'"charge"\n'
    for each in seats:
        each.close()
    return time.perf_counter() - started


def measure(arena: Arena, name: str) -> None:
    """A short match is taken from a long one, which leaves the calls without the starts."""
    game = load_game("duragonball")
    took = {}
    for rounds in (SHORT, LONG) * REPEATS:
        match = Match.of(game, msgspec.to_builtins(game.settings(rounds=rounds, stateful=True)))
        source = read_upload(match.played_game(), name, BOTS[name].encode())
        match = msgspec.structs.replace(match, programs=(arena.workshop.keep(source),) * 2)
        launch = arena.workshop.build(source, 256, wiring_of(match.played_game())).launch
        started = time.perf_counter()
        result = arena.play_one(match)
        judged_s = time.perf_counter() - started
        lines = [(ask.seat, line_of(ask)) for ask, _, _ in Replayer(unpack(result.replay)).questions()]
        took.setdefault(rounds, []).append((len(lines), judged_s, bare_s(launch, lines)))
    short, long = ([statistics.median(each) for each in zip(*took[key], strict=True)] for key in took)
    calls, judged_s, piped_s = (more - less for more, less in zip(long, short, strict=True))
    piped_us = 1e6 * piped_s / calls
    judged_us = 1e6 * judged_s / calls
    print(f"{name}  bare {piped_us:.0f} us a call, judged {judged_us - piped_us:+.0f} us")


if __name__ == "__main__":
    use_one_core()
    with tempfile.TemporaryDirectory() as folder, Arena(Workshop(Site(Path(folder)))) as arena:
        for each in BOTS:
            measure(arena, each)
