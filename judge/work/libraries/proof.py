"""Imports a library as a bot would, and measures what that takes.

`python -m judge.work.libraries.proof SETUP` proves again all that has been proven elsewhere. It is for a
process with threads, which must not start confined programs itself.
"""

import math
import sys

import msgspec

from games.referee import one_line
from judge.errors import InputError
from judge.work.libraries.packages import ImportCost, Package, packages_in
from judge.work.worker import Setup
from sandbox import Failure, Policy, Process, SandboxError
from submissions import BuildFailure, Workshop, read_upload
from submissions.languages import LANGUAGES

_MOST_MB = 4096
_MOST_S = 60
# Some libraries load much of themselves only when they are used.
_FIRST_USES = {
    "scikit-learn": "from sklearn.ensemble import RandomForestClassifier\n"
    "RandomForestClassifier(2, n_jobs=-1).fit([[0], [1]], [0, 1]).predict([[0]])",
    "torch": "import torch\ntorch.nn.Conv2d(1, 1, 1)(torch.ones(1, 1, 2, 2)).tolist()",
}
_PROGRAM = """import os, time
answers = os.dup(1)
os.dup2(2, 1)
{imports}
{first_use}
time.sleep(0.05)  # so that the memory is read once more
os.write(answers, b"ready\\n")
"""


def prove(package: Package, workshop: Workshop) -> ImportCost:
    """Raises `InputError` if a bot cannot import the package."""
    imports = "\n".join(f"import {name}" for name in package.modules)
    text = _PROGRAM.format(imports=imports, first_use=_FIRST_USES.get(package.name, ""))
    source = read_upload("library_proof.py", text.encode(), LANGUAGES, think=False)
    failed = f"{package.title} does not work for a bot on this machine."
    try:
        launch = workshop.build(source, _MOST_MB, retry_failed=True).launch
    except BuildFailure as failure:
        raise InputError(f"{failed}\n{failure}") from failure
    with Process(launch, Policy(site=workshop.site, memory_mb=_MOST_MB)) as process:
        try:
            process.exchange(b"", one_line, _MOST_S, _MOST_S, 1000, last=True)
        except Failure as failure:
            lines = process.without_paths(failure.detail).splitlines()
            errors = [line for line in lines if not line.startswith(("  ", "Traceback"))]  # without frames
            raise InputError("\n".join([failed, *errors])) from failure
        return ImportCost(math.ceil(process.usage.peak_mb), round(process.usage.cpu_s, 2))


def main() -> None:
    workshop = msgspec.json.decode(sys.argv[1], type=Setup).workshop()
    folder = workshop.libraries_of(LANGUAGES["python"])
    packages = packages_in(folder) if folder else {}
    try:
        for package in packages.values():
            if package.cost:
                prove(package, workshop)
    except (InputError, SandboxError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
