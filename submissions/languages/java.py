"""Java and Kotlin. Maven's and Gradle's layouts are followed, but neither is run: both would download."""

import errno
import json
import os
import re
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sandbox import Launch
from submissions.languages import pins
from submissions.languages.choice import is_borrowed
from submissions.languages.classfile import source_of_main
from submissions.languages.declared import JVM_BUILD_FILES, main_classes, undeclared_classes
from submissions.languages.language import Departure, Language, Project, Recipe, Step, ask, locate
from submissions.values import BuildFailure

_CLASSES = ".classes"
_MAIN_CLASS = ".main-class"
_BUILD_PATH = ".build-class-path"
_RUN_PATH = ".class-path"
# One collector thread and the fewest compiler threads, since every thread is on the bot's clock.
_TUNING = ("-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData", "-Xss64m", "-Xrs")
# Left alone, the JVM prints its warnings on stdout, where they would be read as moves.
_QUIET = (
    "-Xlog:disable",
    "-XX:+DisplayVMOutputToStderr",
    "-XX:+IgnoreUnrecognizedVMOptions",  # the next one exists only on Linux
    "-XX:-UseContainerSupport",
    "-XX:+DisableAttachMechanism",
    "-Dfile.encoding=UTF-8",
)
_FOR_COMPILERS = (*_TUNING, *_QUIET, "-XX:TieredStopAtLevel=1", "-Xmx1g")
_DEBIAN_JARS = (Path("/usr/share/java/gson.jar"), Path("/usr/share/java/com.android.json.jar"))
_VECTOR_API = "jdk.incubator.vector"
_NO_RESOURCES = (".java", ".kt", ".class", ".jar")
_OLDER_KOTLIN = (2, 0)  # the last in which the functions that Kotlin 1 had, such as toLowerCase, are no error
_PUBLIC_TYPE = re.compile(
    r"^public\s+(?:(?:final|abstract|strictfp)\s+)*(?:class|enum|record|interface)\s+(\w{1,60})", re.M
)
_PACKAGE = re.compile(r"^\s{0,99}package\s+([\w.]+)", re.M)


def _host_jars() -> list[Path]:
    return [jar.resolve() for jar in _DEBIAN_JARS if jar.exists()]


def _named_host_jars() -> list[Path]:
    """The host's jars, each by a path that has its version, if there is one.

    Debian has the version in the name of the jar, or of a link to it.
    """
    return [min(jar.parent.glob(f"{jar.stem}-[0-9]*.jar"), default=jar) for jar in _host_jars()]


def _versions(project: Project) -> dict[str, str]:
    """The versions of the jars that a project would take from this host.

    Of two with one name, the class path has the first.
    """
    found: dict[str, str] = {}
    offered = [jar for folder in project.library_paths for jar in sorted(folder.glob("*.jar"))]
    for jar in (*offered, *_named_host_jars()):
        name, version = _name_and_version(jar.name.replace("com.android.json-android", "json"))
        found.setdefault(name, version or pins.unknown_version(jar.name))
    for own in project.whole().named(".jar"):
        found.pop(_name_and_version(PurePosixPath(own).name)[0], None)
    return found


def _name_and_version(jar: str) -> tuple[str, str]:
    name, *version = re.split(r"-(?=\d)", jar.removesuffix(".jar"), maxsplit=1)
    return name, "".join(version)


def _jar_titles() -> list[str]:
    return [
        jar.stem.replace("com.android.json-android-", "org.json of Android ").replace("gson-", "Gson ")
        for jar in _named_host_jars()
    ]


def _kotlin_jars(pattern: str) -> list[Path]:
    """Finds Kotlin's jars.

    Kotlin's own zip and Debian have them beside bin, and conda-forge has them under libexec.
    """
    top = locate("kotlinc").parents[1]
    return sorted([*top.glob(f"lib/{pattern}.jar"), *top.glob(f"libexec/kotlin/lib/{pattern}.jar")])


def _kotlin_runtime(project: Project) -> list[Path]:
    patterns = ("kotlin-stdlib", "kotlin-stdlib-jdk[78]", "kotlin-reflect")
    return [jar for each in patterns for jar in _kotlin_jars(each)] if project.entry.endswith(".kt") else []


def _resource_folders(project: Project) -> list[str]:
    folders = {
        match[0]
        for name in (*project.files, *project.attachments)
        if (match := re.match(r"(.*/)?(src/main/)?res(ources)?(?=/)", name)) and not project.is_aside(name)
    }
    return sorted(folders, key=lambda name: ("src/main/" not in name, name))


def _source_folders(project: Project) -> list[str]:
    """Where a project's packages begin. A compiler looks there for whatever it has not been given."""
    folders = []
    for name in sorted(project.named(".java", ".kt"), key=project.is_aside):
        package = _PACKAGE.search(project.text(name))
        folder = f"/{PurePosixPath(name).parent}"
        folders.append(folder.removesuffix(f"/{package[1].replace('.', '/')}" if package else "")[1:] or ".")
    return folders


