"""A game folder's programs, which are built and confined as bots are."""

import io
import json
import os
import re
import shlex
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from judge.errors import InputError, RefereeFault
from judge.matches.folders import drawings
from judge.matches.folders.manifest import FILE_NAME, PLACEHOLDER, GameManifest, Tool, tidy_path
from sandbox import Failure, Launch, Log, Policy, Process
from sandbox.process import whole_output
from sandbox.scratch import link_folder, remove_tree
from submissions import BuildFailure, Provisions, Refusal, Source, Wiring, Workshop, archives
from submissions.languages import LANGUAGES
from submissions.languages.java import java_home
from submissions.limits import Room
from submissions.sources import read_contents, without_rivals
from submissions.text import tell_on_stderr

GAME_ROOM = Room(unpacked_mb=500, files=20_000)
IDLE_S = 10.0
MAX_OUTPUT_BYTES = 16 << 20
_SCRATCH_MB = 256  # besides the tool's own files
_SCRATCH_FILES = 50_000
_CHILDREN = 20_000
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/games")
_SYSTEM_FILES = (*_SYSTEM_PATH, "/usr/local/lib", "/usr/libexec", "/usr/share", "/etc/fonts")
_COMMANDS = "commands"  # beside a tool's own folder: a script for each of the game's [programs]
_JAR_STARTER = """public class JarStarter {{
    public static void main(String[] words) throws Exception {{
        java.lang.reflect.Method main = Class.forName("{}").getMethod("main", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) words);
    }}
}}
"""


def source_of(tool: Tool, files: Mapping[str, bytes]) -> Source:
    """A tool's source.

    A file is built with all the folder's files around it, and a project's folder by itself.
    """
    path = tidy_path(tool.source)
    inside = "" if path == "." else f"{path}/"
    own = {name.removeprefix(inside): data for name, data in files.items() if name.startswith(inside)}
    choices = {"program": tool.program} if tool.program else {}
    if path in files and path.endswith(".jar"):
        own = {name: data for name, data in files.items() if not name.endswith((".java", ".kt"))}
        own["JarStarter.java"] = _JAR_STARTER.format(_main_class(tool, files[path])).encode()
        choices = {"main": "JarStarter.java", "build": ""}
    elif path in files:
        own = dict(files)
        choices = {**choices, "main": path}
    elif not own:
        raise InputError(f"{FILE_NAME} has source = {tool.source!r}, which is not in the folder.")
    if choices:
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in choices.items())
        own["judge.toml"] = "".join(lines).encode()
    try:
        contents = archives.list_files(own, GAME_ROOM)
        return without_rivals(read_contents(contents, LANGUAGES, False, tell_on_stderr))
    except Refusal as refusal:
        raise InputError(f"{tool.source}: {refusal}") from refusal


def _main_class(tool: Tool, jar: bytes) -> str:
    if re.fullmatch(r"[\w.$]+", tool.program):
        return tool.program
    try:
        with zipfile.ZipFile(io.BytesIO(jar)) as archive, archive.open("META-INF/MANIFEST.MF") as file:
            lines = re.sub(rb"\r?\n ", b"", file.read(1 << 20))
    except (zipfile.BadZipFile, KeyError):
        lines = b""
    if not (found := re.search(rb"(?m)^Main-Class: *([\w.$]+)", lines)):
        raise InputError(
            f"{tool.source} is not a jar that can be run: it names no Main-Class."
            " Name the class as its program."
        )
    return found[1].decode()


class Toolbox:
    """One version of a game's programs, on one machine."""

    def __init__(self, manifest: GameManifest, rules: Source, workshop: Workshop) -> None:
        self._programs = manifest.programs
        self._rules = rules
        self._workshop = workshop
        self._sources: dict[Tool, Source] = {}

    @contextmanager
    def prepared(self, role: str, tool: Tool) -> Iterator["ToolRun"]:
        """A copy of the built tool and of the game's [programs], in a folder that it may write to."""
        site = self._workshop.site
        site.scratch_root.mkdir(parents=True, exist_ok=True)
        root = Path(tempfile.mkdtemp(dir=site.scratch_root)).resolve()
        try:
            launch = _copied(self._built(role, tool), root, "tool")
            programs = {
                name: (program, _copied(self._built(f"program {name}", program), root, f"program-{name}"))
                for name, program in self._programs.items()
            }
            policy = Policy(
                site=site,
                memory_mb=tool.memory_mb + sum(each.memory_mb for each in self._programs.values()),
                scratch_mb=_SCRATCH_MB + (_bytes_in(root) >> 20),
                scratch_files=_SCRATCH_FILES,
                children=_CHILDREN,
                workshop=root,
            )
            run = ToolRun(role, tool, launch, programs, policy)
            drawings.remove_old(run.folder, getattr(tool, "draws", ""))
            yield run
        finally:
            remove_tree(root)

    def build_anew(self, role: str, tool: Tool) -> None:
        """Builds a tool before any match needs it. A build that failed before is tried again."""
        self._built(role, tool, retry_failed=True)

    def _built(self, role: str, tool: Tool, retry_failed: bool = False) -> Launch:
        if tool not in self._sources:
            self._sources[tool] = source_of(tool, self._rules.files)
        source = self._sources[tool]
        provided = Provisions(libraries=self._rules.attachments.get(tidy_path(tool.libraries)))
        wiring = Wiring(is_exact=True, provisions={source.language: provided})
        try:
            return self._workshop.build(source, tool.memory_mb, wiring, retry_failed).launch
        except BuildFailure as failure:
            raise RefereeFault(f"The game's {role} did not build.\n{failure}") from failure


