"""An upload in its one canonical form, whichever way it was saved and packed."""

import hashlib
import re
import shlex
import shutil
from collections.abc import Collection
from pathlib import Path, PurePosixPath

import msgspec

from submissions import archives, limits, text
from submissions.entries import find_entry
from submissions.errors import Refusal
from submissions.languages import LANGUAGES, SOURCE_SUFFIXES, Language, language_of

COMMAND = "command"
"""In place of a language, for an installed program. No upload can have it."""

_CODING_COMMENT = re.compile(r"\A((?:[^\n]*\n)?[ \t]*#[^\n]{0,200}?coding[:=][ \t]*)[-\w.]+")


class Source(msgspec.Struct, frozen=True):
    language: str
    entry: str  # the file to start from, or the command line of an installed program
    files: dict[str, bytes]  # sorted by name; source text is UTF-8 with Unix line endings

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @staticmethod
    def unpack(packed: bytes) -> "Source":
        return msgspec.msgpack.decode(packed, type=Source)

    def digest(self) -> str:
        return hashlib.sha256(self.pack()).hexdigest()

    def entry_text(self) -> str:
        return self.files[self.entry].decode()


def read_upload(name: str, data: bytes, languages: Collection[str], think: bool) -> Source:
    """An upload's source. `think` asks for a single file with a `think` function, not a program."""
    if len(data) > limits.PACKED_MB * limits.MB:
        raise Refusal(f"The file is too large: the limit is {limits.PACKED_MB} MB.")
    if not data.strip():
        raise Refusal("The file is empty.")
    if archives.is_zip(name, data):
        return _from_files(archives.read_zip(data), languages, think)
    name = _tidy_name(PurePosixPath(name.replace("\\", "/")).name)
    content = text.decode(data)
    if "\0" in content:
        raise Refusal("This is not a text file. Please send your source code, not a compiled program.")
    if content.lstrip().startswith("{\\rtf"):
        raise Refusal("This file was saved as rich text. Please save it as plain text.")
    language = language_of(name) or _guess_language(name, content, languages)
    return _single_file(language, content, languages, think)


def read_path(path: Path, languages: Collection[str], think: bool) -> Source:
    try:
        if path.is_dir():
            return _from_files(archives.read_folder(path), languages, think)
        with path.open("rb") as file:
            return read_upload(path.name, file.read(limits.PACKED_MB * limits.MB + 1), languages, think)
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from error


def read_command(command_line: str) -> Source:
    try:
        program, *arguments = shlex.split(command_line)
    except ValueError as error:
        raise Refusal("The command is empty, or has an unclosed quote.") from error
    # Debian keeps its game engines in /usr/games, which is not on root's PATH.
    found = shutil.which(program) or shutil.which(program, path="/usr/games:/usr/local/games")
    if not found:
        raise Refusal(f"There is no program called {program!r}.")
    # It will run in a scratch folder, from where a relative path would lead nowhere.
    words = [
        str(Path(word).absolute()) if len(word) < 250 and Path(word).is_file() else word for word in arguments
    ]
    return Source(COMMAND, shlex.join([str(Path(found).absolute()), *words]), {})


def _tidy_name(name: str) -> str:
    """Undoes what Windows does to extensions: `bot.js.txt` and `BOT.JS` are both JavaScript."""
    path = PurePosixPath(name.strip() or "bot")
    if path.suffix.lower() == ".txt" and PurePosixPath(path.stem).suffix.lower() in SOURCE_SUFFIXES:
        path = path.with_suffix("")
    # Headers keep their names, since they are included by them.
    return str(path.with_suffix(path.suffix.lower()) if language_of(str(path).lower()) else path)


def _guess_language(name: str, content: str, allowed: Collection[str]) -> Language:
    if PurePosixPath(name).suffix.lower() in ("", ".txt"):
        fitting = [
            LANGUAGES[key] for key in allowed if re.search(LANGUAGES[key].telltale, content[:100_000], re.M)
        ]
        if len(fitting) == 1:
            return fitting[0]
    suffixes = ", ".join(LANGUAGES[key].suffixes[0] for key in allowed)
    raise Refusal(
        f"The name {name[:100]!r} does not tell the language. It should end in one of: {suffixes}, .zip."
    )


def _single_file(language: Language, content: str, allowed: Collection[str], think: bool) -> Source:
    _check_allowed(language, allowed)
    name = language.lone_file_name(content)
    data = _encoded(name, content)
    if think and len(data) > limits.THINK_SOURCE_MB * limits.MB:
        raise Refusal(
            f"The file is too large: the limit for a think function is {limits.THINK_SOURCE_MB} MB."
        )
    return Source(language.name, name, {name: data})


def _from_files(found: archives.Files, allowed: Collection[str], think: bool) -> Source:
    files = {}
    for name, data in found.items():
        name = name if _tidy_name(name) in found else _tidy_name(name)
        is_source = PurePosixPath(name).suffix.lower() in SOURCE_SUFFIXES
        files[name] = _encoded(name, text.decode(data)) if is_source else data
    archives.check_layout(files)
    language, entry = find_entry(files, allowed, think)
    if think or len(files) == 1:
        return _single_file(language, files[entry].decode(), allowed, think)
    _check_allowed(language, allowed)
    return Source(language.name, entry, dict(sorted(files.items())))


def _encoded(name: str, content: str) -> bytes:
    if name.endswith(".py"):
        content = _CODING_COMMENT.sub(r"\1utf-8", content)
    elif content.startswith("#!") and not content.startswith("#!["):  # that one is Rust's own
        content = "//" + content[2:]
    return content.encode(errors="replace")


def _check_allowed(language: Language, allowed: Collection[str]) -> None:
    if language.name not in allowed:
        titles = ", ".join(LANGUAGES[name].title for name in allowed)
        raise Refusal(f"This is {language.title}, which cannot be used here. Choose from: {titles}.")
