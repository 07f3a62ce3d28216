"""Go, without cgo and without downloads."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from submissions.languages import pins
from submissions.languages.language import (
    BINARY,
    WORK,
    Departure,
    Language,
    Project,
    Recipe,
    Step,
    ask,
    compiler,
    file_names,
    run_binary,
)
from submissions.values import BuildFailure

_DOWNLOADS = "pkg/mod/cache/download"  # in a GOPATH, laid out as a module proxy is
_CACHE = ".cache/go-build"  # where Go looks in a home folder
_NEW_LOOPS = [1, 22]  # since this version, each pass of a for loop has its own variables
_IMPORT = re.compile(
    r'(?:^\s{0,9}(?:[\w.]+ )?|import ?\(?|; ?)"(?!cmd|builtin)([a-z][a-z0-9/]{1,40})"(?![,:])', re.M
)
_MAIN_PACKAGES = '{{if eq .Name "main"}}{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}{{end}}'
_MAIN = re.compile(rb"^func\s+main\s*\(|[;}]\s*func\s+main\s*\(", re.M)
# Comments and literals. One that is never closed runs to the end, so that nothing is scanned twice.
_NO_CODE = re.compile(
    rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|`[^`]*`?|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?""", re.S
)


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,9}", version)]


def _modules_in(folder: Path) -> dict[str, list[str]]:
    """The versions of each module that `go mod download` has put in a GOPATH, the newest last."""
    found: dict[str, list[str]] = {}
    for file in sorted((folder / _DOWNLOADS).rglob("@v/*.zip"), key=lambda each: _numbers(each.stem)):
        escaped = file.parents[1].relative_to(folder / _DOWNLOADS).as_posix()
        found.setdefault(re.sub(r"!(\w)", lambda letter: letter[1].upper(), escaped), []).append(file.stem)
    return found


def _libraries_in(folder: Path) -> list[str]:
    modules = [f"{name} {versions[-1]}" for name, versions in _modules_in(folder).items()]
    return modules + (file_names(folder / "src") if (folder / "src").is_dir() else [])


def _fitted(text: str, modules: dict[str, list[str]]) -> tuple[str, list[pins.StandIn]]:
    """A go.mod that asks for no newer Go than ours, and for the versions of modules that are on offer.

    Also returns those changes that can make the program behave differently.
    """
    stand_ins = []
    ours = _numbers(ask("go", "env", "GOVERSION") or "1.16")[:2]

    def go_line(line: re.Match[str]) -> str:
        wanted = _numbers(line[1])[:2]
        fitted = ".".join(map(str, min(wanted, ours)))
        if ours < _NEW_LOOPS <= wanted:
            stand_ins.append(
                pins.StandIn("go.mod", "Go", line[1], f"{fitted}, whose for loops work differently")
            )
        return f"go {fitted}"

    def requirement(line: re.Match[str]) -> str:
        versions = modules.get(line[1], [line[2]])
        if line[2] in versions:
            return line[0]
        stand_ins.append(pins.StandIn("go.mod", line[1], line[2], versions[-1]))
        return f"{line[1]} {versions[-1]}"

    text = re.sub(r"(?m)^go (\d\S*)", go_line, re.sub(r"(?m)^toolchain .*", "", text))
    text = re.sub(r"(?<!\S)(\S{1,200}) (v\d\S*)", requirement, text)
    return text, stand_ins


