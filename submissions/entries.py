"""Finds a project's language, its root and the file that it starts from, as a person would."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from submissions.errors import Refusal
from submissions.languages import LANGUAGES, Language, language_of, title_of
from submissions.languages.choice import NAME_CLUES, Clue, ambiguity, has_usual_name, is_aside, narrow
from submissions.manifest import ProjectManifest, read_manifest
from submissions.values import BuildPlan

_DEFINES_THINK = re.compile(rb"\b(?:def|function)\s+think\b|\bthink\s*[=:]")
_TOOLS = re.compile(r"(?i)(^|/)(tools?|scripts|tester|viewer|visuali[sz]er)/")
_PAPERWORK = re.compile(r"(?i)\..*|(readme|licen[sc]e|copying).*|.*\.(md|pdf|docx?|rst)|judge\.toml")


def not_on_offer(title: str, allowed: Collection[str]) -> Refusal:
    titles = ", ".join(LANGUAGES[name].title for name in allowed if name in LANGUAGES)
    return Refusal(f"This is {title}, which cannot be used here. Choose from: {titles}.")


def find_entry(files: Mapping[str, bytes], allowed: Collection[str], think: bool) -> tuple[Language, str]:
    return find_project(files, allowed, think)[:2]


def find_project(
    files: Mapping[str, bytes], allowed: Collection[str], think: bool
) -> tuple[Language, str, BuildPlan]:
    manifest = read_manifest(files)
    inside = {name: data for name, data in files.items() if _is_in(name, manifest.root or "")}
    entry, *rivals = [manifest.main] if manifest.main else _likeliest(inside, allowed, think)
    if not (language := language_of(entry)):
        raise not_on_offer(title_of(entry) or f"the file {entry[:100]!r}", allowed)
    build_files = _build_files(files, language, entry, manifest)
    can_defer = build_files or language.finds_main
    if rivals and not (can_defer and all(language.builds(language_of(each)) for each in rivals)):
        raise Refusal(ambiguity([entry, *rivals]))
    root = manifest.root
    if root is None:
        root = posixpath.dirname(build_files[0]) if build_files else _inner_folder(files, entry)
    if not all(_is_in(name, root) for name in (entry, *build_files)):
        raise Refusal(f"The main file and the build file must be inside the root folder, {root}.")
    own = tuple(name.removeprefix(f"{root}/") for name in build_files)
    is_guess = bool(can_defer and not manifest.main)
    return language, entry, BuildPlan(root, own, manifest.program, is_guess)


def _is_in(name: str, folder: str) -> bool:
    return not folder or name.startswith(f"{folder}/")


def _likeliest(files: Mapping[str, bytes], allowed: Collection[str], think: bool) -> list[str]:
    languages = {name: language for name in files if (language := language_of(name))}
    foreign = [name for name in files if name not in languages and title_of(name)]
    if not languages:
        for title, _ in Counter(map(title_of, foreign)).most_common(1):
            raise not_on_offer(str(title), allowed)
        suffixes = ", ".join(LANGUAGES[name].suffixes[0] for name in allowed if name in LANGUAGES)
        raise Refusal(f"There is no source file in it. One should end in: {suffixes}.")

    def has_main(name: str) -> bool:
        return bool((_DEFINES_THINK if think else languages[name].main_pattern).search(files[name]))

    def may_have_main(language: Language) -> bool:
        """A macro or a header can hold it, so only the lack of the very word is proof."""
        return language.finds_main and any(re.search(rb"(?i)\bmain\b", data) for data in files.values())

    kinds = {each.name: each for each in languages.values()}
    candidates = [name for name in languages if has_main(name) or languages[name].is_script]
    if not (candidates := candidates or [name for name in languages if may_have_main(languages[name])]):
        raise Refusal("None of its source files has a main function.")
    proper = {name: data for name, data in files.items() if not is_aside(name)}
    used = {name: language.used_by_others(proper) for name, language in kinds.items()}
    depth = min(name.count("/") for name in narrow(candidates, [lambda name: not is_aside(name)], False))
    governed = {
        language.name: [
            posixpath.dirname(name)
            for name in files
            if language.is_build_file(name) and name.count("/") <= depth
        ]
        for language in kinds.values()
    }
    leading = [kinds[key] for key in {languages[name].name for name in candidates if not is_aside(name)}]
    clues: list[Clue] = [
        lambda name: not is_aside(name),
        lambda name: not _TOOLS.search(name),
        lambda name: not think or has_main(name),
        lambda name: languages[name].name in allowed or not (think or languages[name].is_script),
        lambda name: name not in used[languages[name].name],
        lambda name: any(_is_in(name, folder) for folder in governed[languages[name].name]),
        *NAME_CLUES,
        lambda name: not languages[name].is_script,  # scripts beside compiled code are its tools
        lambda name: not any(languages[name].name in each.also_builds for each in leading),
        lambda name: languages[name].name in allowed,
        lambda name: has_main(name) or bool(_DEFINES_THINK.search(files[name])),
        has_main,
    ]
    found = narrow(candidates, clues)
    # Or a helper script would be run in place of a bot whose language we lack.
    mains = [name for name in foreign if has_usual_name(name) and not is_aside(name)]
    return mains[:1] if mains and not think and not has_usual_name(found[0]) else found


def _build_files(
    files: Collection[str], language: Language, entry: str, manifest: ProjectManifest
) -> list[str]:
    """Those of the outermost folder above the entry that has any, the preferred kind first."""
    if manifest.build:
        if not language.is_build_file(manifest.build):
            known = ", ".join(language.build_files) or "none"
            raise Refusal(
                f"{manifest.build} is no build file that {language.title} has here. Those are: {known}."
            )
        return [manifest.build]
    found = [
        name
        for name in files
        if manifest.build is None and language.is_build_file(name)
        if _is_in(entry, posixpath.dirname(name)) and _is_in(name, manifest.root or "")
    ]
    depth = min((name.count("/") for name in found), default=0)
    return [
        name
        for pattern in language.build_files
        for name in found
        if name.count("/") == depth and PurePosixPath(name).match(pattern)
    ]


def _inner_folder(files: Mapping[str, bytes], entry: str) -> str:
    """The entry's folder, as far down as there is nothing but paperwork beside it."""
    root = ""
    for part in PurePosixPath(entry).parent.parts:
        inner = posixpath.join(root, part)
        beside = {name.removeprefix(f"{root}/").partition("/")[0] for name in files if _is_in(name, root)}
        named = re.compile(rb"""(?:["']|import |from )(?:\./)?%b[/.\s"']""" % re.escape(part.encode()))
        is_named = any(named.search(data) for name, data in files.items() if language_of(name))
        if is_named or f"{inner}/__init__.py" in files or not all(map(_PAPERWORK.fullmatch, beside - {part})):
            break
        root = inner
    return root
