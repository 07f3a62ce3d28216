"""Which of several files or programs a person would take for the bot."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import TypeAlias

Clue: TypeAlias = Callable[[str], bool]

_USUAL_NAMES = ("__main__", "main", "bot", "mybot", "index", "solution", "strategy", "player", "program")
_ASIDE = re.compile(
    r"(^|/)(tests?|examples?|benches|node_modules|vendor|third_party|target|CMakeFiles)/|(^|/)test_|_test\."
    r"|(\.[Tt]ests?|Tests|__tests__)/"
)
_BORROWED = re.compile(r"(^|/)(vendor|third_party)/")
_PACKAGE = re.compile(r"(^|/)src/main/.*|\b(com|org|net)/example/")
_TOOLS = re.compile(r"(?i)(^|/)(tools?|scripts|tester|viewer|visuali[sz]er|bench(marks?)?)/")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HELPER = re.compile(
    r"(?i)(unit|self|auto|micro)?(view|visuali[sz]|test|bench|debug|plot|train|tun|generat)"
    r"(er|ers|or|s|marks?|e|ing)?|gen|vis|perft"
)
READS_INPUT = re.compile(
    rb"(?i)\bstdin\b|\binput\(|\b(?:readline|fileinput|gets)\b|\bio\.(?:read|lines)|(?:open|read\w{0,8})\(0"
)


def is_aside(name: str) -> bool:
    """Whether a file is a test, an example or other people's code. A bot does not start there."""
    return bool(_ASIDE.search(_PACKAGE.sub(r"\1", name)))


def is_borrowed(name: str) -> bool:
    """Whether a file is other people's code, apart from tests and examples. The bot may need it."""
    return is_aside(name) and not is_aside(_BORROWED.sub(r"\1", name))


def is_tool(name: str) -> bool:
    return bool(_TOOLS.search(name))


def is_helper(name: str) -> bool:
    """Whether the first or last word of a file's name is one such as "bench" or "viewer"."""
    words = _WORD.findall(PurePosixPath(name).stem)
    return any(map(_HELPER.fullmatch, words[:1] + words[-1:]))


def is_side(name: str) -> bool:
    """Whether a file's folder or name says that it is not the bot."""
    return is_aside(name) or is_tool(name) or is_helper(name)


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()


def has_usual_name(name: str) -> bool:
    return _stem(name) in _USUAL_NAMES


SIDE_CLUES: list[Clue] = [
    lambda name: not is_aside(name),
    lambda name: not is_tool(name),
    lambda name: not is_helper(name),
]
NAME_CLUES: list[Clue] = [lambda name: _stem(name) in _USUAL_NAMES[:2], has_usual_name]
FOLDER_CLUES: list[Clue] = [  # only for files that nothing else tells apart
    lambda name: not re.search(r"(?i)(^|[/_-])(old|backup|bak|archive)[/_-]", name),
    lambda name: any(map(has_usual_name, name.split("/")[:-1])),
]


def narrow(names: Iterable[str], clues: Sequence[Clue], by_depth: bool = True) -> list[str]:
    """Each clue narrows the choice, unless no name fits it. Of the rest, the least nested are kept."""
    left = sorted(names)
    for clue in clues:
        left = list(filter(clue, left)) or left
    depth = min((name.count("/") for name in left), default=0)
    return [name for name in left if not by_depth or name.count("/") == depth]