def _steps(project: Project) -> Iterator[Step | Departure | str]:
    root = Path(ask("go", "env", "GOROOT") or "/usr/lib/go")
    code = " ".join(map(project.text, project.named(".go")))
    env = {"GOROOT": str(root), "CGO_ENABLED": "0", "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOWORK": "off"}
    # Debian's GOROOT is made of links into /usr/share.
    readable = [root, *root.iterdir(), *root.glob("pkg/*")]

    # The standard library is compiled by a step that sees no upload. Each build gets a copy of that cache.
    shared = (
        project.site.root.resolve() / "go" / hashlib.sha256(f"{root} {_version()}".encode()).hexdigest()[:16]
    )
    standard = {name for name in _IMPORT.findall(code) if any((root / "src" / name).glob("*.go"))} | {
        "runtime"
    }
    prepare = compiler(
        [root / "bin/go", "build", *sorted(standard)], readable, GOCACHE=str(shared / _CACHE), **env
    )
    yield replace(prepare, shared=shared)

    modules = _modules_in(project.libraries) if project.libraries else {}
    (work := project.root / WORK).mkdir(exist_ok=True)
    go_mod = project.root / "go.mod"
    flags = ["-buildvcs=false", "-modcacherw"]
    has_own_go_mod = go_mod.exists()
    if not has_own_go_mod and (used := [name for name in modules if f'"{name}' in code]):
        go_mod.write_text("module bot\ngo 1.99\n" + "".join(f"require {name} v0\n" for name in used))
    if go_mod.is_file():
        is_vendored = "vendor/modules.txt" in project.files
        text, stand_ins = _fitted(go_mod.read_text("utf-8", "replace"), {} if is_vendored else modules)
        go_mod.write_text(text, "utf-8")
        if has_own_go_mod:
            yield from pins.departures(stand_ins)
        flags += ["-mod=vendor" if is_vendored else "-mod=mod"]
    env |= {
        "GO111MODULE": "auto",
        "GOFLAGS": " ".join(flags),
        "GOSUMDB": "off",
        "GOMODCACHE": str(work / "modules"),
    }
    if project.libraries:
        env |= {
            "GOPATH": str(project.libraries),
            "GOPROXY": f"{(project.libraries / _DOWNLOADS).as_uri()},off",
        }

    def go(*arguments: str) -> Step:
        step = compiler([root / "bin/go", *arguments], [*readable, *project.library_paths], **env)
        return replace(step, launch=replace(step.launch, home=shared))

    yield replace(
        go("list", "-e", "-find", "-f", _MAIN_PACKAGES, "./..."), is_quiet=True, output=work / "files"
    )
    listed = set(map(Path, (work / "files").read_text("utf-8", "replace").splitlines()))
    built = [name for name in project.files if project.root / name in listed]
    mains = [name for name in built if _has_main(project.files[name])]
    main = _chosen(project, mains) if mains and project.plan.is_guess else project.entry
    folder = PurePosixPath(main).parent
    targets = [f"./{folder}"]
    if main not in mains and _has_main(project.files[main]):
        # The file's build tags leave it out of its package, so it is named, as for `go run FILE`.
        others = [name for name in built if PurePosixPath(name).parent == folder and name not in mains]
        targets = [f"./{name}" for name in (main, *others)] if built else targets
    elif main not in mains:
        main = next((name for name in mains if PurePosixPath(name).parent == folder), main)
    yield f"It starts from {main}."
    yield go("build", "-o", BINARY, *targets)
    with (project.root / BINARY).open("rb") as made:
        if made.read(7) == b"!<arch>":
            raise BuildFailure(f"{main} is not in the package main.")


def _has_main(code: bytes) -> bool:
    return bool(_MAIN.search(_NO_CODE.sub(b" ", code)))


def _chosen(project: Project, mains: list[str]) -> str:
    """Chooses the bot among the files that have a main.

    Commands in folders of their own go by the folders' names.
    """
    by_folder = {str(PurePosixPath(name).parent): name for name in mains}
    if "." in by_folder and not project.plan.program:
        return by_folder["."]
    return by_folder[project.program_among({folder: [name] for folder, name in by_folder.items()})]


def _version() -> str | None:
    return ask("go", "version")


GO = Language(
    name="go",
    title="Go",
    suffixes=(".go",),
    flags="go build, by its go.mod if it has one, with CGO_ENABLED=0",
    how_to_install="Install Debian's golang-go.",
    echo='package main\nimport ("io"; "os")\nfunc main() { io.Copy(os.Stdout, os.Stdin) }',
    telltale=r"^package main$",
    main_pattern=_MAIN,
    version=_version,
    recipes=lambda project: [
        Recipe("by its go.mod" if project.plan.build_files else "by go build", _steps(project))
    ],
    run=run_binary,
    lone_file_name=lambda text: "main.go",
    finds_main=True,
    build_files=("go.mod",),
    list_libraries=_libraries_in,
    missing_library=r'providing package (\S+?):|provides package (\S+?);|cannot find package "(\S+)"'
    r"|(\S+@v\S+?): module lookup disabled|downloading (\S+ \S+)\n(?:go: .*\n)*.*(?:lookup disabled|file:)",
)
