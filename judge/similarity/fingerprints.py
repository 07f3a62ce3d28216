"""A program as the hashes of its runs of tokens, which names, comments and layout do not change."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Name, Operator, Punctuation, String

from submissions import Source
from submissions.languages import language_of

RUN = 12  # tokens. Shorter runs are common to unrelated programs
MAX_CODE_BYTES = 500_000  # of one program; its smallest files are read first

Hashes: TypeAlias = NDArray[np.uint64]
Spans: TypeAlias = dict[str, list[tuple[int, int]]]
"""The first and last lines of passages, by file."""


class Fingerprint(NamedTuple):
    names: list[str]  # of the files
    hashes: Hashes  # of the run that starts at each token
    files: NDArray[np.int32]  # these two by token
    lines: NDArray[np.int32]

    def covered_by(self, runs: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The tokens that lie in any of these runs."""
        return np.convolve(runs, np.ones(RUN)) > 0 if len(runs) else np.zeros(len(self.lines), bool)

    def own_runs(self, given: Hashes) -> Hashes:
        """The distinct runs that are mostly not `given` code. Two who change one word of it share none."""
        if not len(self.hashes):
            return self.hashes
        is_given = self.covered_by(np.isin(self.hashes, given))
        return np.unique(self.hashes[np.convolve(is_given, np.ones(RUN), "valid") <= RUN // 2])

    def spans_of(self, shared: Hashes) -> Spans:
        covered = self.covered_by(np.isin(self.hashes, shared))
        spans = Spans()
        edges = np.flatnonzero(np.diff(covered, prepend=False, append=False))
        for start, end in edges.reshape(-1, 2):
            for file in np.unique(self.files[start:end]):
                lines = self.lines[start:end][self.files[start:end] == file]
                spans.setdefault(self.names[file], []).append((int(lines[0]), int(lines[-1])))
        return spans


def code_of(source: Source) -> dict[str, str]:
    """The files that are code, up to the limit."""
    code = {}
    room = MAX_CODE_BYTES
    for name, data in sorted(source.files.items(), key=lambda file: (len(file[1]), file[0])):
        if room > 0 and b"\0" not in data and _lexer(_suffix(name)):
            code[name] = data[:room].decode(errors="replace")
            room = room - len(data)
    return dict(sorted(code.items()))


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


@lru_cache(maxsize=1000)
def _lexer(suffix: str) -> Lexer | None:
    # One lexer for both, or a program would differ from itself in the other language's file.
    suffix = ".cpp" if suffix in (".c", ".h", ".hh", ".hpp") else suffix
    kind = find_lexer_class_for_filename(f"bot{suffix}") if language_of(f"bot{suffix}") else None
    return kind() if kind else None


@cache
def _treatment(kind: Any) -> str:
    if kind in Comment or kind in String.Doc:
        return "dropped"
    if kind in Name:
        return "name"
    if kind in Punctuation or (kind in Operator and kind not in Operator.Word):
        return "signs"
    return "text" if kind in String else "kept"


def _words(treatment: str, token: str) -> Iterable[str]:
    if treatment == "dropped":
        return ()
    if treatment == "name":
        return ("name",)
    if treatment == "signs":  # a lexer joins those that stand together, which is layout
        return (sign for sign in token if sign not in "; ")
    return filter(None, (token.strip("\"'`") if treatment == "text" else token,))


def _tokens(lexer: Lexer, text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for _, kind, value in lexer.get_tokens_unprocessed(f"{text}\n"):
        if token := value.strip():
            for word in _words(_treatment(kind), token):
                yield word, line
        line += value.count("\n")


def fingerprint(code: Mapping[str, str]) -> Fingerprint:
    rows = [
        (zlib.crc32(word.encode()), number, line)
        for number, (name, text) in enumerate(code.items())
        if (lexer := _lexer(_suffix(name)))
        for word, line in _tokens(lexer, text)
    ]
    words, files, lines = np.array(rows, np.uint64).reshape(-1, 3).T
    hashes = np.zeros(max(len(words) - RUN + 1, 0), np.uint64)
    for offset in range(RUN):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + words[offset : offset + len(hashes)]
    return Fingerprint(list(code), hashes, files.astype(np.int32), lines.astype(np.int32))


def all_runs(prints: Iterable[Fingerprint]) -> Hashes:
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *(each.hashes for each in prints)]))
