"""`judge.toml`, with which an upload settles what its files leave open."""

import posixpath
import tomllib
from collections.abc import Mapping

import msgspec

from submissions import text
from submissions.values import Refusal

FILE_NAME = "judge.toml"
_MAX_BYTES = 10_000
_MAX_PROGRAM_CHARS = 1000


class ProjectManifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    main: str | None = None  # the source file to start from
    root: str | None = None  # the folder to build and run in
    build: str | None = None  # the build file to use, or "" for none
    program: str = ""  # which of the build's programs or classes to run
    encoding: str | None = None  # of those source files that are not Unicode


def read_manifest(files: Mapping[str, bytes]) -> ProjectManifest:
    """Reads the manifest that is nearest the top, with its paths as from the top."""
    found = [name for name in files if posixpath.basename(name) == FILE_NAME]
    if not (name := min(found, key=lambda each: each.count("/"), default=None)):
        return ProjectManifest()
    if len(files[name]) > _MAX_BYTES:
        raise Refusal(f"{name} is too large: the limit is {_MAX_BYTES:,} bytes.")
    try:
        given = msgspec.convert(tomllib.loads(text.decode(files[name]).text), ProjectManifest)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        keys = ", ".join(ProjectManifest.__struct_fields__)
        raise Refusal(
            f"{name} cannot be read: {str(error)[:200]}. Its keys are {keys}, each a string."
        ) from error

    if len(given.program) > _MAX_PROGRAM_CHARS or not given.program.isprintable():
        raise Refusal(f"{name} has program = {given.program[:100]!r}, which cannot be the name of one.")

    encoding = given.encoding and text.known_encoding(given.encoding)
    if given.encoding and not encoding:
        raise Refusal(f"{name} has encoding = {given.encoding[:100]!r}, which is unknown. Try cp1252.")

    def resolved(key: str, path: str | None) -> str | None:
        if not path:
            return path
        whole = posixpath.normpath(posixpath.join(posixpath.dirname(name), path.replace("\\", "/")))
        if key == "root" and whole == ".":
            return ""
        if not (any(each.startswith(f"{whole}/") for each in files) if key == "root" else whole in files):
            raise Refusal(f"{name} has {key} = {path[:100]!r}, which is not in the upload.")
        return whole

    main, root, build = (resolved(key, getattr(given, key)) for key in ("main", "root", "build"))
    return ProjectManifest(main, root, build, given.program, encoding)
