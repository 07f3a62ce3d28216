"""Runs the benchmarks: `python -m benchmarks [NAME...]`. Without names, all of them."""

import pkgutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
NAMES = [
    each.name for each in pkgutil.iter_modules([str(HERE)]) if each.name not in ("__main__", "crowd", "tools")
]

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name!r}. Choose from: {', '.join(NAMES)}.")
    print(f"\n== {name}", flush=True)
    # A process each, since they pin themselves to cores.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=HERE.parent, check=True)
