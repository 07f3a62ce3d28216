"""A game folder's programs, which are built and confined as bots are."""

import io
import json
import posixpath
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from judge.errors import InputError, RefereeFault
from judge.matches.folders.manifest import FILE_NAME, PLACEHOLDER, Tool
from sandbox import Failure, Launch, Log, Policy, Process
from sandbox.process import whole_output
from sandbox.scratch import remove_tree
from submissions import BuildFailure, Refusal, Source, Wiring, Workshop, read_upload
from submissions.languages import LANGUAGES
from submissions.limits import MAX_PACKED_MB

IDLE_S = 10.0
MAX_OUTPUT_BYTES = 16 << 20
_SCRATCH_MB = 256
_CHILDREN = 50
_SHELL = (Path("/bin"), Path("/usr/bin"))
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
    path = posixpath.normpath(tool.source.replace("\\", "/"))
    inside = "" if path == "." else f"{path}/"
    own = {name.removeprefix(inside): data for name, data in files.items() if name.startswith(inside)}
    choices = {"program": tool.program} if tool.program else {}
    if path in files and path.endswith(".jar"):
        own = {name: data for name, data in files.items() if not name.endswith((".java", ".kt"))}
        own["JarStarter.java"] = _JAR_STARTER.format(_main_class(path, files[path])).encode()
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
        return read_upload("tool.zip", zipped(own), LANGUAGES, think=False, upload_mb=MAX_PACKED_MB)
    except Refusal as refusal:
        raise InputError(f"{tool.source}: {refusal}") from refusal


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return packed.getvalue()


def _main_class(name: str, jar: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(jar)) as archive, archive.open("META-INF/MANIFEST.MF") as file:
            lines = re.sub(rb"\r?\n ", b"", file.read(1 << 20))
    except (zipfile.BadZipFile, KeyError):
        lines = b""
    if not (found := re.search(rb"(?m)^Main-Class: *([\w.$]+)", lines)):
        raise InputError(f"{name} is not a jar that can be run: it names no Main-Class.")
    return found[1].decode()


class Toolbox:
    """One version of a game's programs, on one machine."""

    def __init__(self, files: Mapping[str, bytes], workshop: Workshop) -> None:
        self._files = files
        self._workshop = workshop
        self._sources: dict[Tool, Source] = {}

    @contextmanager
    def prepared(self, role: str, tool: Tool) -> Iterator["ToolRun"]:
        """A copy of the built program, in a folder that it may write to."""
        if tool not in self._sources:
            self._sources[tool] = source_of(tool, self._files)
        site = self._workshop.site
        try:
            launch = self._workshop.build(self._sources[tool], tool.memory_mb, Wiring(is_exact=True)).launch
        except BuildFailure as failure:
            raise RefereeFault(f"The game's {role} did not build.\n{failure}") from failure
        assert launch.home
        site.scratch_root.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=site.scratch_root)).resolve()
        try:
            shutil.copytree(launch.home, folder, dirs_exist_ok=True)
            policy = Policy(
                site=site,
                memory_mb=tool.memory_mb,
                scratch_mb=_SCRATCH_MB,
                scratch_files=20_000,
                children=_CHILDREN if role == "tester" else 0,
                workshop=folder,
            )
            if role == "tester":  # a tester starts a shell script in the bot's place
                launch = replace(launch, readable=(*launch.readable, *_SHELL)).with_env(PATH="/usr/bin:/bin")
            yield ToolRun(role, tool, replace(launch, home=None), policy, folder)
        finally:
            remove_tree(folder)


class ToolRun:
    def __init__(self, role: str, tool: Tool, launch: Launch, policy: Policy, root: Path) -> None:
        self._role = role
        self._tool = tool
        self._launch = launch
        self._policy = policy
        self._root = root
        self.folder: Path = root / launch.subfolder  # where it starts
        self.log = Log(1 << 20)

    def start(self, values: Mapping[str, Any]) -> Process:
        def filled(found: re.Match[str]) -> str:
            value = values[found[1]]
            return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")

        words = [PLACEHOLDER.sub(filled, word) for word in self._tool.arguments]
        launch = replace(self._launch, command=(*self._launch.command, *words))
        return Process(launch, self._policy, self.log, stops=False)

    def to_the_end(self, values: Mapping[str, Any]) -> tuple[bytes, int | None]:
        """Runs the tool until it ends. Returns its output and its exit status."""
        with self.start(values) as process:
            try:
                output = process.exchange(b"", whole_output, self._tool.cpu_s, IDLE_S, MAX_OUTPUT_BYTES, True)
            except Failure as failure:
                raise self.fault(f"failed. {failure.detail}") from failure
        return output, process.exit_status

    def without_paths(self, text: str) -> str:
        return text.replace(f"{self.folder}/", "").replace(str(self._root), ".")

    def fault(self, what: str, words: str = "") -> RefereeFault:
        words = words or self.log.last_words()
        quote = f"\nIts last words:\n{words}" if words and words not in what else ""
        return RefereeFault(self.without_paths(f"The game's {self._role} {what}{quote}"))
