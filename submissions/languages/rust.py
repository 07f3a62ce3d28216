"""Rust: by Cargo, offline, with the crates on offer; or else by rustc alone."""

import json
import re
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import tomli_w

from sandbox.runtimes import folder_of_links
from sandbox.scratch import remove_tree
from submissions.languages.language import (
    BINARY,
    WORK,
    Language,
    Project,
    Recipe,
    Step,
    ask,
    compiler,
    locate,
    run_binary,
)

_DEBIAN_CRATES = Path("/usr/share/cargo/registry")
_PUBLISHED = ("rand", "serde", "serde_json")  # of Debian's; the others are there for these
_MODULE = re.compile(rb"\bmod\s+(\w+)\s*;")


def _crates_in(folder: Path) -> dict[Path, tuple[str, str]]:
    """The name and version of each crate in a folder such as `cargo vendor` makes."""
    found = {}
    for manifest in sorted(folder.glob("*/Cargo.toml")):
        with suppress(OSError, ValueError, KeyError):
            package = tomllib.loads(manifest.read_text(encoding="utf-8"))["package"]
            found[manifest.parent] = package["name"], package["version"]
    return found


@cache
def _debian_crates() -> dict[Path, tuple[str, str]]:
    return _crates_in(_DEBIAN_CRATES)


def _libraries_in(folder: Path) -> list[str]:
    return [" ".join(each) for each in _crates_in(folder).values()] + [
        each.name for each in folder.glob("*.rlib")
    ]


def _sysroot() -> Path:
    """Past rustup's proxy, which needs a home folder of its own."""
    return Path(ask("rustc", "--print", "sysroot") or "/usr")


def _compiled_crates(project: Project) -> list[str]:
    files = [file for folder in project.library_paths for file in sorted(folder.glob("lib*.rlib"))]
    externs = [f"--extern={file.stem.removeprefix('lib').partition('-')[0]}={file}" for file in files]
    return [f"-L{project.libraries}", *externs] if externs else []


def _recipes(project: Project) -> Iterator[Recipe]:
    crates = _debian_crates() | (_crates_in(project.libraries) if project.libraries else {})
    code = " ".join(map(project.text, project.named(".rs")))
    words = set(re.findall(r"\b(\w+)::", code)) | set(re.findall(r"\bextern crate (\w+)", code))
    used = {name for name, _ in crates.values() if name.replace("-", "_") in words - {"std", "core", "alloc"}}
    if project.plan.build_files and ask("cargo", "--version"):
        yield Recipe("by its Cargo.toml", _by_cargo(project, project.plan.build_files[0], crates))
    yield Recipe("by rustc alone", _by_rustc(project, "2021"))
    if used and not project.plan.build_files and ask("cargo", "--version"):
        yield Recipe(f"with the crates {', '.join(sorted(used))}", _with_crates(project, used, crates))
    if tuple(map(int, re.findall(r"\d+", ask("rustc", "--version") or "")[:2])) >= (1, 85):
        yield Recipe("by rustc alone", _by_rustc(project, "2024"))


def _by_rustc(project: Project, edition: str) -> Iterator[Step]:
    flags = [f"--edition={edition}", "-O", "--crate-name=bot", *_compiled_crates(project)]
    command: list[str | Path] = [_sysroot() / "bin/rustc", *flags, "-o", BINARY, f"./{project.entry}"]
    yield compiler(command, [_sysroot() / "bin", _sysroot() / "lib", *project.library_paths])


def _with_crates(
    project: Project, used: set[str], crates: Mapping[Path, tuple[str, str]]
) -> Iterator[Step | str]:
    needs = {name: {"version": "*", "features": ["derive"] * (name == "serde")} for name in used}
    package = {"name": "bot", "version": "0.1.0", "edition": "2021", "autobins": False}
    manifest = {"package": package, "bin": [{"name": "bot", "path": project.entry}], "dependencies": needs}
    (project.root / "Cargo.toml").write_text(tomli_w.dumps(manifest), encoding="utf-8")
    yield from _by_cargo(project, "Cargo.toml", crates)


