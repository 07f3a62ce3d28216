"""A game folder's files as one source, called its bundle. Each folder of libraries is one attachment."""

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from judge.errors import InputError
from judge.matches.folders.manifest import FILE_NAME, GameManifest, read_manifest, tidy_path
from judge.matches.folders.tools import GAME_ROOM, source_of
from submissions import Attachment, Provisions, Refusal, Source, archives, text
from submissions.languages import is_source
from submissions.provisions import packed_libraries
from submissions.text import Tell, tell_on_stderr

GAME_MB = 200
_FOR_PEOPLE = ("rules.md", "README.md", "viewer.js", "viewer.css", "pictures/", "house/", "starters/")
_VIEWER_PAGE = ("viewer.html", "viewer/")
_LEFT_OVER = (".replay", ".zip")  # as trying a game out leaves them in its folder
_PACKAGE_FILE = "pyproject.toml"
_WHEEL_FILE = re.compile(r"[^/]+\.dist-info/WHEEL")
_TEXT = (FILE_NAME, ".md", ".css")
_HOW_TO_IMPORT = (
    " If this is somebody else's game, first make a game folder of it with"
    " `judge new-game NAME --from SOURCE`. SOURCE is for instance topcoder:tester.jar or atcoder:tools.zip,"
    " and `judge new-game --help` lists all kinds."
)


def read_path(path: Path) -> Source:
    """Reads a game from a folder, from its game.toml, or from an archive of the folder."""
    path = path.parent if path.name == FILE_NAME else path
    try:
        if not path.is_dir():
            with path.open("rb") as file:
                return read_zip(file)
        if not (path / FILE_NAME).is_file() and not any(path.glob(f"*/{FILE_NAME}")):
            raise _no_manifest("in it", is_package=(path / _PACKAGE_FILE).is_file())
        return _bundle_of(archives.list_folder(path, GAME_ROOM), tell_on_stderr)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (InputError, Refusal) as error:
        raise InputError(f"{path}: {error}") from error


def read_upload(name: str, file: IO[bytes], tell: Tell) -> Source:
    """Like `read_zip`, with the file's name in a refusal."""
    try:
        return read_zip(file, tell)
    except InputError as error:
        raise InputError(f"{name[:100] or 'The upload'}: {error}") from error


def read_zip(file: IO[bytes], tell: Tell = tell_on_stderr) -> Source:
    """Reads a game from a zip or a tar.gz."""
    if file.seek(0, io.SEEK_END) >= (GAME_MB + 1) << 20:  # packing makes random bytes a little longer
        raise InputError(f"The game is too large: the limit is {GAME_MB} MB.")
    file.seek(0)
    try:
        if not archives.is_archive("", file.read(archives.HEAD_BYTES)):
            raise Refusal(f"This is not a zip. A game is a folder with a {FILE_NAME}, or a zip of one.")
        return _bundle_of(archives.list_archive(file, GAME_ROOM, tell), tell)
    except Refusal as refusal:
        raise InputError(str(refusal)) from refusal


def _bundle_of(contents: archives.Contents, tell: Tell) -> Source:
    """A game's files as one source.

    Text is put in one form, so that the same game has the same digest however it was saved. Libraries keep
    their exact bytes, since they may have checksums.
    """

    def content_of(name: str) -> bytes:
        data = contents.files[name].read()
        if is_source(name) or name.endswith(_TEXT):
            return text.decode_and_tell(data, name, tell).encode(errors="replace")
        return data

    if FILE_NAME not in contents.files:
        is_package = _PACKAGE_FILE in contents.files or any(map(_WHEEL_FILE.fullmatch, contents.files))
        raise _no_manifest("at its top", is_package)
    manifest_text = content_of(FILE_NAME)
    manifest = read_manifest(manifest_text.decode())
    libraries = {folder: _libraries_in(folder, contents) for folder in manifest.library_folders}
    in_libraries = tuple(f"{folder}/" for folder in libraries)
    files = {
        name: manifest_text if name == FILE_NAME else content_of(name)
        for name in sorted(contents.files)
        if not name.endswith(_LEFT_OVER) and not name.startswith(in_libraries)
    }
    rules = rules_of(Source("", FILE_NAME, files, attachments=libraries), manifest)
    provisions_of(rules, manifest)  # which refuses what is missing
    tools = [*manifest.tools.values(), *manifest.programs.values()]
    languages = [source_of(tool, rules.files).language for tool in tools]
    # The language tells which workers can play the game. All of them have Python.
    language = next((each for each in languages if each != "python"), "python")
    return Source(language, FILE_NAME, files, attachments=libraries)


def _no_manifest(where: str, is_package: bool) -> InputError:
    for_a_package = (
        " This is a Python package. If it is a plug-in, it is installed and not uploaded: run `pip install`"
        " on it, in judge's own environment on the server and on every worker, and restart them."
    )
    return InputError(f"There is no {FILE_NAME} {where}.{for_a_package if is_package else _HOW_TO_IMPORT}")


def _libraries_in(folder: str, contents: archives.Contents) -> Attachment:
    inside = f"{folder}/"
    members = {
        name.removeprefix(inside): each for name, each in contents.files.items() if name.startswith(inside)
    }
    if not members:
        raise InputError(
            f"{FILE_NAME} has libraries = {folder!r}, but the game has no such folder, or it is empty."
        )
    return packed_libraries(members)


def rules_of(bundle: Source, manifest: GameManifest) -> Source:
    """The part of a bundle that can change a result."""
    for_people = (*_FOR_PEOPLE, *_VIEWER_PAGE) if manifest.has_viewer_page else _FOR_PEOPLE
    files = {name: data for name, data in bundle.files.items() if not name.startswith(for_people)}
    return Source(bundle.language, FILE_NAME, files, attachments=bundle.attachments)


def provisions_of(rules: Source, manifest: GameManifest) -> dict[str, Provisions]:
    """What a game gives its bots, by language."""
    found = {}
    for language, terms in manifest.bots.items():
        inside = f"{tidy_path(terms.files)}/"
        files = {
            name.removeprefix(inside): data for name, data in rules.files.items() if name.startswith(inside)
        }
        if terms.files and not files:
            raise _missing("files", terms.files, "folder")
        driver = ""
        if terms.driver:
            path = tidy_path(terms.driver)
            if path not in rules.files:
                raise _missing("driver", terms.driver, "file")
            driver = path.rpartition("/")[2]
            files[driver] = rules.files[path]
        found[language] = Provisions(files, driver, rules.attachments.get(tidy_path(terms.libraries)))
    return found


def _missing(key: str, path: str, kind: str) -> InputError:
    return InputError(
        f"{FILE_NAME} has {key} = {path!r}, but the game has no such {kind}"
        " outside house/, starters/, pictures/ and its libraries."
    )


def as_zip(files: Mapping[str, bytes], libraries: Mapping[str, Attachment]) -> bytes:
    """A game's files and its folders of libraries as a zip, from which `read_zip` gets the same again."""
    packed = io.BytesIO()
    written = set(files)
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        for folder, attachment in libraries.items():
            with attachment.open() as file, zipfile.ZipFile(file) as inner:
                for member in inner.namelist():
                    name = f"{folder}/{member}"
                    if name not in written:  # one folder of libraries may lie in another
                        written.add(name)
                        archive.writestr(zipfile.ZipInfo(name), inner.read(member), zipfile.ZIP_DEFLATED)
    return packed.getvalue()
