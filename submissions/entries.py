"""Finds the file that a project starts from, as a person would."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath

from submissions.errors import Refusal
from submissions.languages import LANGUAGES, Language, language_of
from submissions.languages.language import is_aside

_USUAL_NAMES = ("__main__", "main", "bot", "mybot", "index", "solution", "strategy", "player")
_DEFINES_THINK = re.compile(rb"\b(?:def|function)\s+think\b|\bthink\s*[=:]")


def find_entry(files: Mapping[str, bytes], allowed: Collection[str], think: bool) -> tuple[Language, str]:
    languages = {name: language for name in files if (language := language_of(name))}
    if not languages:
        suffixes = ", ".join(LANGUAGES[name].suffixes[0] for name in allowed)
        raise Refusal(f"There is no source file in it. One should end in: {suffixes}.")

    def has_main(name: str) -> bool:
        return bool((_DEFINES_THINK if think else languages[name].main_pattern).search(files[name]))

    candidates = [name for name in languages if has_main(name) or languages[name].is_script]
    if not candidates:
        raise Refusal("None of its source files has a main function.")
    proper = {name: data for name, data in files.items() if not is_aside(name)}
    used = {key: LANGUAGES[key].used_by_others(proper) for key in {each.name for each in languages.values()}}
    # Each clue narrows the choice, unless no file fits it.
    clues: list[Callable[[str], bool]] = [
        lambda name: not is_aside(name),
        lambda name: languages[name].name in allowed,
        lambda name: not think or has_main(name),
        lambda name: name not in used[languages[name].name],
        lambda name: PurePosixPath(name).stem.lower() in _USUAL_NAMES[:2],
        lambda name: PurePosixPath(name).stem.lower() in _USUAL_NAMES,
        lambda name: not languages[name].is_script,  # scripts beside compiled code are its tools
        has_main,
        lambda name: name.count("/") == shallowest,
    ]
    for clue in clues:
        shallowest = min(name.count("/") for name in candidates)
        candidates = list(filter(clue, candidates)) or candidates
    if len(candidates) > 1:
        names = ", ".join(sorted(candidates)[:8])
        raise Refusal(
            f"It is ambiguous which file to start from: {names}. Name that one main, or remove the rest."
        )
    return languages[candidates[0]], candidates[0]
