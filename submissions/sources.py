"""Reads an upload, a file or a folder as a `Source`."""

import io
import os
import re
import shlex
import shutil
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO

from msgspec.structs import replace

from submissions import archives, limits, text
from submissions.entries import find_project, not_on_offer
from submissions.languages import LANGUAGES, Language, is_source, language_of, title_of
from submissions.manifest import FILE_NAME as MANIFEST
from submissions.manifest import read_manifest
from submissions.start_folder import start_folder
from submissions.text import Tell, tell_on_stderr
from submissions.values import Attachment, BuildPlan, Refusal, Source

COMMAND = "command"
"""In place of a language, for an installed program. No upload can have it."""

_INLINE_DATA_MB = 4  # of its smallest data files. The others become attachments
_NOTEBOOK_LINE = re.compile(r"\A(\s*)(%%writefile\b)")  # begins a cell that was copied from a notebook
_CODING_COMMENT = re.compile(r"\A((?:[^\n]*\n)?[ \t]*#[^\n]{0,200}?coding[:=][ \t]*)[-\w.]+")


def read_upload(
    name: str,
    data: bytes | IO[bytes],
    languages: Collection[str],
    think: bool,
    upload_mb: int = limits.PACKED_MB,
    tell: Tell = tell_on_stderr,
    main_files: Collection[str] = (),
) -> Source:
    """An upload's source. `think` asks for a single file with a `think` function, not a program.

    A file must stay open for as long as the source's attachments are needed.
    `tell` gets a note for each file whose encoding had to be guessed.
    `main_files` are patterns for the name of the file to start from, where a game has such a rule.
    """
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    if (size := file.seek(0, io.SEEK_END)) > upload_mb * limits.MB:
        raise Refusal(f"The file is too large: the limit is {upload_mb} MB.")
    file.seek(0)
    if size and archives.is_archive(name, file.read(archives.HEAD_BYTES)):
        contents = archives.list_archive(file, limits.room_for(upload_mb), tell)
        return read_contents(contents, languages, think, tell, main_files)
    if size > limits.PACKED_MB * limits.MB:
        raise Refusal(f"One source file may have {limits.PACKED_MB} MB. Send large data beside it, in a zip.")
    file.seek(0)
    if not (data := file.read()).strip():
        raise Refusal("The file is empty.")
    name = _tidy_name(PurePosixPath(name.replace("\\", "/")).name)
    decoded = text.decode(data)
    content = decoded.text
    if "\0" in content:
        raise Refusal("This is not a text file. Please send your source code, not a compiled program.")
    if content.lstrip().startswith("{\\rtf"):
        raise Refusal("This file was saved as rich text. Please save it as plain text.")
    language = language_of(name) or _guess_language(name, content, languages)
    if note := decoded.note(name):
        tell(note)
    return _single_file(language, content, languages, think)


def read_path(
    path: Path, languages: Collection[str], think: bool, main_files: Collection[str] = ()
) -> Source:
    def tell(note: str) -> None:
        tell_on_stderr(f"{path}: {note}")

    try:
        if path.is_dir():
            return read_contents(archives.list_folder(path), languages, think, tell, main_files)
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            data = file if file.seekable() else file.read(limits.PACKED_MB * limits.MB + 1)
            source = read_upload(path.name, data, languages, think, limits.MAX_PACKED_MB, tell, main_files)
            if source.attachments:  # the attachments keep the file, which closes when they go
                stack.pop_all()
            return source
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from error


def read_command(command_line: str) -> Source:
    if os.name == "nt":  # Windows paths have backslashes, which would be read as escapes
        command_line = command_line.replace("\\", "\\\\")
    try:
        program, *arguments = shlex.split(command_line)
    except ValueError as error:
        raise Refusal("The command is empty, or has an unclosed quote.") from error
    # Debian keeps its game engines in /usr/games, which is not on root's PATH.
    found = shutil.which(program) or shutil.which(program, path="/usr/games:/usr/local/games")
    if not found:
        raise Refusal(f"There is no program called {program!r}.")
    # The command will run in a scratch folder, from where a relative path would lead nowhere.
    words = [
        str(Path(word).absolute()) if len(word) < 250 and Path(word).is_file() else word for word in arguments
    ]
    return Source(COMMAND, shlex.join([str(Path(found).absolute()), *words]), {})


