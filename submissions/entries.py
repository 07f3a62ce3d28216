"""Finds a project's language, its root and the file that it starts from, as a person would."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import PurePosixPath

from submissions.languages import LANGUAGES, Language, is_addable, language_of, title_of
from submissions.languages.choice import (
    FOLDER_CLUES,
    NAME_CLUES,
    READS_INPUT,
    Clue,
    has_usual_name,
    is_aside,
    is_helper,
    is_side,
    is_tool,
    narrow,
)
from submissions.languages.defined import EXAMPLES
from submissions.manifest import ProjectManifest
from submissions.values import BuildPlan, Refusal

_LEAST_PART_BYTES = 100  # a shorter text may be in two files by chance
_DEFINES_THINK = re.compile(rb"\b(?:def|function)\s+think\b|\bthink\s*[=:]")
_STARTS_PROGRAMS = re.compile(rb"\b(?:subprocess\.|child_process|os\.system)")
_RUN_GUARD = re.compile(rb"""__name__ ?== ?["']__main__|require\.main\b|import\.meta\.main\b""")
_MAKE_RULE = re.compile(rb"[\w./-]+(?: [\w./-]+\.d)? ?:\s")  # how gcc's .d files begin, unlike D's
_PAPERWORK = re.compile(r"(?i)\..*|(readme|licen[sc]e|copying).*|.*\.(md|pdf|docx?|rst)|judge\.toml")


def not_on_offer(title: str, allowed: Collection[str]) -> Refusal:
    titles = ", ".join(LANGUAGES[name].title for name in allowed if name in LANGUAGES)
    problem = f"This is {title}, which cannot be used here. Choose from: {titles}."
    if title in (each.title for each in LANGUAGES.values()) or not is_addable(title):
        return Refusal(problem)
    if (EXAMPLES / f"{title.lower()}.toml").exists():
        return Refusal(f"{problem} An organizer can add {title} with: judge add-language {title.lower()}")
    return Refusal(f"{problem} An organizer can add {title}, as judge's docs/languages.md explains.")


def find_project(
    files: Mapping[str, bytes],
    manifest: ProjectManifest,
    allowed: Collection[str],
    think: bool,
    main_files: Collection[str] = (),
) -> tuple[Language, str, BuildPlan]:
    inside = {name: data for name, data in files.items() if _is_in(name, manifest.root or "")}
    named = [manifest.main] if manifest.main else _named(inside, main_files)
    entry, *rivals = named or _likeliest(inside, allowed, think, manifest.program)
    if not (language := language_of(entry)):
        raise not_on_offer(title_of(entry) or f"the file {entry[:100]!r}", allowed)
    build_files = _build_files(files, language, entry, manifest)
    can_defer = build_files or language.finds_main
    projects = [name for name in inside if language.is_build_file(name)]

    def is_built_with_entry(name: str) -> bool:
        return (
            language.builds(language_of(name))
            and _build_files(projects, language, name, manifest) == build_files
        )

    if can_defer and all(map(is_built_with_entry, rivals)):
        rivals = []  # the build will say which of them are programs
    root = manifest.root
    if root is None:
        root = posixpath.dirname(build_files[0]) if build_files else _inner_folder(files, entry)
    if not all(_is_in(name, root) for name in (entry, *build_files)):
        raise Refusal(f"The main file and the build file must be inside the root folder, {root}.")
    own = tuple(name.removeprefix(f"{root}/") for name in build_files)
    is_guess = bool(can_defer and not manifest.main)
    return language, entry, BuildPlan(root, own, manifest.program, is_guess, rivals=tuple(rivals))


def _is_in(name: str, folder: str) -> bool:
    return not folder or name.startswith(f"{folder}/")


def _named(files: Collection[str], patterns: Collection[str]) -> list[str]:
    """The least nested of the files whose names fit one of the patterns."""
    fitting = [name for name in files if not is_aside(name) and any(map(PurePosixPath(name).match, patterns))]
    return narrow(fitting, FOLDER_CLUES[:1])


