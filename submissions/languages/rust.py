"""Rust: by Cargo, offline, with the crates on offer; or else by rustc alone."""

import json
import os
import re
import shlex
import shutil
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import tomli_w

from sandbox.runtimes import folder_of_links
from submissions.languages import cargo_toml, cargo_versions, pins
from submissions.languages.choice import Clue
from submissions.languages.language import (
    BINARY,
    BUILD_FILE_UNUSED,
    WORK,
    Departure,
    Language,
    Project,
    Recipe,
    Step,
    ask,
    compiler,
    locate,
    run_binary,
)
from submissions.values import BuildFailure

DEBIAN_CRATES = Path("/usr/share/cargo/registry")
_PUBLISHED = ("rand", "serde", "serde_json")  # of Debian's; the others are there for these
_CHECKSUMS = ".cargo-checksum.json"  # which every vendored crate has
_MAIN = re.compile(rb"\bfn\s+main\s*\(")
_MODULE = re.compile(rb"\bmod\s+(\w+)\s*;")


def crates_in(folder: Path) -> dict[Path, tuple[str, str]]:
    """The name and version of each crate in a folder such as `cargo vendor` makes."""
    found = {}
    for manifest in sorted(folder.glob("*/Cargo.toml")):
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            package = tomllib.loads(manifest.read_text(encoding="utf-8"))["package"]
            found[manifest.parent] = str(package["name"]), str(package["version"])
    return found


@cache
def _debian_crates() -> dict[Path, tuple[str, str]]:
    return crates_in(DEBIAN_CRATES)


def _available_crates(project: Project) -> dict[Path, tuple[str, str]]:
    """The crates of the game, and those of the host whose names the game does not have."""
    of_host = _debian_crates() | (crates_in(project.host_libraries) if project.host_libraries else {})
    of_game = crates_in(project.game_libraries) if project.game_libraries else {}
    names = {name for name, _ in of_game.values()}
    return {path: release for path, release in of_host.items() if release[0] not in names} | of_game


def _libraries_in(folder: Path) -> list[str]:
    return [" ".join(each) for each in crates_in(folder).values()] + [
        each.name for each in folder.glob("*.rlib")
    ]


def _sysroot() -> Path:
    """The folder of Rust's toolchain.

    Using it bypasses rustup's proxy, which needs a home folder of its own.
    """
    return Path(ask("rustc", "--print", "sysroot") or "/usr")


def _rlibs(project: Project) -> list[tuple[str, Path]]:
    files = [file for folder in project.library_paths for file in sorted(folder.glob("lib*.rlib"))]
    return [(file.stem.removeprefix("lib").partition("-")[0], file) for file in files]


def _compiled_crates(project: Project) -> list[str]:
    externs = [f"--extern={name}={file}" for name, file in _rlibs(project)]
    return [f"-L{project.libraries}", *externs] if externs else []


def _recipes(project: Project) -> Iterator[Recipe | Departure | str]:
    crates = _available_crates(project)
    code = " ".join(map(project.text, project.named(".rs")))
    words = set(re.findall(r"\b(\w+)::", code)) | set(re.findall(r"\bextern crate (\w+)", code))
    used = {name for name, _ in crates.values() if name.replace("-", "_") in words - {"std", "core", "alloc"}}
    chosen: list[str] = []  # once Cargo has said which file is the bot, no other may play in its place
    has_cargo = bool(ask("cargo", "--version"))
    if not has_cargo and (project.plan.build_files or used):
        yield "Cargo.toml and crates are not used, since this host has no cargo."
    elif project.plan.build_files:
        manifest = project.plan.build_files[0]
        if project.whole().named(_CHECKSUMS):
            steps = _by_cargo(project, manifest, crates, chosen, prefers_vendored=True)
            yield Recipe("by its Cargo.toml, with its own crates", steps)
            yield Departure("It did not build with its vendored crates.")
        yield Recipe("by its Cargo.toml", _by_cargo(project, manifest, crates, chosen))
        if project.plan.program and not chosen:
            return
    if project.plan.build_files:
        yield BUILD_FILE_UNUSED
    yield Recipe("by rustc alone", _by_rustc(project, "2021", chosen))
    if used and not project.plan.build_files and has_cargo:
        yield Recipe(f"with the crates {', '.join(sorted(used))}", _with_crates(project, used, crates))
    if tuple(map(int, re.findall(r"\d+", ask("rustc", "--version") or "")[:2])) >= (1, 85):
        yield Recipe("by rustc alone", _by_rustc(project, "2024", chosen))