def _loosened(table: dict[str, Any]) -> dict[str, Any]:
    """A manifest that takes any compatible version of a crate, and needs none for its tests."""
    for key in ("dev-dependencies", "rust-version", "bench", "test", "example"):
        if isinstance(table.get(key), dict | list | str):
            del table[key]
    for key, value in table.items():
        if key in ("dependencies", "build-dependencies") and isinstance(value, dict):
            for name, need in value.items():
                need = value[name] = {"version": need} if isinstance(need, str) else need
                if isinstance(need, dict) and (
                    series := re.match(r"[=^~ ]*(0\.\d+|[1-9]\d*)", str(need.get("version")))
                ):
                    need["version"] = series[1]
        elif isinstance(value, dict) and key not in ("profile", "features", "patch"):
            _loosened(value)
    return table


def _by_cargo(
    project: Project, manifest: str, crates: Mapping[Path, tuple[str, str]]
) -> Iterator[Step | str]:
    own = {path.parent for path in project.root.glob("vendor/*/.cargo-checksum.json")}
    for path in project.folder.rglob("Cargo.*"):
        if path.name == "Cargo.lock" and path.is_file():  # it pins what its author could download
            path.unlink()
        elif path.name == "Cargo.toml" and path.parent not in own:
            with suppress(ValueError, RecursionError, OSError):  # Cargo says better what is wrong with it
                path.write_text(tomli_w.dumps(_loosened(tomllib.loads(path.read_text("utf-8")))), "utf-8")
    by_release = {"-".join(release): path for path, release in crates.items()}
    registry = project.root / "vendor" if own else folder_of_links(project.site, by_release)
    (work := project.root / WORK).mkdir(exist_ok=True)
    sysroot = _sysroot()
    cargo = shutil.which("cargo", path=sysroot / "bin")
    sources = [
        "source.crates-io.replace-with='offered'",
        f"source.offered.directory={json.dumps(str(registry))}",
    ]
    command: list[str | Path] = [
        cargo or locate("cargo"),
        "build",
        "--release",
        "--offline",
        "--manifest-path",
        manifest,
    ]
    command += ["-j1", "--message-format=json-render-diagnostics", *(f"--config={each}" for each in sources)]
    readable = [sysroot / "bin", sysroot / "lib", registry, *crates, *project.library_paths]
    env = {"CARGO_TARGET_DIR": str(work), "RUSTC": str(sysroot / "bin/rustc")}
    if flags := _compiled_crates(project):
        env["CARGO_ENCODED_RUSTFLAGS"] = "\x1f".join(flags)
    yield replace(compiler(command, readable, **env), output=work / "messages")
    programs = _programs_made(project, work / "messages")
    by_file = [name for name, (_, file) in programs.items() if file == project.root / project.entry]
    default = re.search(r"""default-run\s*=\s*["']([^"']+)""", project.files.get(manifest, b"").decode())
    is_by_file = by_file and not project.plan.program and not (default and project.plan.is_guess)
    if is_by_file and (not project.plan.is_guess or PurePosixPath(project.entry).name == "main.rs"):
        name = by_file[0]
    else:
        name = project.program_among(programs, default[1] if default else "")
    yield f"The program is {name}."
    programs[name][0].replace(project.root / BINARY)
    remove_tree(work)  # its macros are shared libraries, which the program does not need


def _programs_made(project: Project, messages: Path) -> dict[str, tuple[Path, Path]]:
    """Each program's file and source, by name. A build script could forge a message, so none is trusted."""
    found = {}
    for line in messages.read_bytes().splitlines():
        with suppress(ValueError, KeyError, TypeError, OSError, RecursionError):
            message = json.loads(line)
            if (file := Path(message["executable"]).resolve()).is_relative_to(
                project.folder
            ) and file.is_file():
                found[str(message["target"]["name"])] = file, Path(message["target"]["src_path"])
    return found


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
    main_pattern=re.compile(rb"\bfn\s+main\s*\(", re.M),
    version=lambda: ask("rustc", "--version"),
    recipes=_recipes,
    run=run_binary,
    lone_file_name=lambda text: "main.rs",
    build_files=("Cargo.toml",),
    used_by_others=_modules,
    bundled_libraries=lambda: [" ".join(each) for each in _debian_crates().values() if each[0] in _PUBLISHED],
    list_libraries=_libraries_in,
    missing_library=r"no matching package[^`]*`([\w-]+)`|for the requirement `([^`]+)`"
    r"|(?:undeclared crate or module|unlinked crate|missing crate|find crate for) `(\w+)`",
)