def _copied(launch: Launch, root: Path, name: str) -> Launch:
    """Copies a built program into a subfolder of `root`. Returns its launch, for `root` as the workshop."""
    assert launch.home
    shutil.copytree(launch.home, root / name / "files")
    for link, target in launch.beside.items():
        link_folder(root / name / link, target)
    return replace(launch, home=None, beside={}, subfolder=f"{name}/files/{launch.subfolder}")


def _bytes_in(folder: Path) -> int:
    return sum(Path(place, name).lstat().st_size for place, _, names in os.walk(folder) for name in names)


def _filled(word: str, values: Mapping[str, Any]) -> str:
    def value_of(found: re.Match[str]) -> str:
        value = values[found[1]]
        return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")

    return PLACEHOLDER.sub(value_of, word)


class ToolRun:
    def __init__(
        self,
        role: str,
        tool: Tool,
        launch: Launch,
        programs: Mapping[str, tuple[Tool, Launch]],
        policy: Policy,
    ) -> None:
        assert policy.workshop
        self._role = role
        self._tool = tool
        self._launch = launch
        self._programs = programs
        self._policy = policy
        self._root = policy.workshop
        self.folder: Path = self._root / launch.subfolder  # where it starts
        self.log = Log(1 << 20)

    def start(
        self, values: Mapping[str, Any], arguments: Sequence[tuple[str, Mapping[str, Any]]] | None = None
    ) -> Process:
        """Starts the tool. `arguments` replace its own, each with further values that only it has."""
        if arguments is None:
            arguments = [(word, {}) for word in self._tool.arguments]
        words = [_filled(word, {**values, **own}) for word, own in arguments]
        self._write_commands(values)
        launch = self._able_to_start_programs(replace(self._launch, command=(*self._launch.command, *words)))
        return Process(launch, self._policy, self.log, stops=False)

    def _write_commands(self, values: Mapping[str, Any]) -> None:
        if self._programs and os.name == "nt":
            raise RefereeFault("A game with [programs] needs a shell. On Windows, use WSL2.")
        for name, (tool, launch) in self._programs.items():
            words = [*launch.command, *(_filled(word, values) for word in tool.arguments)]
            lines = [
                "#!/bin/sh",
                f"cd {shlex.quote(str(self._root / launch.subfolder))}",
                *(f"export {key}={shlex.quote(value)}" for key, value in launch.env.items()),
                f'exec {shlex.join(words)} "$@"',
            ]
            script = self._root / _COMMANDS / name
            script.parent.mkdir(exist_ok=True)
            script.write_text("\n".join(lines) + "\n", encoding="utf-8")
            script.chmod(0o755)

    def _able_to_start_programs(self, launch: Launch) -> Launch:
        everyone = [launch, *(each for _, each in self._programs.values())]
        java = java_home()
        java_files = [java, *Path("/etc").glob("java*")] if java else []
        path = [str(self._root / _COMMANDS), *_SYSTEM_PATH, *([str(java / "bin")] if java else [])]
        readable = [path for each in everyone for path in each.readable]
        return replace(
            launch.with_env(PATH=os.pathsep.join(path)),
            readable=(*readable, *map(Path, _SYSTEM_FILES), *java_files),
            listable=tuple(path for each in everyone for path in each.listable),
            schedules_threads=any(each.schedules_threads for each in everyone),
            probes_network=any(each.probes_network for each in everyone),
        )

    def to_the_end(self, values: Mapping[str, Any], stdin: bytes = b"") -> tuple[bytes, int | None]:
        """Runs the tool until it ends. Returns its output and its exit status."""
        with self.start(values) as process:
            try:
                output = process.exchange(
                    stdin, whole_output, self._tool.cpu_s, IDLE_S, MAX_OUTPUT_BYTES, True
                )
            except Failure as failure:
                raise self.fault(f"failed. {failure.detail}") from failure
        return output, process.exit_status

    def without_paths(self, text: str) -> str:
        return re.sub(
            rf"{re.escape(str(self._root))}(/[\w-]+/files)?/?", "", text.replace(f"{self.folder}/", "")
        )

    def fault(self, what: str, words: str = "") -> RefereeFault:
        words = words or self.log.last_words()
        quote = f"\nIts last words:\n{words}" if words and words not in what else ""
        return RefereeFault(self.without_paths(f"The game's {self._role} {what}{quote}"))
