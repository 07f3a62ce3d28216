"""JavaScript as written for Node, run by Deno."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from sandbox import Launch, runtimes
from submissions import limits
from submissions.languages.language import Language, Project, Step, file_names

_SUFFIXES = (".js", ".mjs", ".cjs")
_LAUNCHERS = Path(__file__).with_name("jslaunch")
_IMPORT = re.compile(rb"""\b(?:require\(|from|import\(?)\s{0,9}['"](\.[^'"\n]{1,300})""")
_MODULE_SYNTAX = re.compile(r"""^(?:import\b[ \t]*[\w{*'"]|export[ \t]+[\w{])""", re.M)


def _imported(files: Mapping[str, bytes]) -> set[str]:
    scripts = [name for name in files if name.endswith(_SUFFIXES)]
    stems = {PurePosixPath(path.decode()).stem for name in scripts for path in _IMPORT.findall(files[name])}
    return {name for name in scripts if PurePosixPath(name).stem in stems}


def _launch(project: Project, launcher: str | None, memory_mb: int) -> Launch:
    # Deno opens /dev/stdin only with all permissions. The kernel's sandbox is the boundary here.
    scripts = [*([_LAUNCHERS / launcher] if launcher else []), f"./{project.entry}"]
    arguments = ["--allow-all", "--node-modules-dir=manual", *map(str, scripts)]
    launch = runtimes.javascript(arguments, memory_mb, [_LAUNCHERS, *project.library_paths])
    # Deno ignores NODE_PATH, but looks in every folder above the script's.
    return replace(launch, beside={"node_modules": project.libraries} if project.libraries else {})


def _is_module(project: Project) -> bool:
    return project.entry.endswith(".mjs") or bool(
        _MODULE_SYNTAX.search(project.files[project.entry].decode())
    )


def _recipes(project: Project) -> list[list[Step]]:
    return [[] if _is_module(project) else [Step(_launch(project, "check.cjs", limits.BUILD_MEMORY_MB))]]


def _run(project: Project, memory_mb: int) -> Launch:
    launcher = None if _is_module(project) else "run.cjs"
    return replace(_launch(project, launcher, memory_mb), home=project.folder)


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
    telltale=r"\A#!.*(node|deno)|^function \w+\(|^(const|let|var) \w+ =|\brequire\(",
    main_pattern=re.compile(rb"\bstdin\b|\breadline\b|\bread(?:File)?Sync\(0"),
    version=lambda: f"Deno {version('deno')}",
    recipes=_recipes,
    run=_run,
    lone_file_name=lambda text: "main.js",
    is_script=True,
    used_by_others=_imported,
    list_libraries=_packages_in,
)
