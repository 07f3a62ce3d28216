"""Runs the benchmarks: `python -m benchmarks [NAME...]`. Without names, all of them."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
MODULES = {
    path.stem: f"benchmarks.{path.parent.name}.{path.stem}" for path in sorted(HERE.glob("*/[a-z]*.py"))
}

for name in sys.argv[1:] or MODULES:
    if name not in MODULES:
        sys.exit(f"There is no benchmark {name!r}. Choose from: {', '.join(sorted(MODULES))}.")
    print(f"\n== {name}", flush=True)
    # A process each, since they pin themselves to cores.
    subprocess.run([sys.executable, "-m", MODULES[name]], cwd=HERE.parent, check=True)
