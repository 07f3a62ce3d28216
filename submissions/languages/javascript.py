"""JavaScript as written for Node, run by Deno."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from sandbox import Launch, runtimes
from submissions import limits
from submissions.languages import pins
from submissions.languages.declared import package_entry
from submissions.languages.language import (
    THINK_SCRIPT,
    Departure,
    Language,
    Project,
    Recipe,
    Step,
    file_names,
)

_SUFFIXES = (".js", ".mjs", ".cjs")
_TYPED_SUFFIXES = (".ts", ".mts", ".cts")
_LAUNCHERS = Path(__file__).with_name("jslaunch")
_IMPORT = re.compile(rb"""\b(?:require\(|from|import\(?)\s{0,9}['"](\.[^'"\n]{1,300})""")
_TYPED = r"^(?:export )?(?:interface \w+ \{|type \w+ =|function \w+\(\s*\w+: )"
_MODULE_MARK = ".is-module"
_HAS_THINK = re.compile(
    rb"\bfunction\s+think\b|\bthink\s*[=:]|^(?:import|export|const|module)\b.*\bthink\b|^export default\b"
    rb"|^module\.exports\s*=",
    re.M,
)
_READS = re.compile(rb"\b(?:process|Deno)\.stdin\b|/dev/stdin|\bread(?:File)?Sync\(0|\{[^}\n]{0,99}\bstdin\b")
_MAIN_GUARD = re.compile(rb"\brequire\.main\b|\bimport\.meta\.main\b")
_HANDS_OVER = b'\n;if (typeof think === "function") globalThis[Symbol.for("think")] = think;\n'


def _imported(files: Mapping[str, bytes]) -> set[str]:
    scripts = [name for name in files if name.endswith(_SUFFIXES + _TYPED_SUFFIXES)]
    paths = [path.decode(errors="replace") for name in scripts for path in _IMPORT.findall(files[name])]
    stems = {PurePosixPath(path).stem for path in paths}
    imported = {name for name in scripts if PurePosixPath(name).stem in stems or name.endswith(".d.ts")}
    return set(scripts) - {entry} if (entry := package_entry(files, scripts, imported)) else imported


def _launch(project: Project, memory_mb: int, *arguments: str) -> Launch:
    # Deno opens /dev/stdin only with all permissions. The kernel's sandbox is the boundary here.
    options = [
        "--allow-all",
        "--node-modules-dir=manual",
        "--unstable-detect-cjs",
        "--unstable-sloppy-imports",
    ]
    launch = runtimes.javascript([*options, *arguments], memory_mb, [_LAUNCHERS, *project.library_paths])
    # Deno ignores NODE_PATH, but looks in every folder above the script's.
    return replace(launch, beside={"node_modules": project.libraries} if project.libraries else {})


def _is_called(project: Project) -> bool:
    """Whether judge calls the entry's `think`.

    An entry that reads stdin as soon as it is run does that itself.
    """
    text = re.sub(rb"(?m)^\s*//.*", b"", project.files[project.entry])
    serves_itself = _READS.search(text) and not _MAIN_GUARD.search(text)
    return project.wiring.by_calls and bool(_HAS_THINK.search(text)) and not serves_itself


def _versions(project: Project) -> dict[str, str]:
    """The versions of the packages that a project would take from the libraries, since it does not bring them
    along.
    """
    found = {}
    for folder in project.library_paths:
        for package in (*folder.glob("*/package.json"), *folder.glob("@*/*/package.json")):
            name = package.relative_to(folder).parent.as_posix()
            if not any(f"node_modules/{name}/" in path for path in project.whole().files):
                with suppress(OSError, ValueError, KeyError):
                    found[name] = str(json.loads(package.read_bytes())["version"])
    return found


def _recipes(project: Project) -> list[Recipe | Departure]:
    how = "calling think in" if _is_called(project) else "from"
    return [
        *pins.unmet(project, pins.NODE_FILES, _versions(project)),
        Recipe(f"{how} {project.entry}", _steps(project)),
    ]


def _steps(project: Project) -> Iterator[Step]:
    check = [str(_LAUNCHERS / "check.cjs"), f"./{project.entry}", _MODULE_MARK, THINK_SCRIPT]
    yield Step(_launch(project, limits.BUILD_MEMORY_MB, *check), is_quiet=True)
    if "package.json" not in project.files:  # only beside one does Deno tell CommonJS by its syntax
        (project.root / "package.json").write_text("{}")
    if _is_called(project):
        (project.root / _start_of(project)[1]).write_bytes(project.files[project.entry] + _HANDS_OVER)


def _start_of(project: Project) -> tuple[str, str]:
    """The kind of the built entry, and its file."""
    if project.entry.endswith(_TYPED_SUFFIXES):
        return "typed", f"./{project.entry}"
    if (project.root / f"{project.entry}.mjs").exists():
        return "module", f"./{project.entry}.mjs"
    return "module" if (project.root / _MODULE_MARK).exists() else "script", f"./{project.entry}"


def _run(project: Project, memory_mb: int) -> Launch:
    kind, file = _start_of(project)
    if _is_called(project):
        return _launch(project, memory_mb, str(_LAUNCHERS / "calls.mjs"), kind, file)
    start = {
        "typed": ["--preload", str(_LAUNCHERS / "commonjs.mjs")],
        "script": [str(_LAUNCHERS / "run.cjs")],
    }
    return _launch(project, memory_mb, *start.get(kind, []), file)


def _packages_in(folder: Path) -> list[str]:
    def described(name: str) -> str:
        with suppress(OSError, ValueError, KeyError):
            return f"{name} {json.loads((folder / name / 'package.json').read_bytes())['version']}"
        return name

    return list(map(described, file_names(folder)))


JAVASCRIPT = Language(
    name="javascript",
    title="JavaScript",
    suffixes=_SUFFIXES,
    flags="V8 on one thread, with Node's built-in modules; CommonJS or ES modules",
    how_to_install="It comes with the judge.",
    echo='require("readline").createInterface({ input: process.stdin })'
    '.on("line", (line) => console.log(line));',
    telltale=rf"\A(?![\s\S]*(?:{_TYPED}))[\s\S]*"
    r"(?:\A#!.*(node|deno)|^function \w+\(|^(const|let|var) \w+ =|\brequire\()",
    main_pattern=re.compile(rb"\bstdin\b|\breadline\b|\bread(?:File)?Sync\(0"),
    version=lambda: f"Deno {version('deno')}",
    recipes=_recipes,
    run=_run,
    lone_file_name=lambda text: "main.js",
    is_script=True,
    used_by_others=_imported,
    list_libraries=_packages_in,
    think_host="javascript",
    missing_library=r"""Cannot find module '([^'./][^']*)'"""
    r"""|Import "([^"]+)" not a dependency|package '([^']+)'""",
)

TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    title="TypeScript",
    suffixes=_TYPED_SUFFIXES,
    flags="Its types are removed, not checked, and it runs as JavaScript does",
    echo='import { createInterface } from "readline";\n'
    'createInterface({ input: process.stdin }).on("line", (line: string) => console.log(line));',
    telltale=_TYPED,
    lone_file_name=lambda text: "main.ts",
    also_builds=("javascript",),
    libraries_name="javascript",
)
