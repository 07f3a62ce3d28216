"""The packages in a folder of Python libraries, by the records that pip leaves there."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import Distribution
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from sandbox.scratch import remove_tree

_COST_FILE = "judge-import-cost.json"
_REQUESTED_FILE = "REQUESTED"  # pip's mark on a package that was asked for by name
_BOTS_OWN_MB = 64
_MEMORY_STEP_MB = 128


class ImportCost(Struct, frozen=True):
    """What a bot takes to import a library, and the settings that leave room for its model too."""

    import_mb: int
    import_s: float

    @property
    def memory_mb(self) -> int:
        return _MEMORY_STEP_MB * math.ceil((1.5 * self.import_mb + _BOTS_OWN_MB) / _MEMORY_STEP_MB)

    @property
    def start_s(self) -> int:
        """Twice the measured time, since a worker may be slower or busier."""
        return math.ceil(2 * self.import_s + 1)


@dataclass(frozen=True)
class Package:
    records: Path  # its folder NAME-VERSION.dist-info

    @cached_property
    def name(self) -> str:
        return canonicalize_name(self.records.stem.partition("-")[0])

    @property
    def version(self) -> str:
        return self.records.stem.partition("-")[2]

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def was_asked_for(self) -> bool:
        return (self.records / _REQUESTED_FILE).exists()

    @property
    def cost(self) -> ImportCost | None:
        """None unless `judge add-library` has proven it."""
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self.records / _COST_FILE).read_bytes(), type=ImportCost)
        return None

    def record_proof(self, cost: ImportCost) -> None:
        (self.records / _REQUESTED_FILE).touch()
        (self.records / _COST_FILE).unlink(missing_ok=True)  # it may be a hard link to the one in use
        (self.records / _COST_FILE).write_bytes(msgspec.json.encode(cost))

    @property
    def _files(self) -> list[PurePosixPath]:
        """The package's files, as from the folder of libraries. Its scripts are outside, and left out."""
        listed = map(PurePosixPath, Distribution.at(self.records).files or ())
        return [path for path in listed if ".." not in path.parts and not path.is_absolute()]

    @property
    def modules(self) -> list[str]:
        """The names by which it is imported: its own if it has that, or else all its outermost modules."""
        found = set()
        for path in self._files:
            if path.name == "__init__.py":
                found.add(path.parts[:-1])
            elif path.suffix in (".py", ".so", ".pyd"):
                found.add((*path.parts[:-1], path.name.partition(".")[0]))
        public = [parts for parts in found if parts and all(map(_is_public, parts))]
        depth = min(map(len, public), default=0)
        outermost = sorted(".".join(parts) for parts in public if len(parts) == depth)
        return [each for each in outermost if canonicalize_name(each) == self.name] or outermost

    def requirements(self, extras: Iterable[str] = ()) -> Iterator[Requirement]:
        for line in Distribution.at(self.records).requires or ():
            with suppress(InvalidRequirement):
                wanted = Requirement(line)
                marker = wanted.marker
                if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
                    yield wanted

    def remove(self) -> None:
        """Removes its files, with their bytecode and the folders that they leave empty."""
        root = self.records.parent
        files = self._files
        for path in files:
            (root / path).unlink(missing_ok=True)
        folders = {folder for path in files for folder in path.parents if folder.parts}
        for folder in sorted(folders, reverse=True):
            if (root / folder).is_dir() and {each.name for each in (root / folder).iterdir()} <= {
                "__pycache__"
            }:
                remove_tree(root / folder)
        remove_tree(self.records)


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and name not in ("tests", "test", "examples")


def folder_in(libraries: Path) -> Path:
    return (libraries / "python").resolve()


def packages_in(folder: Path) -> dict[str, Package]:
    return {each.name: each for each in map(Package, sorted(folder.glob("*.dist-info")))}


def needed_by(names: Iterable[str], packages: Mapping[str, Package]) -> set[str]:
    """The named packages, and all those that they need."""
    waiting: list[tuple[str, frozenset[str]]] = [(name, frozenset()) for name in names]
    seen = set()
    while waiting:
        name, extras = waiting.pop()
        if name in packages and (name, extras) not in seen:
            seen.add((name, extras))
            for each in packages[name].requirements(extras):
                waiting.append((canonicalize_name(each.name), frozenset(each.extras)))
    return {name for name, _ in seen}
