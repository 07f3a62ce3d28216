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

from submissions import archives, file_names, limits, text
from submissions.entries import find_project, not_on_offer
from submissions.languages import LANGUAGES, Language, is_source, language_of, title_of
from submissions.languages.choice import is_side
from submissions.manifest import FILE_NAME as MANIFEST
from submissions.manifest import ProjectManifest, read_manifest
from submissions.start_folder import start_folder
from submissions.text import Tell, tell_on_stderr
from submissions.values import Attachment, BuildPlan, Candidates, Refusal, Source, Start

COMMAND = "command"
"""In place of a language, for an installed program. No upload can have it."""

MOST_CANDIDATES = 5  # that a trial chooses among, since each is built and played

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
    files, attachments = _with_names_as_in_code(*_read(contents, tell))
    manifest = read_manifest(files)
    language, entry, plan = find_project(files, manifest, allowed, think, main_files)
    if plan.rivals and (think or len(plan.rivals) >= MOST_CANDIDATES):
        raise Refusal(Candidates("main", (entry, *plan.rivals)).question())
    if think:
        sources = {name: b"" for name in files if is_source(name)} | {entry: files[entry]}
        used = set(language.used_by_others(sources)) - {entry}
        return _single_file(language, files[entry].decode(), allowed, think, used)
    if len(contents.files) == 1 and not contents.empty_folders:
        return _single_file(language, files[entry].decode(), allowed, think)
    _check_allowed(language, allowed)
    plan = replace(plan, empty_folders=tuple(contents.empty_folders))
    return _with_start_folder(Source(language.name, entry, files, plan, attachments), manifest)


def _with_start_folder(source: Source, manifest: ProjectManifest) -> Source:
    if LANGUAGES[source.language].is_script or manifest.root is not None:
        return source
    plan = source.plan
    names = (*source.files, *source.attachments, *plan.empty_folders)
    start = start_folder(source.files, [name for name in names if not is_source(name)], plan.root)
    return source if start == plan.root else replace(source, plan=replace(plan, start=start))


def as_candidate(source: Source, candidates: Candidates, name: str) -> Source:
    """The source as it would be if its judge.toml named this one of the candidates. Raises `Refusal`."""
    if candidates.key == "program":
        return replace(source, plan=replace(source.plan, program=name))
    manifest = replace(read_manifest(source.files), main=name)
    language, entry, plan = find_project(source.files, manifest, LANGUAGES, think=False)
    plan = replace(plan, empty_folders=source.plan.empty_folders)
    return _with_start_folder(source.started(Start(language.name, entry, plan)), manifest)


def without_rivals(source: Source) -> Source:
    """Refuses a source whose main file is unclear. That is for a game's programs, which get no trial."""
    if source.plan.rivals:
        raise Refusal(Candidates("main", (source.entry, *source.plan.rivals)).question())
    return source


def files_with_a_main(source: Source) -> list[str]:
    """The files that look as if a program starts in them, other than tests and tools."""
    return [
        name
        for name, data in source.files.items()
        if (language := language_of(name)) and not is_side(name) and language.main_pattern.search(data)
    ]


def may_be_undecided(source: Source) -> bool:
    """Whether a build could find several programs that may be the bot."""
    return bool(source.plan.rivals) or (source.plan.is_guess and len(files_with_a_main(source)) != 1)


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


def _with_names_as_in_code(
    files: dict[str, bytes], attachments: dict[str, Attachment]
) -> tuple[dict[str, bytes], dict[str, Attachment]]:
    names = [*files, *attachments]
    if all(map(str.isascii, names)):
        return files, attachments
    code = "\n".join(data.decode() for name, data in files.items() if is_source(name) and not data.isascii())
    spelled = file_names.spelled_as_in(code, names)
    archives.check_layout(spelled.values())
    return (
        dict(sorted((spelled[name], data) for name, data in files.items())),
        dict(sorted((spelled[name], each) for name, each in attachments.items())),
    )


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
