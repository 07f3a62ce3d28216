"""Languages that an organizer adds, each by a TOML file."""

import os
import re
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from sandbox import Launch
from submissions import text
from submissions.languages.choice import is_aside
from submissions.languages.language import (
    BINARY,
    Language,
    Project,
    Recipe,
    Step,
    ask,
    compiler,
    installation,
)

EXAMPLES = Path(__file__).with_name("examples")
_MAX_BYTES = 100_000

_Command = Annotated[list[str], Meta(min_length=1)]


class _Definition(msgspec.Struct, forbid_unknown_fields=True):
    title: Annotated[str, Meta(min_length=1, max_length=40)]
    suffixes: Annotated[list[Annotated[str, Meta(pattern=r"^\.[a-z0-9+_]{1,20}$")]], Meta(min_length=1)]
    version: _Command
    run: _Command
    echo: str
    build: list[str] = []
    env: dict[str, str] = {}
    readable: list[str] = []
    missing_library: str = "(?!)"

    def filled(self, words: Sequence[str], project: Project, memory_mb: int) -> list[str]:
        sources = [
            name for name in project.named(*self.suffixes) if name == project.entry or not is_aside(name)
        ]
        values = {
            "main": f"./{project.entry}",
            "program": f"./{BINARY}",
            "libraries": str(project.libraries or os.devnull),
            "memory_mb": str(memory_mb),
        }
        filled = []
        for word in words:
            plain = re.sub(r"\{(\w+)\}", lambda key: values.get(key[1], key[0]), word)
            filled += [f"./{name}" for name in sources] if word == "{sources}" else [plain]
        return filled

    def launch(self, words: Sequence[str], project: Project, memory_mb: int) -> Launch:
        program, *arguments = self.filled(words, project, memory_mb)
        tools = [each for each in (program, self.version[0]) if not each.startswith("./")]
        installed = [part for each in tools for part in installation(each)]
        return Launch(
            command=(program if program.startswith("./") else shutil.which(program) or program, *arguments),
            env={key: self.filled([value], project, memory_mb)[0] for key, value in self.env.items()},
            readable=(*installed, *map(Path, self.readable), *project.library_paths),
            schedules_threads=True,
        )

    def steps(self, project: Project) -> Iterator[Step]:
        if self.build:
            launch = self.launch(self.build, project, 1024)
            yield compiler(launch.command, launch.readable, **launch.env)

    def used_by_others(self, files: dict[str, bytes]) -> set[str]:
        """The files that other files import.

        Whatever a language's import statement is, it has the other file's name in quotes.
        """
        code = b" ".join(data for name, data in files.items() if name.endswith(tuple(self.suffixes)))
        words = {
            word
            for quoted in re.findall(rb"""["']([\w./-]{1,200})["']""", code)
            for word in re.split(rb"[./]", quoted)
        }
        return {name for name in files if Path(name).stem.encode() in words and Path(name).stem != "main"}


def read_language(path: Path) -> Language:
    """Reads a language's TOML file. Raises `ValueError`, with what is wrong in the file."""
    try:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,30}", path.stem):
            raise ValueError("its name must be lower-case letters and digits, as in ruby.toml")
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"the limit is {_MAX_BYTES:,} bytes")
        content = text.decode_and_tell(path.read_bytes(), str(path), text.tell_on_stderr)
        given = msgspec.convert(tomllib.loads(content), _Definition)
        re.compile(given.missing_library)
    except (OSError, ValueError, RecursionError, re.error, msgspec.ValidationError) as error:
        raise ValueError(f"{path.name} cannot be read: {error}.") from error
    return Language(
        name=path.stem,
        title=given.title,
        suffixes=tuple(given.suffixes),
        flags="; ".join(" ".join(each) for each in (given.build, given.run) if each),
        fingerprint=lambda: given,
        how_to_install=f"Install {given.version[0]}, or mend {path.name}.",
        echo=given.echo,
        telltale="(?!)",
        main_pattern=re.compile(rb"\bmain\b"),
        version=lambda: ask(*given.version),
        recipes=lambda project: [Recipe(f"from {project.entry}", given.steps(project))],
        run=lambda project, memory_mb: given.launch(given.run, project, memory_mb),
        lone_file_name=lambda content: f"main{given.suffixes[0]}",
        is_script=True,
        hides_shebang=False,
        used_by_others=lambda files: given.used_by_others(dict(files)),
        missing_library=given.missing_library,
    )