def _put_resources_in_packages(project: Project) -> None:
    """Copies the data files beside a class into its package, if its folder is not that package's.

    That is so when only the inner folders of a project were sent, or are its root.
    """
    sources = project.named(".java", ".kt")
    if not any("getResource" in project.text(name) for name in sources):
        return
    packages = {}  # by folder
    for name in sources:
        if package := _PACKAGE.search(project.text(name)):
            packages[PurePosixPath(name).parent] = package[1].strip(".").replace(".", "/")
    for path in map(PurePosixPath, (*project.files, *project.attachments)):
        folder = next((each for each in path.parents if each in packages), None)
        if not folder or path.suffix in _NO_RESOURCES or f"/{folder}".endswith(f"/{packages[folder]}"):
            continue
        copy = project.root / _CLASSES / packages[folder] / path.relative_to(folder)
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(project.root / path, copy)
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            raise BuildFailure(f"The name of the package in {folder} is too long.") from error


def _write_class_path(project: Project, file_name: str, is_for_run: bool) -> None:
    """Writes the class path as a file of options, since it can be longer than a command may be.

    Its folders come before its jars, one of which may be an old build of the bot itself.
    """
    parts = [project, replace(project, files=project.outside, attachments=())]
    folders = [name for each in parts for name in (*_resource_folders(each), ".", *_source_folders(each))]
    jars = [name for each in parts for name in each.named(".jar") if "gradle-wrapper" not in name]
    own = [_CLASSES, *folders, *jars]
    offered = [jar for folder in project.library_paths for jar in sorted(folder.glob("*.jar"))]
    paths = [
        *([*map(project.from_start, own), "."] if is_for_run else own),
        *offered,
        *_host_jars(),
        *_kotlin_runtime(project),
    ]
    quoted = json.dumps(os.pathsep.join(dict.fromkeys(map(str, paths))), ensure_ascii=False)
    (project.root / file_name).write_text(f"-cp {quoted}\n", encoding="utf-8")


def java_home() -> Path | None:
    return locate("javac").parents[1] if shutil.which("javac") else None


def _launch(tool: str, project: Project, *arguments: str) -> Launch:
    jdk = locate("javac").parents[1]
    kotlin = _kotlin_jars("*") if project.entry.endswith(".kt") else []
    return Launch(
        command=(str(jdk / "bin" / tool), *arguments),
        readable=(jdk, *Path("/etc").glob("java*"), *_host_jars(), *kotlin, *project.library_paths),
        probes_network=True,
    )


def _units(project: Project, suffix: str) -> list[str]:
    return [
        f"./{name}"
        for name in project.named(suffix)
        if (not project.is_aside(name) or is_borrowed(name)) and not name.endswith("module-info.java")
    ]


def _module_options(project: Project) -> list[str]:
    """Turns on the JDK's Vector API if the code uses it, as the project's own build would."""
    is_used = any(_VECTOR_API in project.text(name) for name in project.named(".java", ".kt"))
    return [f"--add-modules={_VECTOR_API}"] if is_used else []


def _javac(project: Project, units: list[str]) -> Step:
    # -proc:none, or javac would run annotation processors out of the uploaded jars.
    options = ["-proc:none", "-encoding", "UTF-8", "-Xprefer:source", "-d", _CLASSES, f"@{_BUILD_PATH}"]
    options += _module_options(project)
    return Step(
        _launch("javac", project, *units, *options, *(f"-J{flag}" for flag in _FOR_COMPILERS)),
        shown_as=f"javac {' '.join(units)}",
    )


def _kotlinc(project: Project, *arguments: str) -> Launch:
    """The compiler without its shell script, which would need to start programs."""
    (jar,) = _kotlin_jars("kotlin-compiler")
    start = [f"-Djava.io.tmpdir={_CLASSES}", "-cp", str(jar.with_name("kotlin-preloader.jar"))]
    start += ["org.jetbrains.kotlin.preloading.Preloader", "-cp", str(jar)]
    start += ["org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"]
    launch = _launch(
        "java",
        project,
        *_FOR_COMPILERS,
        *start,
        "-kotlin-home",
        str(jar.parents[1]),
        *arguments,
    )
    return replace(launch, readable=(*launch.readable, jar.parents[1], Path("/usr/share/java")))


def _steps(project: Project, only_entry: bool = False, kotlin: str = "") -> Iterator[Step | str]:
    """`kotlin` is the version of that language to compile as, if not the compiler's own."""
    (project.root / _CLASSES).mkdir(exist_ok=True)
    _write_class_path(project, _BUILD_PATH, is_for_run=False)
    _write_class_path(project, _RUN_PATH, is_for_run=True)
    java = [f"./{project.entry}"] if only_entry else _units(project, ".java")
    if project.entry.endswith(".kt"):
        units = [*_units(project, ".kt"), *java]
        options = ["-jvm-target", "1.8", "-nowarn", "-d", _CLASSES, f"@{_BUILD_PATH}"]
        if kotlin:
            options += ["-language-version", kotlin, "-api-version", kotlin]
        yield Step(_kotlinc(project, *units, *options), shown_as=f"kotlinc {' '.join(units)}")
    if java:
        yield _javac(project, java)
    _put_resources_in_packages(project)
    (project.root / _MAIN_CLASS).write_text(main := _main_class(project), encoding="utf-8")
    yield f"It starts from the class {main}."