def _by_rustc(project: Project, edition: str, chosen: list[str]) -> Iterator[Step]:
    mains = {name for name in project.named(".rs") if _MAIN.search(project.files[name])}
    mains = {project.entry, *(mains - _modules(project.files))}
    main = chosen[0] if chosen else project.main_among(mains)
    flags = [f"--edition={edition}", "-O", "--crate-name=bot", *_compiled_crates(project)]
    command: list[str | Path] = [_sysroot() / "bin/rustc", *flags, "-o", BINARY, f"./{main}"]
    yield compiler(command, [_sysroot() / "bin", _sysroot() / "lib", *project.library_paths])


def _with_crates(
    project: Project, used: set[str], crates: Mapping[Path, tuple[str, str]]
) -> Iterator[Step | Departure | str]:
    needs = {name: {"version": "*", "features": ["derive"] if name == "serde" else []} for name in used}
    package = {"name": "bot", "version": "0.1.0", "edition": "2021", "autobins": False}
    manifest = {"package": package, "bin": [{"name": "bot", "path": project.entry}], "dependencies": needs}
    (project.root / "Cargo.toml").write_text(tomli_w.dumps(manifest), encoding="utf-8")
    yield from _by_cargo(project, "Cargo.toml", crates, [])


class _Binary(NamedTuple):
    package: str
    manifest: Path
    source: str
    features: list[str]  # the features that the program requires
    is_default: bool


