"""Which of several files or programs a person would take for the bot."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import TypeAlias

Clue: TypeAlias = Callable[[str], bool]

_USUAL_NAMES = ("__main__", "main", "bot", "mybot", "index", "solution", "strategy", "player", "program")
_ASIDE = re.compile(
    r"(^|/)(tests?|examples?|benches|node_modules|vendor|third_party|target|CMakeFiles)/|(^|/)test_|_test\."
)
_PACKAGE = re.compile(r"(^|/)src/main/.*|\b(com|org|net)/example/")
_HELPER = re.compile(
    r"(?i)(view|visuali[sz]|test|bench|debug|plot|train|tun)(er|ers|s|mark|e|ing)?$|^gen$|^vis$"
)


def is_aside(name: str) -> bool:
    """Tests, examples and other people's code, which are not where a bot starts."""
    return bool(_ASIDE.search(_PACKAGE.sub(r"\1", name)))


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()


def has_usual_name(name: str) -> bool:
    return _stem(name) in _USUAL_NAMES


NAME_CLUES: list[Clue] = [
    lambda name: _stem(name) in _USUAL_NAMES[:2],
    has_usual_name,
    lambda name: not _HELPER.search(_stem(name)),
]


def narrow(names: Iterable[str], clues: Sequence[Clue], by_depth: bool = True) -> list[str]:
    """Each clue narrows the choice, unless no name fits it. Of the rest, the least nested are kept."""
    left = sorted(names)
    for clue in clues:
        left = list(filter(clue, left)) or left
    depth = min((name.count("/") for name in left), default=0)
    return [name for name in left if not by_depth or name.count("/") == depth]


def ambiguity(names: Iterable[str], key: str = "main") -> str:
    listed = sorted(names)[:8]
    return (
        f"It is ambiguous which {'file' if key == 'main' else key} to start from: {', '.join(listed)}."
        f' Name that one main, or add a file judge.toml with a line such as {key} = "{listed[0]}".'
    )