def _tidy_name(name: str) -> str:
    """Undoes what Windows does to extensions: `bot.js.txt` and `BOT.JS` are both JavaScript."""
    path = PurePosixPath(name.strip() or "bot")
    if path.suffix.lower() == ".txt" and is_source(path.stem):
        path = path.with_suffix("")
    # Headers keep their names, since they are included by them.
    return str(path.with_suffix(path.suffix.lower()) if language_of(str(path).lower()) else path)


def _guess_language(name: str, content: str, allowed: Collection[str]) -> Language:
    if title := title_of(name):
        raise not_on_offer(title, allowed)
    if PurePosixPath(name).suffix.lower() in ("", ".txt"):
        fitting = [
            LANGUAGES[key] for key in allowed if re.search(LANGUAGES[key].telltale, content[:100_000], re.M)
        ]
        if len(fitting) == 1:
            return fitting[0]
    suffixes = ", ".join(LANGUAGES[key].suffixes[0] for key in allowed)
    raise Refusal(
        f"The name {name[:100]!r} does not tell the language."
        f" It should end in one of: {suffixes}, .zip, .tar.gz."
    )


def _single_file(
    language: Language, content: str, allowed: Collection[str], think: bool, left_out: Collection[str] = ()
) -> Source:
    _check_allowed(language, allowed)
    name = language.lone_file_name(content)
    data = _encoded(name, content)
    if think and len(data) > limits.THINK_SOURCE_MB * limits.MB:
        raise Refusal(
            f"The file is too large: the limit for a think function is {limits.THINK_SOURCE_MB} MB."
        )
    return Source(language.name, name, {name: data}, BuildPlan(left_out=tuple(sorted(left_out))))


def read_contents(
    contents: archives.Contents,
    allowed: Collection[str],
    think: bool,
    tell: Tell,
    main_files: Collection[str] = (),
) -> Source:
    """The source in an archive or a folder."""
    files, attachments = _read(contents, tell)
    language, entry, plan = find_project(files, allowed, think, main_files)
    if think:
        sources = {name: b"" for name in files if is_source(name)} | {entry: files[entry]}
        used = set(language.used_by_others(sources)) - {entry}
        return _single_file(language, files[entry].decode(), allowed, think, used)
    if len(contents.files) == 1 and not contents.empty_folders:
        return _single_file(language, files[entry].decode(), allowed, think)
    _check_allowed(language, allowed)
    plan = replace(plan, empty_folders=tuple(contents.empty_folders))
    if not language.is_script and read_manifest(files).root is None:
        data_files = [name for name in (*files, *attachments, *plan.empty_folders) if not is_source(name)]
        if (start := start_folder(files, data_files, plan.root)) != plan.root:
            plan = replace(plan, start=start)
    return Source(language.name, entry, files, plan, attachments)


def _read(contents: archives.Contents, tell: Tell) -> tuple[dict[str, bytes], dict[str, Attachment]]:
    members = {
        name if _tidy_name(name) in contents.files else _tidy_name(name): each
        for name, each in contents.files.items()
    }
    archives.check_layout(members)
    texts = {
        name
        for name in members
        if is_source(name)
        or name.endswith(MANIFEST)
        or any(each.is_build_file(name) for each in LANGUAGES.values())
    }
    if sum(members[name].size for name in texts) > limits.UNPACKED_MB * limits.MB:
        raise Refusal(f"The source files are too large: the limit is {limits.UNPACKED_MB} MB unpacked.")
    files = {name: members[name].read() for name in texts}
    attachments = {}
    room = _INLINE_DATA_MB * limits.MB
    for name in sorted(members.keys() - texts, key=lambda name: (members[name].size, name)):
        if (room := room - members[name].size) < 0:
            attachments[name] = Attachment.of(members[name].open)
        else:
            files[name] = members[name].read()
    encoding = read_manifest(files).encoding
    for name in sorted(texts):
        decoded = text.decode(files[name], encoding)
        files[name] = _encoded(name, decoded.text)
        if note := decoded.note(name, f'name its encoding in {MANIFEST}, such as encoding = "cp1251"'):
            tell(note)
    return dict(sorted(files.items())), dict(sorted(attachments.items()))


def _encoded(name: str, content: str) -> bytes:
    language = language_of(name)
    if name.endswith(".py"):
        content = _CODING_COMMENT.sub(r"\1utf-8", content)
        content = _NOTEBOOK_LINE.sub(r"\1# \2", content)
    elif language and language.hides_shebang and content.startswith("#!") and not content.startswith("#!["):
        content = "//" + content[2:]
    return content.encode(errors="replace")


def _check_allowed(language: Language, allowed: Collection[str]) -> None:
    if language.name not in allowed:
        raise not_on_offer(language.title, allowed)
