"""C#, with the .NET SDK's compiler, or else with Mono's. MSBuild is not run: it would download."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sandbox import Launch
from submissions.languages import csproj, pins
from submissions.languages.language import (
    WORK,
    Departure,
    Language,
    Project,
    Recipe,
    Step,
    ask,
    installation,
    locate,
)

_ASSEMBLY = ".bot.dll"
_USUAL_USINGS = (
    "System System.Collections.Generic System.IO System.Linq System.Threading System.Threading.Tasks"
)
_DOTNET_ENV = {
    "DOTNET_EnableDiagnostics": "0",  # diagnostics would open a socket
    "DOTNET_EnableWriteXorExecute": "0",  # that feature would need shared memory
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_PROCESSOR_COUNT": "1",
    "DOTNET_gcConcurrent": "0",
    "DOTNET_LTTNG": "0",
}
_MONO_ENV = {"MONO_DISABLE_SHARED_AREA": "1", "MONO_DEBUG": "no-gdb-backtrace"}


def _newest(folder: Path, pattern: str) -> Path | None:
    return max(
        folder.glob(pattern), key=lambda path: list(map(int, re.findall(r"\d+", str(path)))), default=None
    )


def _roslyn() -> tuple[Path, Path] | None:
    """The SDK's compiler, and the folder of the assemblies to compile against."""
    top = locate("dotnet").parent
    compiler = _newest(top, "sdk/*/Roslyn/bincore/csc.dll")
    references = _newest(top, "packs/Microsoft.NETCore.App.Ref/*/ref/net*")
    return (compiler, references) if compiler and references else None


def _version() -> str | None:
    if found := _roslyn():
        return f".NET SDK {found[0].parents[2].name}"
    return ask("mcs", "--version") if ask("mono", "--version") else None


def _launch(project: Project, memory_mb: int, *arguments: str) -> Launch:
    if _roslyn():
        heap = {"DOTNET_GCHeapHardLimit": f"{max(memory_mb - 48, memory_mb // 2) << 20:x}"}
        readable = (
            locate("dotnet").parent,
            *installation("dotnet"),
            locate("dotnet").parents[1],
            *project.library_paths,
        )
        command = (str(locate("dotnet")), *arguments)
        env = _DOTNET_ENV | heap
    else:
        readable = (*installation("mono"), Path("/etc/mono"), *project.library_paths)
        command = (str(locate("mono")), "--debug", *arguments)
        env = _MONO_ENV
    return Launch(command=command, env=env, readable=readable, schedules_threads=True)


def _is_assembly(file: Path) -> bool:
    """Whether a DLL holds .NET code, as the 15th directory of its PE header tells. Others are native."""
    with file.open("rb") as dll:
        header = dll.read(4096)
    start = int.from_bytes(header[60:64], "little") + 24
    directories = start + (112 if header[start : start + 2] == b"\x0b\x02" else 96)
    return header.startswith(b"MZ") and any(header[directories + 14 * 8 : directories + 15 * 8])


