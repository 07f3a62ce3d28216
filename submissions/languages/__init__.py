"""The languages that bots can be written in: those that are declared here, and an organizer's own."""

from pathlib import Path, PurePosixPath

from submissions.languages.c import CPP, HEADER_SUFFIXES, C
from submissions.languages.csharp import CSHARP
from submissions.languages.defined import read_language
from submissions.languages.go import GO
from submissions.languages.java import JAVA, KOTLIN
from submissions.languages.javascript import JAVASCRIPT, TYPESCRIPT
from submissions.languages.language import Language
from submissions.languages.python import PYTHON
from submissions.languages.rust import RUST

__all__ = [
    "LANGUAGES",
    "SOURCE_SUFFIXES",
    "Language",
    "add_languages",
    "is_addable",
    "is_source",
    "language_of",
    "title_of",
]

_BUILT_IN = (JAVASCRIPT, PYTHON, C, CPP, JAVA, RUST, GO, TYPESCRIPT, KOTLIN, CSHARP)
LANGUAGES = {language.name: language for language in _BUILT_IN}
_BY_SUFFIX = {suffix: language for language in _BUILT_IN for suffix in language.suffixes}
SOURCE_SUFFIXES = frozenset([*_BY_SUFFIX, *HEADER_SUFFIXES])

# Only so that an upload in one of them is told so by name.
_OTHERS = """
    .rb Ruby, .php PHP, .lua Lua, .pl Perl, .swift Swift, .scala Scala, .hs Haskell, .ml OCaml, .fs F#,
    .vb Visual Basic, .d D, .dart Dart, .nim Nim, .zig Zig, .cr Crystal, .jl Julia, .r R, .pas Pascal,
    .ex Elixir, .exs Elixir, .erl Erlang, .clj Clojure, .lisp Lisp, .scm Scheme, .rkt Racket, .groovy Groovy,
    .f90 Fortran, .tcl Tcl, .coffee CoffeeScript, .ipynb a Jupyter notebook"""
_OTHER_TITLES = dict(each.strip().split(" ", 1) for each in _OTHERS.split(","))


def language_of(file_name: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(file_name).suffix)


def is_source(file_name: str) -> bool:
    suffix = PurePosixPath(file_name).suffix.lower()
    return suffix in _BY_SUFFIX or suffix in HEADER_SUFFIXES


def title_of(file_name: str) -> str | None:
    """The language of a file, if it is a well-known one that nobody has added."""
    return _OTHER_TITLES.get(PurePosixPath(file_name).suffix.lower())


def is_addable(title: str) -> bool:
    """Whether a title is that of a language which an organizer could add."""
    return title in _OTHER_TITLES.values() and title != _OTHER_TITLES[".ipynb"]


def add_languages(folder: Path) -> dict[str, str]:
    """Adds the language of each NAME.toml in a folder. Returns what is wrong with the rest, by name."""
    problems = {}
    for path in sorted(folder.glob("[!.]*.toml")):
        try:
            language = read_language(path)
            for other in LANGUAGES.values():
                is_same = other.name == language.name
                if other in _BUILT_IN if is_same else set(other.suffixes) & set(language.suffixes):
                    raise ValueError(f"{path.name} has the name or a suffix of {other.title}.")
        except ValueError as error:
            problems[path.stem] = str(error)
        else:
            LANGUAGES[language.name] = language
            _BY_SUFFIX.update(dict.fromkeys(language.suffixes, language))
    return problems
