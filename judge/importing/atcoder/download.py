"""Finds a contest's tools in a folder, or in the tools.zip that AtCoder gives."""

import re
from dataclasses import dataclass
from pathlib import Path

from judge.errors import InputError
from judge.importing.solo_games import SAMPLE_SUFFIXES
from submissions import Refusal, archives, text
from submissions.limits import Room

_ROOM = Room(unpacked_mb=4000, files=100_000)  # with the cases in in/, which are never read
_MOST_MB = 400  # of what is read
_VENDOR = "vendor/"
# Cases, answers and builds; and settings for their author's machine, which can make cargo start programs.
_LEFT_OUT = re.compile(r"((in|out)([A-Z\d_]\w*)?|target|\.cargo)/.*|rust-toolchain(\.toml)?|.*\.(exe|zip)")
_SAMPLE = re.compile(r"(?i)(?!src/)(.*/)?(sample|example)_?(s|code|solution|submission)?([./_].*)")


@dataclass(frozen=True)
class Download:
    place: Path  # the folder with Cargo.toml, or else the zip
    files: dict[str, bytes]
    vendored: dict[str, bytes]  # what `cargo vendor` has put into vendor/

    def text(self, name: str) -> str:
        return text_of(self.files.get(name, b""))

    @property
    def samples(self) -> dict[str, bytes]:
        return {
            name: code
            for name, code in self.files.items()
            if _SAMPLE.fullmatch(name) and name.endswith(SAMPLE_SUFFIXES)
        }


def text_of(content: bytes) -> str:
    return text.decode(content).text


def read_download(path: Path) -> Download:
    try:
        if path.is_dir():
            return _tools_in(path, archives.list_folder(_with_tools(path), _ROOM))
        with path.open("rb") as file:
            if not archives.is_archive("", file.read(archives.HEAD_BYTES)):
                raise Refusal("It is neither a folder nor a zip.")
            return _tools_in(path, archives.list_archive(file, _ROOM))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except Refusal as refusal:
        raise InputError(f"{path}: {refusal}") from refusal


def _with_tools(folder: Path) -> Path:
    """The folder itself, or its tools/ if it is an entrant's whole project."""
    return folder / "tools" if (folder / "tools/Cargo.toml").is_file() else folder


def _tools_in(path: Path, contents: archives.Contents) -> Download:
    tops = [
        found[1]
        for name in contents.files
        if (found := re.fullmatch(r"(|.*/)src/bin/gen(\.rs|/main\.rs)", name))
        and f"{found[1]}Cargo.toml" in contents.files
    ]
    if not tops:
        raise Refusal(
            "There is no Cargo.toml with src/bin/gen.rs in it. Give the tools.zip from the contest's"
            " statement, or its folder. The version for Windows has no sources, and cannot be used."
        )
    if len(tops) > 1 and "" not in tops:
        raise Refusal(f"It has the tools of several contests. Give one of: {', '.join(sorted(tops)[:10])}.")
    top = min(tops)
    inside = {name.removeprefix(top): each for name, each in contents.files.items() if name.startswith(top)}
    kept = {name: each for name, each in inside.items() if not _LEFT_OUT.fullmatch(name)}
    vendored = {name: each for name, each in inside.items() if name.startswith(_VENDOR)}
    if sum(each.size for each in (kept | vendored).values()) > _MOST_MB << 20:
        raise Refusal(f"The tools are too large: the limit is {_MOST_MB} MB, without in/, out/ and target/.")
    return Download(
        _with_tools(path) / top if path.is_dir() else path,
        {name: each.read() for name, each in kept.items() if name not in vendored},
        {name.removeprefix(_VENDOR): each.read() for name, each in vendored.items()},
    )