def _steps(project: Project, only_entry: bool) -> Iterator[Step]:
    (work := project.root / WORK).mkdir(exist_ok=True)
    whole = project.whole()
    projects = csproj.referenced(project)
    units = [
        f"./{name}"
        for name in csproj.sources(project, projects)
        if name == project.entry or not (only_entry and _MAIN.search(whole.files[name]))
    ]
    dlls = [project.root / name for name in whole.named(".dll") if not csproj.is_output(name)]
    own = list({file.name: file for file in reversed(dlls)}.values())
    assemblies = [*own, *(file for folder in project.library_paths for file in sorted(folder.glob("*.dll")))]
    for file in assemblies:  # both runtimes look beside the program
        if not (project.root / file.name).exists():
            (project.root / file.name).write_bytes(file.read_bytes())
    assemblies = list(filter(_is_assembly, assemblies))
    declared = re.search(r"<StartupObject>([\w.]+)<", " ".join(map(project.text, project.plan.build_files)))
    main = project.plan.program or (declared[1] if declared else "")
    options = ["-optimize", "-unsafe", "-warn:0", "-codepage:65001", f"-out:{_ASSEMBLY}"]
    if main:
        options.append(f"-main:{main}")
    if found := _roslyn():
        compiler, references = found
        options += ["-nologo", "-nostdlib", "-langversion:latest", "-debug:embedded", "-utf8output"]
        assemblies += sorted(references.glob("*.dll"))
        if "<ImplicitUsings>enable" in " ".join(map(whole.text, projects)) or not project.plan.build_files:
            (work / "usings.cs").write_text(
                "".join(f"global using {each};" for each in _USUAL_USINGS.split())
            )
            options.append(f"{WORK}/usings.cs")
        framework = {"name": "Microsoft.NETCore.App", "version": f"{references.name.removeprefix('net')}.0"}
        (project.root / ".bot.runtimeconfig.json").write_text(
            json.dumps({"runtimeOptions": {"framework": framework}})
        )
    else:
        compiler = locate("mono").parents[1] / "lib/mono/4.5/mcs.exe"
        options += ["-debug", "-r:System.Numerics"]
    (work / "references").write_text("".join(f'-r:"{each}"\n' for each in assemblies), encoding="utf-8")
    launch = _launch(project, 1500, str(compiler), *units, *options, f"@{WORK}/references")
    yield Step(launch, shown_as=f"{compiler.stem} -optimize {' '.join(units)}")


def _versions(project: Project) -> dict[str, str]:
    """The versions of the assemblies that a project would take from the libraries, since it does not bring
    them along.
    """
    own = {Path(name).name for name in project.whole().named(".dll")}
    offered = [dll for folder in project.library_paths for dll in folder.glob("*.dll")]
    return {dll.stem: pins.unknown_version(dll.name) for dll in offered if dll.name not in own}


def _recipes(project: Project) -> Iterator[Recipe | Departure]:
    yield from pins.unmet(project, pins.DOTNET_FILES, _versions(project))
    yield Recipe("from all its sources", _steps(project, False))
    files = project.whole().files
    sources = csproj.sources(project, csproj.referenced(project))
    mains = [name for name in sources if _MAIN.search(files[name])]
    if set(mains) - {project.entry}:
        yield Recipe("without the other files that have a Main", _with_one_main(project, mains))


def _with_one_main(project: Project, mains: list[str]) -> Iterator[Step | str]:
    is_named = project.plan.program or "<StartupObject>" in "".join(
        map(project.text, project.plan.build_files)
    )
    main = project.entry if is_named else project.main_among({project.entry, *mains})
    yield f"It starts from {main}."
    yield from _steps(replace(project, entry=main), True)


_MAIN = re.compile(rb"\bstatic\s+(?:\w+\s+){0,2}[\w<>]+\s+Main\s*\(")

CSHARP = Language(
    name="csharp",
    title="C#",
    suffixes=(".cs",),
    flags="csc -optimize -unsafe on .NET, or mcs on Mono, from the .cs files of its project",
    how_to_install="Install conda-forge's dotnet-sdk, or Debian's older mono-mcs.",
    echo="class Echo { static void Main() { for (string s; (s = System.Console.ReadLine()) != null;)"
    " System.Console.WriteLine(s); } }",
    telltale=r"^using System\b",
    main_pattern=re.compile(_MAIN.pattern + rb"|\bConsole\."),  # a program may be top-level statements
    version=_version,
    recipes=_recipes,
    run=lambda project, memory_mb: _launch(project, memory_mb, project.from_start(_ASSEMBLY)),
    lone_file_name=lambda text: "Program.cs",
    used_by_others=lambda files: (
        {name for name in files if not _MAIN.search(files[name])}
        if any(map(_MAIN.search, files.values()))
        else ()
    ),
    build_files=("*.csproj",),
    missing_library=r"CS0246: The type or namespace name [`'](\w+)'.*assembly reference",
)