def _likeliest(files: Mapping[str, bytes], allowed: Collection[str], think: bool, program: str) -> list[str]:
    languages = {name: language for name in files if (language := language_of(name))}
    foreign = [name for name in files if name not in languages and title_of(name)]
    if not languages:
        for title, _ in Counter(map(title_of, foreign)).most_common(1):
            raise not_on_offer(str(title), allowed)
        suffixes = ", ".join(LANGUAGES[name].suffixes[0] for name in allowed if name in LANGUAGES)
        raise Refusal(f"There is no source file in it. One should end in: {suffixes}.")

    def has_main(name: str) -> bool:
        return bool((_DEFINES_THINK if think else languages[name].main_pattern).search(files[name]))

    kinds = {each.name: each for each in languages.values()}
    candidates = [name for name in languages if has_main(name) or languages[name].is_script]
    # A macro or a header can hold it, so only the lack of the very word is proof.
    if not candidates and any(re.search(rb"(?i)\bmain\b", data) for data in files.values()):
        candidates = [name for name in languages if languages[name].finds_main]
    if not candidates:
        raise Refusal("None of its source files has a main function.")
    proper = {name: data for name, data in files.items() if not is_aside(name)}
    used = {name: _libraries(language, proper) for name, language in kinds.items()}
    leading = [kinds[key] for key in {languages[name].name for name in candidates if not is_aside(name)}]
    reading = {
        language.name
        for name, language in languages.items()
        if language.is_script and not is_side(name)
        if READS_INPUT.search(files[name]) or _DEFINES_THINK.search(files[name])
    }

    def could_play(name: str) -> bool:
        """Whether a script is more than the tool of a program beside it."""
        return (
            languages[name].name in reading and not is_side(name) and not _STARTS_PROGRAMS.search(files[name])
        )

    first_clues: list[Clue] = [
        lambda name: not is_aside(name),
        lambda name: not program or not languages[name].is_script,  # only a build makes a named program
        lambda name: not program or _is_source_of(program, name),
        lambda name: not is_tool(name),
        lambda name: not think or has_main(name),
        lambda name: languages[name].name in allowed or not (think or languages[name].is_script),
        lambda name: name not in used[languages[name].name],
        lambda name: not is_helper(name),
    ]
    depth = min(name.count("/") for name in narrow(candidates, first_clues[:1], False))
    candidates = narrow(candidates, first_clues, False)
    governed = _governed({name: languages[name] for name in candidates}, files, depth)
    clues: list[Clue] = [
        lambda name: not governed or name in governed or could_play(name),
        *NAME_CLUES,
        lambda name: not languages[name].is_script,  # scripts beside compiled code are its tools
        lambda name: not any(languages[name].name in each.also_builds for each in leading),
        lambda name: languages[name].name in allowed,
        lambda name: has_main(name) or bool(_DEFINES_THINK.search(files[name])),
        has_main,
    ]
    best, *_ = found = narrow(narrow(candidates, clues), FOLDER_CLUES)
    is_bot = could_play(best) if languages[best].is_script else not is_side(best)
    # Or a helper would be run in place of a bot whose language we lack.
    mains = [name for name in foreign if _is_foreign_main(name, files[name])]
    if mains and not (think or is_bot or has_usual_name(best)):
        return mains[:1]
    bundles = [name for name in candidates if languages[name].is_script and _is_bundle_of(best, name, files)]
    return found if think else [*found, *bundles]


def _is_bundle_of(part: str, name: str, files: Mapping[str, bytes]) -> bool:
    """Whether a script was made by joining files from the folders below, of which none may run by itself."""
    text = files[part].strip()
    is_above = name.count("/") < part.count("/") and language_of(name) is language_of(part)
    return is_above and _LEAST_PART_BYTES <= len(text) < len(files[name].strip()) and text in files[name]


def _libraries(language: Language, files: Mapping[str, bytes]) -> set[str]:
    """The files that only serve others.

    A script that is written to be run, and reads its input, is no library just because a tool imports it, or
    a file in a deeper folder.
    """

    @cache
    def used_down_to(depth: int) -> Collection[str]:
        return language.used_by_others(
            {name: data for name, data in files.items() if name.count("/") <= depth and not is_side(name)}
        )

    def stands_alone(name: str) -> bool:
        is_program = language.is_script and _RUN_GUARD.search(files[name]) and READS_INPUT.search(files[name])
        return bool(is_program) and not is_side(name) and name not in used_down_to(name.count("/"))

    return {name for name in language.used_by_others(files) if not stands_alone(name)}


def _is_source_of(program: str, name: str) -> bool:
    """Whether a file is named after a program, as gen.rs and gen/main.rs are after gen."""
    path = PurePosixPath(name)
    return program == (path.parent.name if path.stem == "main" else path.stem)


def _governed(sources: Mapping[str, Language], files: Mapping[str, bytes], depth: int) -> set[str]:
    """The sources that a build file above them builds, of those that are nested no deeper than `depth`."""
    found: set[str] = set()
    for language in {each.name: each for each in sources.values()}.values():
        own = [name for name in sources if sources[name] is language]
        for build_file in files:
            if language.is_build_file(build_file) and build_file.count("/") <= depth:
                folder = posixpath.dirname(build_file)
                found.update(
                    language.governs(files[build_file], [name for name in own if _is_in(name, folder)])
                )
    return found


def _is_foreign_main(name: str, data: bytes) -> bool:
    """A notebook is a draft, and a compiler's list of dependencies is no source at all."""
    is_leftover = name.endswith(".ipynb") or (name.endswith(".d") and _MAKE_RULE.match(data[:1000]))
    return has_usual_name(name) and not is_side(name) and not is_leftover


def _build_files(
    files: Collection[str], language: Language, entry: str, manifest: ProjectManifest
) -> list[str]:
    """The build files of the outermost folder above the entry that has any, the preferred kind first."""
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
        if entry.startswith(name[: name.rfind("/") + 1]) and _is_in(name, manifest.root or "")
        if manifest.build is None and language.is_build_file(name)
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
