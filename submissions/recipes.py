"""Follows a language's recipes in the sandbox, and writes the build's log."""

import errno
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path, PurePath
from typing import NamedTuple

from filelock import FileLock

from sandbox import Cause, Failure, Launch, Log, Policy, Process, SandboxError, Site
from sandbox.meters import out_of_memory_kills
from sandbox.process import whole_output
from sandbox.scratch import remove_tree
from submissions import limits
from submissions.languages.language import WORK, Departure, Language, Project, Recipe, Step
from submissions.start_folder import BELOW
from submissions.values import BuildFailure, Candidates, Source, Undecided

_BUILD_PROCESSES = 20_000
_BUILD_FILES = 50_000
_COMPILER_IDLE_S = 10
_WARM_UP_IDLE_S = 0.5
_WARM_UP_MB = 32
_SHARED_CPU_S = 1200
_SHARED_MB = 4096
_SHARED_FILES = 100_000
_TAMPERED = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError)
_FOLDER_WORDS = {"": "the top folder", BELOW: "an empty subfolder"}
_SHOWN_COMMANDS = 20
_SHOWN_CHARS = 400
_FOLDERS = re.compile(r"(?:(?<=[ :=\"'])|(?<=-L))(/[^\s/:\"=]+)+/")  # the host's layout
_ONLY_AS_ASKED = (
    "A game's programs are built exactly as their files ask, since anything else could change results."
    " Provide what is missing, in the game's folder or in the libraries, or change those files."
)


class BuildOutcome(NamedTuple):
    has_built: bool
    log: str
    warning: str = ""  # how the program differs from what its files ask for
    candidates: Candidates | None = None  # if it failed since it is unclear which of them is the bot


def follow_recipes(language: Language, project: Project, source: Source) -> BuildOutcome:
    """Builds a project. A failure that another try might not have is raised, and so not kept."""
    attempts: list[_Attempt] = []
    kills = out_of_memory_kills()
    remarks: list[Departure | str] = []
    for recipe in language.recipes(project):
        if not isinstance(recipe, Recipe):
            remarks.append(recipe)
            continue
        _lay_out(source, project.folder)
        attempts.append(attempt := _Attempt(language, project, recipe, source, remarks))
        if attempt.succeeds():
            earlier = f"\n\nThis was tried first, and failed.\n{attempts[0].log}" if attempts[1:] else ""
            return BuildOutcome(True, attempt.log + earlier, "\n".join(attempt.departures))
        if attempt.was_stopped:  # another recipe would reach that limit too
            break
        if attempt.candidates and attempt.candidates.key == "main":  # and would find those files too
            break
    remove_tree(project.folder)
    complaint = max(attempts, key=lambda each: (each.got_to, each.has_error)).log
    if "No space left on device" in complaint and _disk_is_full(project.site.root):
        raise SandboxError("The disk is full, so nothing can be built.")
    # The compiler would report that as an error like any other. Our own limit ends it in another way.
    if out_of_memory_kills() > kills:
        raise SandboxError("The host ran out of memory during a build.")
    if any(each.sat_idle for each in attempts):
        raise BuildFailure(complaint)
    candidates = next((each.candidates for each in attempts if each.candidates), None)
    return BuildOutcome(False, complaint, candidates=candidates)


def _lay_out(source: Source, folder: Path) -> None:
    remove_tree(folder)
    for name in source.plan.empty_folders:
        (folder / name).mkdir(parents=True)
    for name in (*source.files, *source.attachments):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name in source.files:
            path.write_bytes(source.files[name])
        else:
            with source.attachments[name].open() as content, path.open("wb") as file:
                shutil.copyfileobj(content, file)
        if (script := source.files.get(name, b"")).startswith(b"#!"):  # a zip's modes are not kept
            if b"\0" not in script:
                path.write_bytes(script.replace(b"\r\n", b"\n"))
            path.chmod(0o755)


