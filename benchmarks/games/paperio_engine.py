"""The rules alone, and the whole referee with its messages, on the longest game of the official traces."""

import gzip
import json
import time
from collections.abc import Callable

from benchmarks.tools import reference_data
from games import load_game
from games.paperio import protocol, spawning
from games.paperio.rules import World
from judge.matches.live_match import LiveMatch
from judge.matches.values import Match, Result
from judge.text.validation import game_settings

# The official engine cannot run here. These are its best times for this game on a machine like ours.
OFFICIAL_RULES_S = 1.4
OFFICIAL_WITH_MESSAGES_S = 1.7


def rules_alone(trace: dict) -> None:
    commands = {step["tick"]: step["commands"] for step in trace["steps"]}
    world = World(6)
    spawn = spawning.as_listed([spawning.Spawn(**each) for each in trace["spawns"]])
    while world.tick < trace["max_tick_count"]:
        for player in world.centred:
            player.steer(commands[world.tick][str(player.seat + 1)])
        world.play_tick(spawn)
    assert [player.score for player in world.everyone] == list(trace["final"]["scores"].values())


def with_messages(trace: dict) -> Result:
    protocol._row_text.cache_clear()
    settings = game_settings(load_game("paperio"), {"bonuses": trace["spawns"]})
    live = LiveMatch(Match("paperio", 1, settings, ("",) * 6, 1), lambda seat: time.process_time(), None)
    prompts = live.advance()
    for step in trace["steps"]:
        lines = [
            b'{"command": "%b"}' % str(step["commands"][str(each.seat + 1)]).encode() for each in prompts
        ]
        prompts = live.advance([protocol.parse_answer(line).move for line in lines])
    return live.result([0] * 6)


def median_cpu_s(run: Callable[[dict], object], trace: dict) -> float:
    times = []
    for _ in range(11):
        started = time.process_time()
        run(trace)
        times.append(time.process_time() - started)
    return sorted(times)[5]


def main() -> None:
    with gzip.open(reference_data() / "paperio" / "traces" / "game_13.json.gz") as file:
        trace = json.load(file)
    for run, official_s in ((rules_alone, OFFICIAL_RULES_S), (with_messages, OFFICIAL_WITH_MESSAGES_S)):
        took_s = median_cpu_s(run, trace)
        print(f"{run.__name__:14} {1000 * took_s:5.0f} ms  {official_s / took_s:5.1f} x official")
    print(f"replay         {len(with_messages(trace).replay):,} bytes")


if __name__ == "__main__":
    main()
