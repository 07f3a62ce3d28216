"""Finds out what this machine can judge, by trying it."""

import logging
from collections.abc import Iterator
from contextlib import closing

from msgspec import Struct

from games.referee import Call, one_line
from judge.errors import InputError
from judge.work.disk import why_unwritable
from sandbox import Failure, Policy, Process, SandboxError, think
from sandbox.meters import counts_waiting
from sandbox.probes import Protection, landlock_version, try_protections
from submissions import BuildFailure, Workshop, read_upload
from submissions.languages import LANGUAGES, Language, add_languages

_GREETING = b"hello\n"
_PYTHON_THINK = "def think(word):\n    return word\n"
_JAVASCRIPT_THINK = "function think(word) { return word; }"
_MEMORY_MB = 256
BLIND_TO_WAITING = (
    "cannot tell how long a bot waited for a core, so a starved match is neither replayed nor flagged."
    " Use a kernel with CONFIG_SCHED_INFO, or keep the machine free of other work."
)

log = logging.getLogger(__name__)


class LanguageReport(Struct, frozen=True):
    name: str
    title: str
    ok: bool
    version: str | None
    flags: str
    libraries: list[str]
    detail: str  # if it does not work, why, and what to do
    added_libraries: list[str] = []  # those of `libraries` that are in the host's folder of libraries


class Checkup(Struct, frozen=True):
    landlock: int
    protections: list[Protection]
    languages: list[LanguageReport]
    sees_waiting: bool

    @property
    def ok(self) -> bool:
        """Whether every protection holds. No language is essential."""
        return all(each.ok for each in self.protections)


def examine(workshop: Workshop) -> Checkup:
    if problem := why_unwritable(workshop.site.root):
        raise InputError(
            f"The disk of {workshop.site.root} is {problem}. Make room, or let judge write there."
        )
    protections = list(try_protections(workshop.site))
    is_safe = all(each.ok for each in protections)
    return Checkup(landlock_version(), protections, list(_try_languages(workshop, is_safe)), counts_waiting())


def require_essentials(workshop: Workshop) -> Checkup:
    checkup = examine(workshop)
    for each in checkup.protections:
        if not each.ok:
            raise SandboxError(
                f"Refusing to judge, since this does not hold for a bot here: {each.claim}. {each.detail}"
            )
    for language in checkup.languages:
        if language.version and not language.ok:
            log.warning("%s is not on offer. %s", language.title, language.detail)
    return checkup


def _try_languages(workshop: Workshop, is_safe: bool) -> Iterator[LanguageReport]:
    for name, problem in (add_languages(workshop.libraries) if workshop.libraries else {}).items():
        yield LanguageReport(f"{name}.toml", f"{name}.toml", False, "?", "", [], problem)
    for language in LANGUAGES.values():
        if not (version := language.version()):
            problem = f"Not installed. {language.how_to_install}"
        else:
            problem = _try(workshop, language) if is_safe else "Not tried, for lack of a sandbox."
        libraries = workshop.libraries_on_offer(language)
        bundled = language.bundled_libraries()
        added = [title for title in libraries if title not in bundled]
        yield LanguageReport(
            language.name, language.title, not problem, version, language.flags, libraries, problem, added
        )


def _try(workshop: Workshop, language: Language) -> str:
    """What goes wrong, if anything, when it is started in each way that a match may start it."""
    return _try_echo(workshop, language) or (_try_think(workshop, language) if language.think_host else "")


def _try_think(workshop: Workshop, language: Language) -> str:
    text = _PYTHON_THINK if language.think_host == "python" else _JAVASCRIPT_THINK
    source = read_upload(f"think{language.suffixes[0]}", text.encode(), LANGUAGES, think=True)
    call = Call(0, 10, lambda move: None, ("hello",))
    for is_fast in (False, True):
        try:
            host, code = workshop.think_code(source)
            with closing(think.ThinkBot(host, code, workshop.site, _MEMORY_MB, is_fast)) as bot:
                (answer,) = bot.ask([think.Conversation(0, 1)], [call])
        except (BuildFailure, SandboxError) as error:
            answer = error
        if answer != "hello":
            return f"It is installed, but a think function fails in the sandbox.\n{answer}"
    return ""


def _try_echo(workshop: Workshop, language: Language) -> str:
    source = read_upload(f"echo{language.suffixes[0]}", language.echo.encode(), LANGUAGES, think=False)
    try:
        launch = workshop.build(source, _MEMORY_MB, retry_failed=True).launch
        with Process(launch, Policy(site=workshop.site, memory_mb=_MEMORY_MB)) as process:
            answer = process.exchange(_GREETING, one_line, 10, 10, 1000)
    except (BuildFailure, Failure, SandboxError) as error:
        return f"It is installed, but its self-test fails in the sandbox. {language.how_to_install}\n{error}"
    return "" if answer == _GREETING else f"Its self-test answered {answer!r:.100}."
