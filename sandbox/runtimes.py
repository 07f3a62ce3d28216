"""The two interpreters that are installed with us, as programs to launch."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from sandbox.failures import SandboxError
from sandbox.policy import Launch, Site
from sandbox.scratch import link_folder

# A package that puts the real one in its own place.
_POINTER = """import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

spec = PathFinder.find_spec(__name__, [{parent!a}])
sys.modules[__name__] = module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
"""


def package_folder(name: str) -> Path:
    """Where an installed package is, without importing it. A lone module is its file."""
    spec = find_spec(name)
    if not spec or not spec.origin:
        raise SandboxError(f"The package {name} is not installed.")
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


def python(
    site: Site,
    arguments: Sequence[str],
    packages: Sequence[Path],
    libraries: Path | None = None,
    preferred: Path | None = None,
) -> Launch:
    """This Python with its standard library, and in this order: what is in the folder `preferred`, the
    `packages`, and what is in the folder `libraries`.

    It sees nothing else that is installed, and neither its working folder nor its script's is on its path.
    """
    # Out of any virtual environment, whose Python is a link, or on Windows a launcher.
    executable = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    standard = Path(sysconfig.get_path("stdlib"))
    named = {package.name: package for package in packages}
    links = folder_of_links(site, named) if site.confined else _folder_of_pointers(site, named)
    # Wheels keep the shared libraries that they bundle in a sibling folder.
    bundled = [package.with_name(f"{package.name}.libs") for package in packages]
    import_path = tuple(filter(None, (preferred, links, libraries)))
    return Launch(
        command=(str(executable), "-S", "-s", "-P", "-B", "-X", "utf8", *arguments),
        env={"PYTHONPATH": os.pathsep.join(map(str, import_path)), "PYTHONHASHSEED": "0"},
        readable=(executable, Path(sys.base_prefix, "lib"), standard, *import_path, *packages, *bundled),
        listable=(standard,),
    )


def folder_of_links(site: Site, targets: Mapping[str, Path]) -> Path:
    folder = site.root / "links" / hashlib.sha256(repr(targets).encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in targets.items():
        with suppress(FileExistsError):
            link_folder(folder / name, target)
    return folder


def _folder_of_pointers(site: Site, packages: Mapping[str, Path]) -> Path:
    """A folder from which the packages import as from a folder of links.

    On Windows, links would mean a copy of numpy and numba.
    """
    folder = site.root / "pointers" / hashlib.sha256(repr(packages).encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in packages.items():
        if not (pointer := folder / name.partition(".")[0]).exists():
            _write_pointer(pointer, target)
    return folder


def _write_pointer(package: Path, target: Path) -> None:
    with FileLock(package.with_suffix(".lock")):  # other workers start at the same moment
        if not package.exists():
            unfinished = package.with_suffix(".new")
            unfinished.mkdir(exist_ok=True)
            (unfinished / "__init__.py").write_bytes(_POINTER.format(parent=str(target.parent)).encode())
            unfinished.rename(package)


@cache
def deno_path() -> Path:
    import deno

    try:
        return Path(deno.find_deno_bin()).resolve()
    except FileNotFoundError as error:
        raise SandboxError(f"The deno package has no program: {error}") from error


def javascript(arguments: Sequence[str], memory_mb: int, readable: Sequence[Path] = ()) -> Launch:
    # One thread, so that no helper is charged to the bot's clock. The heap limit is below the memory
    # limit, so that V8 collects its garbage before the patrol would count it.
    v8_flags = f"--single-threaded,--max-old-space-size={memory_mb * 3 // 4},--max-semi-space-size=4"
    offline = ("--no-config", "--no-lock", "--no-remote", "--no-prompt", "--no-code-cache", "--quiet")
    return Launch(
        command=(str(deno_path()), "run", *offline, f"--v8-flags={v8_flags}", *arguments),
        # A cache folder that cannot be made keeps Deno from writing databases at every start.
        env={"DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": str(deno_path() / "none"), "NO_COLOR": "1"},
        readable=(deno_path(), *readable),
    )