def _disk_is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < limits.BUILD_DISK_MB * limits.MB


class _Attempt:
    def __init__(
        self,
        language: Language,
        project: Project,
        recipe: Recipe,
        source: Source,
        remarks: list[Departure | str],
    ) -> None:
        self._project = project
        self._steps = chain(list(remarks), recipe.steps)
        place = f", in {project.plan.root}" if project.plan.root else ""
        self._choices = [f"{language.title}, {recipe.title}{place}."]
        self._output = Log()
        self.departures: list[str] = []
        self._limit_s = limits.GAME_BUILD_CPU_S if project.wiring.is_exact else limits.BUILD_CPU_S
        self._cpu_s = float(self._limit_s)
        self._own_mb = sum(each.size for each in source.attachments.values()) // limits.MB
        self.was_stopped = self.sat_idle = False
        self.got_to = False  # all was compiled, so its complaint says more than an earlier recipe's
        self.has_error = False  # in its log, which may otherwise have only the help that a Makefile printed
        self.candidates: Candidates | None = None

    @property
    def log(self) -> str:
        """What was chosen and run, and then what that printed."""
        choices = self._choices
        if len(choices) > _SHOWN_COMMANDS:
            choices = [*choices[: _SHOWN_COMMANDS - 4], "...", *choices[-3:]]
        text = "\n".join([*choices, "", self._output.text()]).strip()
        for folder in (self._project.root, self._project.folder):
            text = text.replace(f"{folder}{os.sep}", "").replace(str(folder), ".")
        return text.replace(str(self._project.site.root.resolve()), "")

    def succeeds(self) -> bool:
        try:
            for step in self._steps:
                if isinstance(step, str):
                    self._choices.append(step)
                elif isinstance(step, Departure):
                    self._depart(step.text)
                elif not self._run(step):
                    self.has_error = True
                    if not step.may_fail:
                        return False
                    step.on_failure()
            self._tidy()
        except BuildFailure as failure:
            self._output.write(f"{failure}\n".encode())
            self.got_to = not self._project.plan.build_files
            if isinstance(failure, Undecided):
                self.candidates = failure.candidates
            return False
        except Failure as failure:
            self._note_stop(failure)
            self.was_stopped = self.has_error = True
            return False
        except _TAMPERED as error:
            self._output.write(
                f"\nThe build left its folder in a state that cannot be used: {error}".encode()
            )
            self.has_error = True
            return False
        return True

    def _depart(self, text: str) -> None:
        if self._project.wiring.is_exact:
            raise BuildFailure(f"{text}\n{_ONLY_AS_ASKED}")
        self.departures.append(text)
        self._choices.append(text)

    def _note_stop(self, failure: Failure) -> None:
        self._output.write(f"\nThe build was stopped. {failure.detail}\n".encode())
        self.sat_idle |= failure.cause is Cause.IDLE

    def _tidy(self) -> None:
        remove_tree(self._project.root / WORK)
        if (start := self._project.plan.start) is not None:
            (self._project.folder / start).mkdir(exist_ok=True)
            place = _FOLDER_WORDS.get(PurePath(start).name, start)
            self._choices.append(f"It runs in {place}, from where its data files are found.")
        for folder, subfolders, names in os.walk(self._project.folder):
            for name in (*subfolders, *names):  # a build chooses its modes, and every match must copy it
                Path(folder, name).chmod(0o755)

    def _run(self, step: Step) -> bool:
        project = self._project
        is_warm_up = step.warm_up_input is not None
        if step.shared:
            run_shared(step, step.shared, project.site)
            return True
        if not step.is_quiet:
            command = shlex.join([PurePath(step.launch.command[0]).name, *step.launch.command[1:]])
            self._choices.append(f"$ {(step.shown_as or _FOLDERS.sub('', command))[:_SHOWN_CHARS]}")
        policy = Policy(
            site=project.site,
            memory_mb=limits.BUILD_MEMORY_MB,
            scratch_mb=self._own_mb
            + (limits.UNPACKED_MB + _WARM_UP_MB if is_warm_up else limits.BUILD_DISK_MB),
            scratch_files=_BUILD_FILES,
            children=_BUILD_PROCESSES if step.forks else 0,
            workshop=project.folder,
        )
        launch = replace(project.completed(step.launch), subfolder=project.plan.root)
        if step.warm_up_input is not None:
            with _keeping_only(project, step.keeps), _started(launch, policy, None) as process:
                return self._warm_up(process, step.warm_up_input)
        with _started(launch, policy, self._output) as process:
            try:
                # A bot that has been started waits for an open input, but may spin on a closed one.
                output = process.exchange(
                    b"", whole_output, self._cpu_s, _COMPILER_IDLE_S, 8 * limits.MB, not step.may_start_bot
                )
            except Failure as failure:
                if failure.cause is Cause.CPU:
                    failure.detail = f"It used more than the {self._limit_s} s of CPU time that it had."
                if not step.may_start_bot or failure.cause is Cause.OUTPUT:
                    raise
                self._note_stop(failure)
                return False
            self._cpu_s -= process.usage.cpu_s
        if step.output:
            step.output.write_bytes(output)
        else:
            self._output.write(output)
        return process.exit_status == 0

    def _warm_up(self, process: Process, sample_input: bytes) -> bool:
        """Runs the bot itself, until it waits for more. However it ends, what it compiled by then is kept.

        Its input stays open, since many spin once it closes.
        """
        try:
            process.exchange(sample_input, whole_output, limits.BUILD_CPU_S, _WARM_UP_IDLE_S, limits.MB)
        except Failure as failure:
            if failure.cause is Cause.OUTPUT:  # so that an overfull folder is not kept
                raise
            if failure.cause is not Cause.IDLE:
                self._output.write(f"The warm-up ended early. {failure.detail}\n".encode())
        return True


