"""Python, with numpy and numba."""

import platform
import re
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import distributions, version
from pathlib import Path, PurePosixPath

from packaging import tags

from sandbox import Launch, Site, runtimes
from submissions.languages import pins
from submissions.languages.language import Departure, Language, Project, Recipe, Step, file_names

OWN_PACKAGES = ("numpy", "numba", "llvmlite")
_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+([^\n#]{1,300})", re.M)
_HAS_THINK = re.compile(rb"^(?:(?:async )?def think\b|think\s*[=:]|from .*\bimport\b.*\bthink\b)", re.M)
_READS = re.compile(rb"\bsys\.stdin\b|import .*\bstdin\b|\binput\(|\bopen\(0")
_RUNS_AT_ONCE = re.compile(rb"^(?:for |while |try:|\w+\(\)[ \t]*$|(?:sys\.exit|exit|asyncio\.run)\()", re.M)
# Helper threads would be charged to the bot, and would share its one core anyway.
_THREAD_COUNTS = (
    "BLIS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "ORT_INTER_OP_NUM_THREADS",
    "ORT_INTRA_OP_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_LIBRARY_SETTINGS = {
    **dict.fromkeys(_THREAD_COUNTS, "1"),
    "JOBLIB_MULTIPROCESSING": "0",  # or else n_jobs=4 would start processes, which a bot cannot
    "ORT_DISABLE_TELEMETRY": "1",  # or else the bot would seem to try the network
}


def _imported(files: Mapping[str, bytes]) -> set[str]:
    scripts = [name for name in files if name.endswith(".py")]
    imports = b" ".join(line for name in scripts for line in _IMPORT.findall(files[name]))
    modules = {"__init__", "setup", *re.findall(r"\w+", imports.decode(errors="replace"))}
    return {name for name in scripts if PurePosixPath(name).stem in modules}


def _is_called(project: Project) -> bool:
    """Whether judge calls the entry's `think`.

    An entry that reads stdin as soon as it is run does that itself.
    """
    text = project.files[project.entry]
    serves_itself = _READS.search(re.sub(rb"#[^\n]*", b"", text)) and _RUNS_AT_ONCE.search(text)
    return project.wiring.by_calls and bool(_HAS_THINK.search(text)) and not serves_itself


def _launch(project: Project, mode: str) -> Launch:
    names = (*OWN_PACKAGES, *project.wiring.python_packages)
    packages = [Path(__file__).with_name("pylaunch"), *map(runtimes.package_folder, names)]
    arguments = ["-u", "-m", "pylaunch", mode, "think" if _is_called(project) else "program", project.entry]
    launch = runtimes.python(
        project.site, arguments, packages, project.host_libraries, project.game_libraries
    )
    return launch.with_env(**_LIBRARY_SETTINGS)


def _uses_numba(project: Project) -> bool:
    return any(
        b"numba" in line for name in project.named(".py") for line in _IMPORT.findall(project.files[name])
    )


def _versions(project: Project) -> dict[str, str]:
    """The versions of the packages that a project can get.

    The game's go first. Those that come with judge go next, and count only if imported.
    """
    found = _versions_in(project.host_libraries)
    imports = b" ".join(
        line for name in project.named(".py") for line in _IMPORT.findall(project.files[name])
    )
    for name in OWN_PACKAGES:
        found.pop(name, None)
        if name.encode() in imports:
            found[name] = version(name)
    return found | _versions_in(project.game_libraries)


def _versions_in(folder: Path | None) -> dict[str, str]:
    found = distributions(path=[str(folder)]) if folder else []
    described = (each.metadata for each in found)
    return {each["Name"]: each["Version"] for each in described if "Name" in each}


def _recipes(project: Project) -> list[Recipe | Departure]:
    steps = [Step(_launch(project, "check"), shown_as="python -m compileall .")]
    if _uses_numba(project):
        steps.append(
            Step(
                _launch(project, "warm-up"),
                warm_up_input=project.wiring.sample_input,
                keeps=".numba",
                shown_as=f"python {project.entry}, as a warm-up",
            )
        )
    how = "calling think in" if _is_called(project) else "from"
    return [
        *pins.unmet(project, pins.PYTHON_FILES, _versions(project)),
        Recipe(f"{how} {project.entry}", steps),
    ]


def _run(project: Project, memory_mb: int) -> Launch:
    launch = _launch(project, "run-cached" if _uses_numba(project) else "run")
    return replace(launch, has_deep_stack=True, sees_one_core=True)


def _installed_in(folder: Path) -> list[str]:
    """What pip put there, or else the files. A copy of one of judge's own packages is never imported."""
    found = _versions_in(folder)
    titles = [f"{name} {number}" for name, number in found.items() if name not in OWN_PACKAGES]
    return sorted(titles) if found else file_names(folder)


def _why_unfit(folder: Path) -> str:
    """Names a package whose compiled code was made for another system or another Python."""
    usable = set(tags.sys_tags())
    for each in distributions(path=[str(folder)]):
        made_for = re.findall(r"(?m)^Tag: *([\w.]+-[\w.]+-[\w.]+)", each.read_text("WHEEL") or "")
        if made_for and not any(tags.parse_tag(tag) & usable for tag in made_for):
            return (
                f"{each.name} {each.version} was made for {made_for[0]}, and this is Python"
                f" {platform.python_version()} on {platform.system()} {platform.machine()}."
                " Gather the libraries again on a machine like this one."
            )
    return ""


def _compile_libraries(site: Site) -> list[Step]:
    """No program may write among the libraries, so without this every start would compile them again."""
    return [Step(runtimes.python(site, ["-m", "compileall", "-qq", "."], []))]


PYTHON = Language(
    name="python",
    title="Python",
    suffixes=(".py",),
    flags="python -u; what numba compiles during the build's warm-up is kept",
    how_to_install="It comes with the judge.",
    echo="import sys\nfor line in sys.stdin:\n    print(line, end='')",
    telltale=r"\A#!.*python|^def \w+\(|^import \w+(, \w+)*$|^from [\w.]+ import ",
    main_pattern=re.compile(rb"__main__|\binput\(|\bstdin\b"),
    version=lambda: f"Python {platform.python_version()}",
    recipes=_recipes,
    run=_run,
    lone_file_name=lambda text: "main.py",
    is_script=True,
    used_by_others=_imported,
    bundled_libraries=lambda: [f"{name} {version(name)}" for name in OWN_PACKAGES[:2]],
    list_libraries=_installed_in,
    why_libraries_are_unfit=_why_unfit,
    library_steps=_compile_libraries,
    think_host="python",
    missing_library=r"No module named '([\w.]+)'",
)
