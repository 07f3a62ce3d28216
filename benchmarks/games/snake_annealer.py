"""house:annealer against house:spiral, sandboxed and timed like any entry: `[SEEDS]`, by default 1-100."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.tools import timed_judge


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        seeds = sys.argv[1] if len(sys.argv) > 1 else "1-100"
        result, _ = timed_judge(
            Path(folder), "marathon", "snake", "house:annealer", "house:spiral", "--seeds", seeds
        )
    ours = result["cases"][::2]
    spiral = result["cases"][1::2]
    ratios = [max(one["score"], 0) / other["score"] for one, other in zip(ours, spiral, strict=True)]
    print(f"seed {ours[0]['seed']}: {ours[0]['score']:,}")
    for count in sorted({min(10, len(ratios)), len(ratios)}):
        print(f"first {count} seeds: {statistics.mean(ratios[:count]):.2f} x the spiral")
    print(
        f"invalid: {sum(each['score'] < 0 for each in ours)};",
        f"most CPU time: {max(each['cpu_s'] for each in ours)} s",
    )


if __name__ == "__main__":
    main()