def _main_class(project: Project) -> str:
    folder = project.root / _CLASSES
    sources = {}
    for file in sorted(folder.rglob("*.class")):
        if (name := f".classes/{file.relative_to(folder).as_posix()}") not in project.files and (
            source := source_of_main(file.read_bytes())
        ):
            files = [each for each in project.named(source) if PurePosixPath(each).name == source]
            package = PurePosixPath(name).relative_to(_CLASSES).with_name(source)
            sources[".".join(file.relative_to(folder).with_suffix("").parts)] = min(
                files or [source], key=lambda each: (not each.endswith(str(package)), each != project.entry)
            )
    if wanted := project.plan.program:
        if wanted not in sources:
            raise BuildFailure(
                f"The class {wanted[:100]} has no main. These have: {', '.join(sources) or 'none'}."
            )
        return wanted
    if project.plan.is_guess and project.plan.build_files:
        declared = main_classes(project.files)
        sources = {name: source for name, source in sources.items() if name in declared} or sources
    entry = PurePosixPath(project.main_among(set(sources.values())))
    classes = [name for name, source in sources.items() if source == str(entry)]
    return min(classes, key=lambda name: (name.rpartition(".")[2] != entry.stem, "$" in name))


def _recipes(project: Project) -> Iterator[Recipe | Departure]:
    yield from pins.unmet(project, pins.JVM_FILES, _versions(project))
    layout = f", laid out as for its {project.plan.build_files[0]}" if project.plan.build_files else ""
    yield Recipe(f"from all its sources{layout}", _steps(project))
    if project.entry.endswith(".java") and len(_units(project, ".java")) > 1:
        yield Recipe("from only the sources that its main needs", _steps(project, only_entry=True))
    if project.entry.endswith(".kt") and _kotlin_release() > _OLDER_KOTLIN:
        older = ".".join(map(str, _OLDER_KOTLIN))
        yield Recipe(f"as Kotlin {older}{layout}", _steps(project, kotlin=older))


def _run(project: Project, memory_mb: int) -> Launch:
    heap_mb = max(memory_mb - 64, memory_mb // 2)  # the rest is for the JVM itself
    options = [*_TUNING, *_QUIET, f"-Xmx{heap_mb}m", f"-Xms{heap_mb // 4}m", "-Djava.io.tmpdir=."]
    options += _module_options(project)
    main = (project.root / _MAIN_CLASS).read_text(encoding="utf-8")
    return _launch("java", project, *options, f"@{project.from_start(_RUN_PATH)}", main)


def _lone_file_name(text: str) -> str:
    public = _PUBLIC_TYPE.search(text) or re.search(r"\bpublic\s+(?:final\s+)?class\s+(\w{1,60})", text)
    return f"{public[1] if public else 'Main'}.java"


def _kotlin_version() -> str | None:
    """Kotlin's version, read from a file, since the compiler takes seconds to say it."""
    if not shutil.which("kotlinc") or not ask("javac", "-version") or not _kotlin_jars("kotlin-compiler"):
        return None
    with zipfile.ZipFile(_kotlin_jars("kotlin-compiler")[0]) as jar:
        found = re.search(rb"Implementation-Version: (\S+)", jar.read("META-INF/MANIFEST.MF"))
    return f"Kotlin {found[1].decode() if found else ''}".strip()


def _kotlin_release() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", _kotlin_version() or "")[:2]))


JAVA = Language(
    name="java",
    title="Java",
    suffixes=(".java",),
    flags=f"java {' '.join(_TUNING)}, with a heap of the memory limit less 64 MB",
    how_to_install="Install Debian's default-jdk-headless.",
    echo="public class Echo { public static void main(String[] a) throws Exception {"
    " System.in.transferTo(System.out); } }",
    telltale=r"\bstatic\s+void\s+main\b",
    main_pattern=re.compile(rb"\bvoid\s+main\s*\("),
    version=lambda: ask("javac", "-version"),
    recipes=_recipes,
    run=_run,
    lone_file_name=_lone_file_name,
    finds_main=True,
    build_files=JVM_BUILD_FILES,
    used_by_others=undeclared_classes,
    bundled_libraries=_jar_titles,
    missing_library=r"package ([\w.]+) does not exist",
)

KOTLIN = replace(
    JAVA,
    name="kotlin",
    title="Kotlin",
    suffixes=(".kt",),
    flags="kotlinc, with any Java beside it; it runs as Java does",
    how_to_install="Install Debian's default-jdk-headless, and conda-forge's kotlin or Debian's older one.",
    echo="fun main() { while (true) println(readLine() ?: break) }",
    telltale=r"^fun main\(",
    main_pattern=re.compile(rb"\bfun\s+main\s*\("),
    version=_kotlin_version,
    fingerprint=lambda: ask("javac", "-version"),
    lone_file_name=lambda text: "Main.kt",
    also_builds=("java",),
    libraries_name="java",
    missing_library=r"unresolved reference.*\nimport ([\w.]+)|package ([\w.]+) does not exist",
)
