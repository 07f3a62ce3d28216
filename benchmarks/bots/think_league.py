"""A 20-bot league on one core, all counted, against an unsandboxed new V8 context per call."""

import json
import os
import runpy
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.tools import predictors, timed_judge, use_one_core
from judge.matches.replays import Replayer, unpack
from sandbox.runtimes import deno_path

BOTS = 20


def baseline_rate(bots: list[Path], folder: Path) -> float:
    script = Path(__file__).with_name("think_baseline.js")
    env = {**os.environ, "DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": str(folder / "deno")}
    facts = json.loads(subprocess.check_output([deno_path(), "run", "--allow-read", script, *bots], env=env))
    return facts["calls"] / facts["seconds"]


def own_share_s(bots: list[Path], folder: Path) -> float:
    """The seconds of a call to a Python bot that is simply imported, over a sample of the league."""
    replay = folder / "replay"
    count = 0
    seconds = 0.0
    for index, bot in enumerate(bots):
        rival = bots[(index + 7) % len(bots)]
        timed_judge(folder, "play", "duragonball", bot, rival, "--seed", index, "--replay", replay)
        think = runpy.run_path(str(bot))["think"]
        for ask, _, _ in Replayer(unpack(replay.read_bytes())).questions():
            started = time.perf_counter()
            think(*ask.args, *ask.histories)
            count = count + 1
            seconds = seconds + time.perf_counter() - started
    return seconds / count


def main() -> None:
    use_one_core()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        baseline = baseline_rate(predictors(folder, BOTS), folder)
        print(f"baseline    {baseline:9,.0f} calls/s  {1e6 / baseline:6.1f} us a call")
        for title, language in (("JavaScript", "js"), ("Python", "py")):
            bots = predictors(folder, BOTS, language)
            league, seconds = timed_judge(folder, "league", "duragonball", *bots, "--seed", 1, "--jobs", 1)
            rate = league["moves"] / seconds
            print(
                f"{title:11} {rate:9,.0f} calls/s  {1e6 / rate:6.1f} us a call"
                f"  {rate / baseline:5.1f} x baseline"
                f"  ({league['matches']} matches, {league['moves']:,} calls, {seconds:.1f} s)"
            )
        own_s = own_share_s(bots, folder)
        print(
            f"The Python bot alone takes {1e6 * own_s:.1f} us a call: {1 / own_s / baseline:.1f} x baseline"
        )


if __name__ == "__main__":
    main()
