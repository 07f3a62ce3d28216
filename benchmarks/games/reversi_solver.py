"""FFO 40 to 44, each with an empty table, and 6x6 from the start on all cores, against the first release."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tools import CHECKOUT, JUDGE, MemoryWatch, reference_data, release_in

_FFO = """
import json, sys, time
from games.reversi.notation import read_position
from games.reversi.solver.engine import Engine

def solve(problem):
    position = read_position(None, problem["board"], problem["side_to_move"])
    engine = Engine(position.shape)
    value = engine.value(position)
    assert value == problem["score"] and engine.line(position, value)[0] in problem["best_moves"]
    return engine.nodes

problems = list(map(json.loads, open(sys.argv[1])))
solve(problems[0])  # so that compiling is not counted
started = time.process_time()
print(sum(map(solve, problems[39:44])), time.process_time() - started)
"""


def ffo(env: dict[str, str]) -> float:
    command = [sys.executable, "-P", "-c", _FFO, reference_data() / "reversi" / "ffo.jsonl"]
    nodes, cpu_s = map(float, subprocess.check_output(command, env=env).split())
    print(f"  FFO 40-44  {cpu_s:.1f} CPU-s, {nodes:,.0f} nodes", flush=True)
    return cpu_s


def six_by_six(env: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        before_s = sum(os.times()[2:4])
        command = [*JUDGE, "reversi", "solve", "--size", "6", "--data", folder, "--json"]
        with (
            subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process,
            MemoryWatch(process.pid) as memory,
        ):
            found = json.load(process.stdout)
        took = time.perf_counter() - started
        cpu_s = sum(os.times()[2:4]) - before_s
    print(f"  6x6        value {found['value']}, {took:.0f} s, {cpu_s:.0f} CPU-s, {found['nodes']:,} nodes")
    print(f"             {memory}", flush=True)
    return cpu_s


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        times = []
        for title, code in (("release", release_in(Path(name))), ("now", CHECKOUT)):
            print(title)
            times.append([work({**os.environ, "PYTHONPATH": str(code)}) for work in (ffo, six_by_six)])
    print(
        "Of the release's time: FFO {:.2f}, 6x6 {:.2f}".format(
            *(now / then for then, now in zip(*times, strict=True))
        )
    )