def _started(launch: Launch, policy: Policy, log: Log | None) -> Process:
    """Starts a build step.

    A command has names from the upload in it, so one that no system would take is the upload's fault.
    """
    if any("\0" in word for word in launch.command):
        raise BuildFailure("A name in its build file has a NUL character in it.")
    try:
        return Process(launch, policy, log, stops=False)
    except SandboxError as error:
        if getattr(error.__cause__, "errno", None) not in (errno.E2BIG, errno.ENAMETOOLONG):
            raise
        raise BuildFailure(
            "Its names are too many or too long for one command. Please shorten them."
        ) from error


@contextmanager
def _keeping_only(project: Project, name: str) -> Iterator[None]:
    """Undoes what is written meanwhile, outside one folder of the root. Every match must start afresh."""
    remove_tree(before := project.folder.with_name("before"))
    shutil.copytree(project.folder, before)  # with the files' times, by which caches are trusted
    try:
        yield
        if (project.root / name).is_dir():
            remove_tree(kept := before / project.plan.root / name)
            (project.root / name).rename(kept)
        remove_tree(project.folder)
        before.rename(project.folder)
    finally:
        remove_tree(before)


def run_shared(step: Step, folder: Path, site: Site) -> None:
    """Runs a step as the host's own work, on no entrant's clock.

    If the step fails, the build does that work itself.
    """
    folder.mkdir(parents=True, exist_ok=True)
    policy = Policy(
        site=site,
        memory_mb=_SHARED_MB,
        scratch_mb=_SHARED_MB,
        scratch_files=_SHARED_FILES,
        children=_BUILD_PROCESSES,
        workshop=folder,
        is_hosts_own=True,
    )
    with FileLock(f"{folder}.lock"), Process(step.launch, policy, stops=False) as process, suppress(Failure):
        process.exchange(b"", whole_output, _SHARED_CPU_S, _COMPILER_IDLE_S, limits.MB, True)
