"""Gathers the crates of a contest's tools into the game, each in the version that Cargo.lock names.

Cargo wants to see every locked crate, even those that only Windows or a browser needs, which are far larger
than the rest. Those are kept hollow: a manifest, and code that does not compile. No crate's code runs here.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import tomli_w

from judge.errors import InputError
from judge.importing.atcoder.download import Download, text_of
from judge.importing.game_draft import GameDraft
from submissions.languages.rust import DEBIAN_CRATES, crates_in

Release: TypeAlias = tuple[str, str]
"""A crate's name and version."""

_PLATFORMS = ("x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "aarch64-apple-darwin")
_CARGO_S = 600
_SHOWN_LINES = 6
_HOLLOW_CODE = 'compile_error!("The game has this crate only for systems other than this one.");\n'


class _CargoFailed(Exception):
    """A failure of cargo, with the end of what it printed."""


def gather(draft: GameDraft, download: Download, place: str) -> bool:
    """Writes the crates to a place in the game. Returns whether the tools have any."""
    if not shutil.which("cargo"):
        raise InputError("AtCoder's tools are in Rust, and there is no cargo here. Install Rust first.")
    locked = _locked(download.text("Cargo.lock"))
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        _write(work / "vendored", download.vendored)
        sources = [work / "vendored", work / "fetched"]
        sources += [draft.libraries / "rust", DEBIAN_CRATES] if draft.libraries else [DEBIAN_CRATES]
        complaint = "" if download.vendored else _fetch(draft, download, work)
        found = _find(sources, locked)
        missing = locked - found.keys()
        try:
            needed, named = _resolve(download, work, found, missing)
        except _CargoFailed as failure:
            raise _not_gathered(download, missing, complaint or str(failure)) from failure
        if needed & missing:
            raise _not_gathered(download, needed & missing, complaint)
        for release in named:
            crate = work / "all" / "-".join(release)
            if release not in needed:
                _hollow_out(crate)
            draft.copy(crate, f"{place}/{crate.name}")
    return bool(named)


def _locked(lock: str) -> set[Release]:
    """The crates in a Cargo.lock, without the project's own."""
    try:
        packages = tomllib.loads(lock).get("package", [])
        return {_checked(each["name"], each["version"]) for each in packages if "source" in each}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The tools' Cargo.lock cannot be read: {error}.") from error


def _checked(name: str, version: str) -> Release:
    if not re.fullmatch(r"[\w-]+ [\w.+-]+", f"{name} {version}"):
        raise ValueError(f"{name!r:.50} {version!r:.50} is not a crate")
    return name, version


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _project(download: Download, folder: Path) -> Path:
    """A copy of the tools for cargo, which reads only UTF-8."""
    manifests = {name for name in download.files if name.endswith(("Cargo.toml", "Cargo.lock"))}
    _write(folder, download.files | {name: text_of(download.files[name]).encode() for name in manifests})
    return folder


def _cargo(project: Path, *arguments: str) -> str:
    environment = {"CARGO_NET_RETRY": "1", **os.environ, "CARGO_TERM_COLOR": "never"}
    try:
        done = subprocess.run(
            ["cargo", *arguments],
            cwd=project,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_CARGO_S,
        )
    except subprocess.TimeoutExpired as error:
        raise _CargoFailed(f"cargo did not finish in {_CARGO_S} s.") from error
    if done.returncode:
        lines = [line for line in done.stderr.splitlines() if line.strip()]
        raise _CargoFailed("\n".join(lines[-_SHOWN_LINES:]))
    return done.stdout


def _fetch(draft: GameDraft, download: Download, work: Path) -> str:
    """Fetches the crates as this machine's cargo is set up to. Returns its complaint, if it cannot."""
    draft.tell("Fetching the tools' crates with cargo.")
    complaint = ""
    for attempt, options in (("cached", ["--offline"]), ("online", [])):
        project = _project(download, work / attempt)
        try:
            _cargo(project, "vendor", "--respect-source-config", *options, str(work / "fetched"))
        except _CargoFailed as failure:
            complaint = str(failure)
        else:
            return ""
    return complaint


def _find(sources: Iterable[Path], locked: set[Release]) -> dict[Release, Path]:
    """Each crate in the first folder that has it. A locked crate counts only in its locked version."""
    locked_names = {name for name, _ in locked}
    found: dict[Release, Path] = {}
    for source in sources:
        for path, release in crates_in(source).items():
            if release in locked or release[0] not in locked_names:
                found.setdefault(release, path)
    return found


def _resolve(
    download: Download, work: Path, found: Mapping[Release, Path], missing: set[Release]
) -> tuple[set[Release], set[Release]]:
    """Lays all crates out in all/. Returns those that are compiled, and those that cargo wants to see."""
    everything = work / "all"
    everything.mkdir()
    for release, path in found.items():
        shutil.copytree(path, everything / "-".join(release), ignore=shutil.ignore_patterns(".git", "target"))
    project = _project(download, work / "resolved")
    manifests = [project / "Cargo.toml", *everything.glob("*/Cargo.toml")]
    features = _features_asked_for(manifests) if missing else {}
    for name, version in missing:
        manifest = {
            "package": {"name": name, "version": version},
            "features": {feature: [] for feature in sorted(features.get(name, ()))},
        }
        files = {"Cargo.toml": tomli_w.dumps(manifest).encode(), "src/lib.rs": _HOLLOW_CODE.encode()}
        _write(everything / f"{name}-{version}", files)
    for crate in everything.iterdir():  # a game leaves out files such as .vscode/, which checksums may name
        (crate / ".cargo-checksum.json").write_text('{"files": {}, "package": null}')

    (project / "Cargo.lock").unlink(missing_ok=True)
    tree = _cargo(
        project,
        *("tree", "--offline", "--edges=normal,build", "--prefix=none"),
        *(f"--target={each}" for each in _PLATFORMS),
        "--config=source.crates-io.replace-with='gathered'",
        f"--config=source.gathered.directory={json.dumps(str(everything))}",
    )
    named = _locked((project / "Cargo.lock").read_text(encoding="utf-8"))
    return named & set(re.findall(r"(?m)^(\S+) v(\S+)", tree)), named


def _features_asked_for(manifests: Iterable[Path]) -> dict[str, set[str]]:
    """The features that some manifests turn on, by crate. Cargo wants even a hollow crate to have them."""
    asked: dict[str, set[str]] = {}
    for path in manifests:
        try:
            manifest = tomllib.loads(path.read_text(encoding="utf-8"))
        except ValueError:  # cargo says better what is wrong with it
            continue
        for name, need in _dependencies(manifest):
            asked.setdefault(need.get("package", name), set()).update(need.get("features", []))
        for enabled in manifest.get("features", {}).values():
            for name, _, feature in (each.partition("/") for each in enabled if "/" in each):
                asked.setdefault(name.removesuffix("?"), set()).add(feature)
    return asked


def _dependencies(manifest: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for section in (manifest, *manifest.get("target", {}).values()):
        for key in ("dependencies", "build-dependencies", "dev-dependencies"):
            yield from ((name, need) for name, need in section.get(key, {}).items() if isinstance(need, dict))


def _hollow_out(crate: Path) -> None:
    """Leaves what cargo needs to choose versions, and none of the crate's code."""
    manifest = tomllib.loads((crate / "Cargo.toml").read_text(encoding="utf-8"))
    kept: dict[str, Any] = {
        key: manifest[key]
        for key in ("dependencies", "build-dependencies", "target", "features")
        if key in manifest
    }
    package = {key: manifest["package"][key] for key in ("name", "version")}
    files = {
        "Cargo.toml": tomli_w.dumps({"package": package, **kept}).encode(),
        "src/lib.rs": _HOLLOW_CODE.encode(),
        ".cargo-checksum.json": (crate / ".cargo-checksum.json").read_bytes(),
    }
    shutil.rmtree(crate)
    _write(crate, files)


def _not_gathered(download: Download, missing: set[Release], complaint: str) -> InputError:
    lines = ["The tools' crates could not be gathered."]
    if missing:
        titles = ", ".join(" ".join(each) for each in sorted(missing))
        lines.append(f"These are missing, and no other version may stand in: {titles}.")
    if complaint:
        lines.append(f"cargo said:\n{complaint}")
    folder = shlex.quote(str(download.place)) if download.place.is_dir() else "tools"
    unzip = "" if download.place.is_dir() else f"  unzip {shlex.quote(str(download.place))}\n"
    lines.append(
        f"On a machine where cargo can download, run:\n{unzip}  cd {folder} && cargo vendor\n"
        "Bring that folder here with its new vendor/, and give it to this command."
    )
    return InputError("\n".join(lines))
