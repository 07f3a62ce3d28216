"""Gets packages with pip, beside those that are installed. Only wheels are taken, so no build script runs."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from judge.errors import InputError
from judge.work.libraries.packages import Package
from sandbox.scratch import remove_tree
from submissions.languages.python import OWN_PACKAGES

_SHOWN_LINES = 15
_NO_CPU_BUILD = (
    "pip finds no CPU build of that torch, so it takes the usual one, which on Linux brings gigabytes of"
    " CUDA that no bot can use. To avoid that, press Ctrl-C, and add --index with the address of the CPU"
    " builds, from the page Get Started of PyTorch's site."
)


def fetch(
    wanted: Mapping[str, Requirement],
    installed: Mapping[str, Package],
    indexes: Sequence[str],
    scratch: Path,
    tell: Callable[[str], None],
) -> Path:
    """Returns a folder with the packages that are to be added, or to replace installed ones.

    pip installs into an empty environment that has only the records of what is there. So it fetches
    nothing twice, and never touches the libraries themselves.
    """
    environment = scratch / "environment"
    venv.create(environment, symlinks=os.name != "nt")
    folder = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    own = {name: version(name) for name in OWN_PACKAGES}
    versions = {name: each.version for name, each in installed.items()} | own
    stand_ins = [_write_stand_in(folder, name, number) for name, number in versions.items()]

    options = ["--only-binary=:all:", *(f"--extra-index-url={each}" for each in indexes)]
    constraints = [f"{name}=={number}" for name, number in versions.items() if name not in wanted]
    constraints += _demands_on(wanted, installed)
    torch = wanted.get("torch", Requirement("torch"))
    if "torch" not in versions or not torch.specifier.contains(versions["torch"], prereleases=True):
        if build := _cpu_build_of(torch, options):
            constraints.append(f"torch=={build}")
        elif "torch" in wanted and sys.platform == "linux":
            tell(_NO_CPU_BUILD)
    listing = scratch / "constraints.txt"
    listing.write_text("\n".join(constraints), encoding="utf-8")

    names = ", ".join(map(str, wanted.values()))
    tell(f"Fetching {names} with pip.")
    arguments = [*options, "--constraint", str(listing), *map(str, wanted.values())]
    done = _pip("--python", str(environment), "install", "--no-warn-script-location", *arguments)
    if done.returncode:
        raise InputError(f"pip could not install {names}. Nothing has changed.\n{_complaint_of(done)}")
    for records in stand_ins:
        if (records / "stand-in").exists():  # or else pip has replaced it
            remove_tree(records)
    return folder


def _write_stand_in(folder: Path, name: str, number: str) -> Path:
    """Makes pip take a package for installed."""
    records = folder / f"{name.replace('-', '_')}-{number}.dist-info"
    records.mkdir()
    (records / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {number}\n")
    (records / "stand-in").touch()
    files = ("METADATA", "stand-in", "RECORD")
    (records / "RECORD").write_text("".join(f"{records.name}/{each},,\n" for each in files))
    return records


def _demands_on(wanted: Mapping[str, Requirement], installed: Mapping[str, Package]) -> Iterator[str]:
    """The versions of the wanted packages that the other installed ones can work with."""
    for name, package in installed.items():
        if name not in wanted:
            for each in package.requirements():
                if canonicalize_name(each.name) in wanted:
                    yield f"{each.name}{each.specifier}"


def _cpu_build_of(torch: Requirement, options: Sequence[str]) -> str | None:
    """The newest version of PyTorch that is wanted, and that pip can find in a build without CUDA."""
    listed = _pip("index", "versions", *options, "torch").stdout.partition("Available versions:")[2]
    newest_first = re.findall(r"[\w.]+\+cpu\b", listed)
    return next((each for each in newest_first if torch.specifier.contains(each)), None)


def _pip(*arguments: str) -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    # With this, bytecode is checked by its source's hash, and not by a time that a copy would lose.
    env["SOURCE_DATE_EPOCH"] = "0"
    command = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, errors="replace")


def _complaint_of(done: subprocess.CompletedProcess[str]) -> str:
    errors = done.stderr[max(done.stderr.find("ERROR:"), 0) :].strip().splitlines()
    lines = [line[:300] for line in errors[-_SHOWN_LINES:]]
    if conflict := re.search(r"(?s)The conflict is caused by:.*?(?=\n\n|\Z)", done.stdout):
        lines += [
            conflict[0],
            "A constraint is what is installed, or what that needs. To let a package change, name it too."
            " numpy and numba are judge's own, and cannot change.",
        ]
    return "\n".join(lines)
