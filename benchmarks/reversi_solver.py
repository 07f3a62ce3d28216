"""FFO 40 to 44 in one process, each with an empty table, and then 6x6 from the start on all cores."""

import json
import os
import subprocess
import tempfile
import time

from benchmarks.tools import JUDGE, MemoryWatch, reference_data
from games.reversi.notation import read_position
from games.reversi.solver.engine import Engine


def ffo() -> None:
    problems = list(map(json.loads, (reference_data() / "reversi" / "ffo.jsonl").read_text().splitlines()))
    started, nodes = time.process_time(), 0
    for problem in problems[39:44]:
        position = read_position(None, problem["board"], problem["side_to_move"])
        engine = Engine(position.shape)
        value = engine.value(position)
        assert value == problem["score"]
        assert engine.line(position, value)[0] in problem["best_moves"]
        nodes += engine.nodes
    print(f"FFO 40-44  {time.process_time() - started:.1f} CPU-s, {nodes:,} nodes")


def six_by_six() -> None:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [*JUDGE, "reversi", "solve", "--size", "6", "--data", folder, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process, MemoryWatch(process.pid) as memory:
            found = json.load(process.stdout)
        took, cpu_s = time.perf_counter() - started, sum(os.times()[2:4])
    print(f"6x6        value {found['value']}, {took:.0f} s, {cpu_s:.0f} CPU-s, {found['nodes']:,} nodes")
    print(f"           {memory}")


if __name__ == "__main__":
    six_by_six()
    ffo()