def _by_cargo(
    project: Project,
    manifest: str,
    crates: Mapping[Path, tuple[str, str]],
    chosen: list[str],
    prefers_vendored: bool = False,
) -> Iterator[Step | Departure | str]:
    vendor = _vendor_folder(project)
    locked = _take_out_locks(project, vendor)
    is_vendored = prefers_vendored and vendor is not None
    if vendor and is_vendored:
        crates = crates_in(vendor)
    elif project.wiring.is_exact:
        crates = _preferring(locked, crates)
    offered: dict[str, list[str]] = {}
    for name, version in crates.values():
        offered.setdefault(name, []).append(version)
    manifests = _own_files(project, "Cargo.toml", vendor)
    fitted = cargo_toml.fit(manifests, offered, keeps_requirements=project.wiring.is_exact or is_vendored)
    if fitted.lacking:
        yield f"Left out, since not on offer: {', '.join(sorted(fitted.lacking))[:400]}."
    by_release = {"-".join(release): path for path, release in crates.items()}
    registry = vendor if vendor and is_vendored else folder_of_links(project.site, by_release)
    (work := project.root / WORK).mkdir(exist_ok=True)
    sysroot = _sysroot()
    sources = [
        "source.crates-io.replace-with='offered'",
        f"source.offered.directory={json.dumps(str(registry))}",
    ]
    readable = [sysroot / "bin", sysroot / "lib", registry, *crates, *project.library_paths]
    env = {"CARGO_TARGET_DIR": str(work), "RUSTC": str(sysroot / "bin/rustc")}
    if flags := _compiled_crates(project):
        env["CARGO_ENCODED_RUSTFLAGS"] = "\x1f".join(flags)

    def cargo(*arguments: str | Path) -> Step:
        program = shutil.which("cargo", path=sysroot / "bin") or locate("cargo")
        command = [program, *arguments, "--offline", *(f"--config={each}" for each in sources)]
        return replace(compiler(command, readable, **env), output=work / "messages")

    yield replace(
        cargo("metadata", "--no-deps", "--format-version=1", "--manifest-path", manifest), is_quiet=True
    )
    metadata = json.loads((work / "messages").read_bytes())
    workspace = Path(metadata["workspace_root"], "Cargo.toml")
    binaries = _binaries(project, metadata)
    hints: list[Clue] = [
        lambda name: not binaries[name].features,
        lambda name: binaries[name].manifest == workspace,
        lambda name: PurePosixPath(name).name == binaries[name].package,
    ]
    declared = [name for name, each in binaries.items() if each.is_default]
    name = project.program_among({name: [each.source] for name, each in binaries.items()}, declared, hints)
    binary = binaries[name]
    target = PurePosixPath(name).name
    chosen.append(binary.source)
    if workspace.is_relative_to(project.folder):
        cargo_toml.keep_member(workspace, binary.manifest)
    yield replace(cargo("generate-lockfile", "--manifest-path", binary.manifest), is_quiet=True)
    used = cargo_versions.read_lock(workspace.with_name("Cargo.lock"))
    from_registry = {name: versions for name, versions in used.items() if name in offered}
    needs = [each for each in fitted.needs if not each.package or each.package in used]
    # A bot's owner is told only of the crates that they chose themselves.
    checked = from_registry.keys() if project.wiring.is_exact else {each.crate for each in needs}
    yield from pins.departures(
        [
            *cargo_versions.unmet_needs(needs, from_registry, is_vendored),
            *cargo_versions.unmet_locks(checked, locked, from_registry),
            *_met_by_rlibs(project, [each for each in needs if each.crate not in offered], locked),
        ]
    )
    words = ["build", "--release", f"--bin={target}", *(f"--features={each}" for each in binary.features)]
    step = cargo(
        *words, "--manifest-path", binary.manifest, "-j1", "--message-format=json-render-diagnostics"
    )
    yield replace(step, shown_as=shlex.join(["cargo", *words, "--offline"]))
    yield f"The program is {name}, from {binary.source}."
    _program_made(project, work / "messages", target).replace(project.root / BINARY)


def _vendor_folder(project: Project) -> Path | None:
    """Where `cargo vendor` has put the project's crates, if it has."""
    named = [
        folder
        for above in _root_and_above(project)
        for name in ("config.toml", "config")
        for folder in cargo_toml.take_out_sources(above / ".cargo" / name)
    ]
    for folder in (Path(os.path.normpath(each)) for each in (*named, project.root / "vendor")):
        if not folder.is_relative_to(project.folder):
            continue
        if checksums := [each for each in folder.glob(f"*/{_CHECKSUMS}") if each.is_file()]:
            for each in (
                checksums
            ):  # the checksums no longer hold, since an upload's line ends and encodings are changed
                each.write_text('{"files": {}, "package": null}')
            return folder
    return None


def _root_and_above(project: Project) -> list[Path]:
    return [each for each in (project.root, *project.root.parents) if each.is_relative_to(project.folder)]


def _own_files(project: Project, name: str, vendor: Path | None) -> list[Path]:
    found = [path for path in project.folder.rglob(name) if path.is_file()]
    return [path for path in found if not (vendor and path.is_relative_to(vendor))]


def _take_out_locks(project: Project, vendor: Path | None) -> dict[str, list[str]]:
    """Takes out the project's Cargo.lock, and returns the versions that it pins.

    Cargo must not see the file, or it would demand every crate in it, needed or not, with its checksum.
    """
    locks = (cargo_versions.read_lock(each / "Cargo.lock") for each in _root_and_above(project))
    locked = next(filter(None, locks), {})
    for path in _own_files(project, "Cargo.lock", vendor):
        path.unlink()
    return locked


