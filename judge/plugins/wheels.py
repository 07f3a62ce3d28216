"""Packs an installed pure-Python package as a wheel again, so that a server can hand it to entrants."""

import base64
import csv
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import Distribution, distribution
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from games import load_game
from judge.plugins.packages import JUDGE, origin_of

_OWN_MODULES = ("botjudge", "games", "judge", "sandbox", "submissions", "web")
_COMPILED = (".so", ".pyd", ".dll", ".dylib")
_LEFT_OVER = (".pyc", ".nbi", ".nbc", ".db", ".log", ".orig", ".bak", "~")
_WHEEL = b"Wheel-Version: 1.0\nGenerator: judge\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheel(NamedTuple):
    file_name: str
    data: bytes


@cache
def wheel_of(name: str) -> Wheel | None:
    """An installed package as a wheel.

    None for a package with compiled code, which would not run on another system.
    """
    package = distribution(name)
    private = private_bots(package)
    files = {
        path: file.read_bytes()
        for path, file in sorted(_installed_files(package))
        if private.isdisjoint([file.resolve(), *file.resolve().parents])
    }
    if not files or any(path.endswith(_COMPILED) for path in files):
        return None
    # pip passes over a wheel of the version that it has, so other files must make another version.
    digest = hashlib.sha256(repr(files).encode()).hexdigest()[:8]
    version = f"{package.version.partition('+')[0]}+h{digest}"
    stem = f"{re.sub(r'[-_.]+', '_', package.name).lower()}-{version}"
    metadata = package.read_text("METADATA") or package.read_text("PKG-INFO") or ""
    about = {
        "METADATA": re.sub(r"(?m)^Version: .*", f"Version: {version}", metadata, count=1).encode(),
        "entry_points.txt": (package.read_text("entry_points.txt") or "").encode(),
        "WHEEL": _WHEEL,
    }
    for licence in package.metadata.get_all("License-File") or []:
        if text := package.read_text(f"licenses/{licence}") or package.read_text(licence):
            about[f"licenses/{licence}"] = text.encode()
    files |= {f"{stem}.dist-info/{path}": data for path, data in about.items()}
    return Wheel(f"{stem}-py3-none-any.whl", _pack(files, f"{stem}.dist-info/RECORD"))


def private_bots(package: Distribution) -> set[Path]:
    """The paths of a package's private house bots.

    Our own games have none. A plug-in that cannot say which it has is not handed out.
    """
    names = () if package.name == JUDGE else package.entry_points.select(group="judge.games").names
    return {
        path.resolve()
        for game in map(load_game, names)
        for name, path in game.house_bots().items()
        if name in game.private_house_bots
    }


def _installed_files(package: Distribution) -> Iterator[tuple[str, Path]]:
    if package.read_text("RECORD") and not origin_of(package).get("dir_info", {}).get("editable"):
        listed = [(each.as_posix(), Path(each.locate())) for each in package.files or []]
    else:  # the package's record lists only a pointer to a checkout
        listed = [each for module in _top_modules(package) for each in _files_of(module)]
    for path, file in listed:
        parts = PurePosixPath(path).parts
        is_aside = any(part.startswith(".") or part.endswith(("__pycache__", ".dist-info")) for part in parts)
        if not is_aside and not path.endswith(_LEFT_OVER) and file.is_file():
            yield path, file


def _top_modules(package: Distribution) -> set[str]:
    if package.name == JUDGE:
        return set(_OWN_MODULES)
    return {point.module.partition(".")[0] for point in package.entry_points}


def _files_of(module: str) -> Iterator[tuple[str, Path]]:
    spec = find_spec(module)
    if spec and spec.submodule_search_locations:
        for folder in map(Path, spec.submodule_search_locations):
            for file in folder.rglob("*"):
                if not file.is_symlink():  # a link might lead to anything on this machine
                    yield f"{module}/{file.relative_to(folder).as_posix()}", file
    elif spec and spec.origin:
        yield Path(spec.origin).name, Path(spec.origin)


def _pack(files: dict[str, bytes], record_path: str) -> bytes:
    record = io.StringIO()
    packed = io.BytesIO()
    rows = csv.writer(record, lineterminator="\n")
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow((path, f"sha256={digest}", len(data)))
    rows.writerow((record_path, "", ""))
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in {**files, record_path: record.getvalue().encode()}.items():
            archive.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
