"""Fits a project's Cargo.toml files to the crates on offer.

Cargo demands every crate that a workspace names, needed or not. So those that we lack are taken out, and the
compiler complains only of one that the bot really uses.
"""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import tomli_w

from submissions.languages.cargo_versions import CrateNeed, allows

_Table: TypeAlias = dict[str, Any]
_NOT_FOR_THE_BOT = ("dev-dependencies", "dev_dependencies", "bench", "test", "example")


class Fitted(NamedTuple):
    needs: list[CrateNeed]  # the crates that the files named, as they named them
    lacking: set[str]  # the crates that were taken out


def fit(paths: Collection[Path], offered: Mapping[str, Collection[str]], keeps_requirements: bool) -> Fitted:
    """Rewrites the files, given the versions of each crate on offer.

    A requirement is widened, so that the crates on offer fit together. With `keeps_requirements`, that is
    done only if none of them meets it.
    """
    manifests = {path: table for path in paths if (table := _read(path))}
    fitter = _Fitter(offered, keeps_requirements)
    # A workspace comes before its members, which inherit from it.
    for path in sorted(manifests, key=lambda each: len(each.parts)):
        with suppress(ValueError, RecursionError, OSError, TypeError, AttributeError):
            fitter.fit(manifests[path], path.parent)
            path.write_text(tomli_w.dumps(manifests[path]), "utf-8")
    return Fitted(fitter.needs, fitter.lacking)


def take_out_sources(config: Path) -> list[Path]:
    """Rewrites a .cargo/config.toml without its sources, which would clash with ours.

    Returns the folders of vendored crates that it named.
    """
    table = _read(config)
    folders = []
    with suppress(ValueError, RecursionError, OSError, TypeError, AttributeError):
        if sources := table.pop("source", None):
            config.write_text(tomli_w.dumps(table), "utf-8")
            folders = [
                config.parents[1] / each["directory"] for each in sources.values() if "directory" in each
            ]
    return folders


def _read(path: Path) -> _Table:
    with suppress(ValueError, RecursionError, OSError):  # Cargo says better what is wrong with it
        return tomllib.loads(path.read_text("utf-8"))
    return {}


def default_members(workspace: Path) -> list[Path]:
    """The folders of the packages that `cargo run` chooses from, unless that is all of them."""
    table = _read(workspace)
    names = table.get("workspace", {}).get("default-members", ["."] if "package" in table else [])
    return [workspace.parent / name for name in names]


def keep_member(workspace: Path, member: Path) -> None:
    """Leaves a workspace with one member, to which Cargo adds those that it depends on."""
    table = _read(workspace)
    if "workspace" in table and member.is_relative_to(workspace.parent):
        table["workspace"]["members"] = [member.parent.relative_to(workspace.parent).as_posix()]
        table["workspace"].pop("default-members", None)
        workspace.write_text(tomli_w.dumps(table), "utf-8")


def _series(version: str) -> str:
    """The part of a version or a requirement that compatible releases share, if it has one."""
    found = re.match(r"[=^~ ]*(0\.\d+|[1-9]\d*)", version)
    return found[1] if found else ""


def _sections(manifest: _Table) -> Iterator[_Table]:
    yield manifest.get("workspace", {})
    yield manifest
    yield from manifest.get("target", {}).values()


class _Fitter:
    def __init__(self, offered: Mapping[str, Collection[str]], keeps_requirements: bool) -> None:
        self._offered = offered
        self._keeps_requirements = keeps_requirements
        self._patched: set[str] = set()
        self._not_inherited: set[str] = set()
        self.lacking: set[str] = set()
        self.needs: list[CrateNeed] = []

    def fit(self, manifest: _Table, folder: Path) -> None:
        workspace = manifest.get("workspace", {})
        for package in (manifest.get("package", {}), workspace.get("package", {})):
            package.pop("rust-version", None)
        for key in {"members", "default-members"} & workspace.keys():
            workspace[key] = [each for each in workspace[key] if "*" in each or (folder / each).is_dir()]
        for patches in manifest.get("patch", {}).values():
            for name in [name for name, need in patches.items() if "path" not in need]:
                self.needs.append(_need_of("", name, patches.pop(name)))
            self._patched.update(patches)
        gone = {}
        for section in _sections(manifest):
            owner = "" if section is workspace else str(manifest.get("package", {}).get("name", ""))
            for key in _NOT_FOR_THE_BOT:
                section.pop(key, None)
            for needs in (section.get(key, {}) for key in ("dependencies", "build-dependencies")):
                for name, given in list(needs.items()):
                    need = needs[name] = {"version": given} if isinstance(given, str) else given
                    if not self._can_have(owner, name, need, folder):
                        gone[name] = needs.pop(name)
                        if section is workspace:
                            self._not_inherited.add(name)
        self.lacking.update(gone)
        _forget(gone, manifest)

    def _can_have(self, owner: str, name: str, need: _Table, folder: Path) -> bool:
        if need.get("workspace"):
            return name not in self._not_inherited
        if "path" in need:
            return bool((folder / need["path"]).is_dir())
        if (crate := need.get("package", name)) in self._patched:
            return True
        self.needs.append(named := _need_of(owner, name, need))
        if not (versions := self._offered.get(crate)):
            return False
        for key in ("git", "branch", "tag", "rev"):
            need.pop(key, None)
        if self._keeps_requirements and any(allows(named.requirement, each) for each in versions):
            need["version"] = named.requirement
        elif (series := _series(named.requirement)) and series in map(_series, versions):
            need["version"] = series
        else:
            need["version"] = "*"
        return True


def _need_of(owner: str, name: str, need: _Table) -> CrateNeed:
    return CrateNeed(
        owner, str(need.get("package", name)), str(need.get("version", "*")), str(need.get("git", ""))
    )


def _forget(gone: Mapping[str, _Table], manifest: _Table) -> None:
    """Takes crates out of a manifest's features.

    An optional one was a feature too, which others may still name.
    """
    features = manifest.get("features", {})
    for name, enabled in features.items():
        features[name] = [
            each
            for each in enabled
            if each in gone or re.split(r"[?/]", each.removeprefix("dep:"))[0] not in gone
        ]
    if optional := [name for name, need in gone.items() if need.get("optional")]:
        manifest["features"] = {name: [] for name in optional} | features
