"""What several benchmarks need."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from games import load_game

JUDGE = [sys.executable, "-P", "-m", "judge"]


def use_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def predictors(folder: Path, count: int, language: str = "js") -> list[Path]:
    """Distinct bots that all learn their opponent, each with its own opinion of what mp is worth."""
    if language == "js":
        template = load_game("duragonball").house_bots()["predictor"].read_text()
    else:
        template = (Path(__file__).parent / "think" / "predictor.py").read_text()
    assert "MP_WORTH = 1.4" in template
    paths = [folder / f"bot{index:03}.{language}" for index in range(count)]
    for index, path in enumerate(paths):
        path.write_text(template.replace("MP_WORTH = 1.4", f"MP_WORTH = {0.8 + 1.2 * index / count:.4f}"))
    return paths


def timed_judge(folder: Path, *arguments: object) -> tuple[dict, float]:
    """The JSON output and the wall seconds of a whole command, which starts with an empty cache."""
    started = time.perf_counter()
    done = subprocess.run(
        [*JUDGE, *map(str, arguments), "--json"],
        env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache")},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout), time.perf_counter() - started
