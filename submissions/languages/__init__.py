"""The languages that bots can be written in. To add one, declare a `Language` and list it here."""

from pathlib import PurePosixPath

from submissions.languages.c import CPP, HEADER_SUFFIXES, C
from submissions.languages.go import GO
from submissions.languages.java import JAVA
from submissions.languages.javascript import JAVASCRIPT
from submissions.languages.language import Language
from submissions.languages.python import PYTHON
from submissions.languages.rust import RUST

__all__ = ["LANGUAGES", "SOURCE_SUFFIXES", "Language", "language_of"]

LANGUAGES = {language.name: language for language in (JAVASCRIPT, PYTHON, C, CPP, JAVA, RUST, GO)}
_BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}
SOURCE_SUFFIXES = frozenset([*_BY_SUFFIX, *HEADER_SUFFIXES])


def language_of(file_name: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(file_name).suffix)
