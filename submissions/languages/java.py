"""Java. Jars in the upload are on the class path."""

import re
from pathlib import Path, PurePosixPath

from sandbox import Launch
from submissions.languages.language import Language, Project, Step, ask, is_aside, locate

_CLASSES = ".classes"
# One collector thread and the fewest compiler threads, since every thread is on the bot's clock.
_TUNING = ("-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData", "-Xss64m", "-Xrs")
# Left alone, the JVM prints its warnings on stdout, where they would be read as moves.
_QUIET = (
    "-Xlog:disable",
    "-XX:+DisplayVMOutputToStderr",
    "-XX:-UseContainerSupport",
    "-XX:+DisableAttachMechanism",
    "-Dfile.encoding=UTF-8",
)
_DEBIAN_JARS = (Path("/usr/share/java/gson.jar"), Path("/usr/share/java/com.android.json.jar"))
_PUBLIC_TYPE = re.compile(
    r"^public\s+(?:(?:final|abstract|strictfp)\s+)*(?:class|enum|record|interface)\s+(\w{1,60})", re.M
)
_MAIN_IN_CLASS_FILE = (b"\x01\x00\x04main", b"([Ljava/lang/String;)V")


def _host_jars() -> list[Path]:
    return [jar.resolve() for jar in _DEBIAN_JARS if jar.exists()]


def _jar_titles() -> list[str]:
    return [
        jar.stem.replace("com.android.json-android-", "org.json of Android ").replace("gson-", "Gson ")
        for jar in _host_jars()
    ]


def _launch(
    tool: str, project: Project, options: list[str], arguments: list[str], home: Path | None
) -> Launch:
    jdk = locate("javac").parents[1]
    jars = [project.folder / name for name in project.named(".jar")]
    jars += [jar for folder in project.library_paths for jar in sorted(folder.glob("*.jar"))] + _host_jars()
    class_path = ":".join(str(path) for path in (project.folder / _CLASSES, *jars, project.folder))
    return Launch(
        command=(str(jdk / "bin" / tool), *options, "-cp", class_path, *arguments),
        readable=(jdk, *Path("/etc").glob("java*"), *_host_jars(), *project.library_paths),
        home=home,
        probes_network=True,
    )


def _recipes(project: Project) -> list[list[Step]]:
    options = [f"-J{flag}" for flag in (*_TUNING, *_QUIET, "-XX:TieredStopAtLevel=1", "-Xmx1g")]
    # -proc:none, or javac would run annotation processors out of the uploaded jars.
    options += ["-proc:none", "-encoding", "UTF-8", "-d", _CLASSES]
    units = [name for name in project.named(".java") if name == project.entry or not is_aside(name)]
    return [[Step(_launch("javac", project, options, [f"./{name}" for name in units], None))]]


def _main_class(project: Project) -> str:
    """The class with `main` that came from the entry file. Only the compiled classes tell for sure."""
    entry = PurePosixPath(project.entry)
    classes = project.folder / _CLASSES
    marks = (*_MAIN_IN_CLASS_FILE, entry.name.encode())
    found = [file for file in classes.rglob("*.class") if all(map(file.read_bytes().__contains__, marks))]
    found.sort(key=lambda file: (file.stem != entry.stem, "$" in file.stem, file))
    return ".".join(found[0].relative_to(classes).with_suffix("").parts) if found else "Main"


def _run(project: Project, memory_mb: int) -> Launch:
    heap_mb = max(memory_mb - 64, memory_mb // 2)  # the rest is for the JVM itself
    options = [*_TUNING, *_QUIET, f"-Xmx{heap_mb}m", f"-Xms{heap_mb // 4}m", "-Djava.io.tmpdir=."]
    return _launch("java", project, options, [_main_class(project)], project.folder)


def _lone_file_name(text: str) -> str:
    public = _PUBLIC_TYPE.search(text) or re.search(r"\bpublic\s+(?:final\s+)?class\s+(\w{1,60})", text)
    return f"{public[1] if public else 'Main'}.java"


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
    bundled_libraries=_jar_titles,
)