def _preferring(
    locked: Mapping[str, list[str]], crates: Mapping[Path, tuple[str, str]]
) -> dict[Path, tuple[str, str]]:
    """The crates, without the other versions of each crate whose locked version is there."""
    met = {name for name, version in crates.values() if version in locked.get(name, [])}
    return {
        path: (name, version)
        for path, (name, version) in crates.items()
        if name not in met or version in locked[name]
    }


def _met_by_rlibs(
    project: Project, needs: list[cargo_versions.CrateNeed], locked: Mapping[str, list[str]]
) -> Iterator[pins.StandIn]:
    """A compiled crate does not say which version it is."""
    rlibs = dict(_rlibs(project))
    for need in needs:
        file = rlibs.get(need.crate.replace("-", "_"))
        if file and (need.requirement != "*" or need.git or need.crate in locked):
            yield pins.StandIn("Cargo.toml", need.crate, need.requirement, pins.unknown_version(file.name))


def _binaries(project: Project, metadata: dict[str, Any]) -> dict[str, _Binary]:
    """A workspace's programs by name, which is PACKAGE/NAME where several have the same."""
    pairs = [
        (each, target)
        for each in metadata["packages"]
        for target in each["targets"]
        if "bin" in target["kind"]
    ]
    counts = Counter(target["name"] for _, target in pairs)
    defaults = cargo_toml.default_members(Path(metadata["workspace_root"], "Cargo.toml"))
    found = {}
    for package, target in pairs:
        name = target["name"]
        manifest = Path(package["manifest_path"])
        # A member's default-run speaks only for that member.
        is_lead = manifest.parent in defaults or len(metadata["packages"]) == 1
        found[name if counts[name] == 1 else f"{package['name']}/{name}"] = _Binary(
            package["name"],
            manifest,
            Path(os.path.relpath(target["src_path"], project.root)).as_posix(),
            target.get("required-features", []),
            is_lead and package.get("default_run") in (None, name),
        )
    return found


def _program_made(project: Project, messages: Path, name: str) -> Path:
    """A build script could forge a message, so none is trusted."""
    for line in messages.read_bytes().splitlines():
        with suppress(ValueError, KeyError, TypeError, OSError, RecursionError):
            message = json.loads(line)
            file = Path(message["executable"]).resolve()
            if message["target"]["name"] == name and file.is_relative_to(project.folder) and file.is_file():
                return file
    raise BuildFailure("The build made no program.")


def _modules(files: Mapping[str, bytes]) -> set[str]:
    declared = {name.decode() for data in files.values() for name in _MODULE.findall(data)} | {"mod", "build"}
    return {name for name in files if name.endswith(".rs") and PurePosixPath(name).stem in declared}


RUST = Language(
    name="rust",
    title="Rust",
    suffixes=(".rs",),
    flags="Its Cargo.toml, by cargo --release --offline; or else rustc -O, as edition 2021 and then 2024",
    how_to_install="Install Debian's rustc and cargo.",
    echo='fn main() { for line in std::io::stdin().lines() { println!("{}", line.unwrap()); } }',
    telltale=r"^fn main\(",
    main_pattern=_MAIN,
    version=lambda: ask("rustc", "--version"),
    recipes=_recipes,
    run=run_binary,
    lone_file_name=lambda text: "main.rs",
    build_files=("Cargo.toml",),
    used_by_others=_modules,
    fingerprint=lambda: (ask("cargo", "--version"), list(_debian_crates().values())),
    bundled_libraries=lambda: [" ".join(each) for each in _debian_crates().values() if each[0] in _PUBLISHED],
    list_libraries=_libraries_in,
    missing_library=r"no matching package[^`]*`([\w-]+)`|for the requirement `([^`]+)`"
    r"|(?:undeclared crate or module|unlinked crate|missing crate|find crate for|no external crate) `(\w+)`",
)
