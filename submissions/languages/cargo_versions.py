"""Cargo's version requirements and lock files, to tell whether a project got the crates that it names."""

import operator
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from submissions.languages.pins import StandIn, locked_packages

_COMPARATOR = re.compile(r"\s*(>=|<=|[=<>^~]?)\s*(\d{1,20}(?:\.\d{1,20}){0,2})(-[\w.-]+|\.[*xX])?")
_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class CrateNeed(NamedTuple):
    """One line of a Cargo.toml's dependencies."""

    package: str  # whose line it is, or nothing for a workspace's
    crate: str
    requirement: str
    git: str = ""  # the repository that it is to come from


def allows(requirement: str, version: str) -> bool:
    """Whether a version such as "0.8.5" meets a requirement such as "0.8" or ">=0.7, <0.9"."""
    return all(_meets(each, version) for each in requirement.split(","))


def _meets(comparator: str, version: str) -> bool:
    asked = _COMPARATOR.match(comparator)
    given = _COMPARATOR.match(version)
    if not asked or not given:
        return True  # such as "*"
    sign = asked[1]
    suffix = asked[3] or ""
    wanted = [int(each) for each in asked[2].split(".")]
    found = [int(each) for each in given[2].split(".")][: len(wanted)]
    if sign in _ORDERS:
        return bool(_ORDERS[sign](found, wanted))
    if suffix.startswith(".") and not sign:  # such as "1.2.*"
        return found == wanted
    if sign == "=":
        return found == wanted and suffix.partition(".*")[0] == (given[3] or "")
    # Otherwise later versions will do, as long as the leading numbers are the same.
    first_not_zero = next((place for place, number in enumerate(wanted) if number), len(wanted))
    leading = 2 if sign == "~" else first_not_zero + 1
    return found[:leading] == wanted[:leading] and found >= wanted


def read_lock(path: Path) -> dict[str, list[str]]:
    """The versions of each package in a Cargo.lock, if there is one."""
    versions: dict[str, list[str]] = {}
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        for name, version in locked_packages(path.read_text("utf-8-sig")):
            versions.setdefault(name, []).append(version)
    return versions


def unmet_needs(
    needs: Iterable[CrateNeed], used: Mapping[str, list[str]], is_vendored: bool
) -> Iterator[StandIn]:
    for need in needs:
        if not (versions := used.get(need.crate)):
            continue
        if need.git and not is_vendored:
            yield StandIn("Cargo.toml", need.crate, f"from {need.git}", versions[-1])
        elif not any(allows(need.requirement, each) for each in versions):
            yield StandIn("Cargo.toml", need.crate, need.requirement, versions[-1])


def unmet_locks(
    crates: Collection[str], locked: Mapping[str, list[str]], used: Mapping[str, list[str]]
) -> Iterator[StandIn]:
    for crate in crates:
        for version in used.get(crate, []):
            if crate in locked and version not in locked[crate]:
                yield StandIn("Cargo.lock", crate, " or ".join(locked[crate]), version)
