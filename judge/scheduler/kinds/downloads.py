"""Files that someone waits for, and that take a game folder's programs: a bot's input, and example cases."""

import zipfile
from collections.abc import Hashable
from typing import ClassVar

import msgspec

from judge.errors import InputError
from judge.matches.values import Match
from judge.practice import bot_inputs, example_cases
from judge.scheduler.kind import Kind, Offer, Workload
from judge.store import Database, jobs
from judge.store.jobs import BOT_INPUT, EXAMPLE_CASES, Job
from judge.work.tasks import MadeFiles, MakeCases, MakeInput

MAX_CASES_MB = 200
_FAILED = "The server could not make this file, and the organizer is told. Please try again later."


class _Downloads(Kind[Job]):
    name: ClassVar[str]  # the jobs' `kind` in the table
    needs_current_game = False  # a game folder's version is stored

    def places(self) -> int:
        return 1

    def wanted(self) -> list[Offer[Job]]:
        waiting = jobs.waiting(self.db, self.name)
        return [Offer(self, job, "urgent", job.argument["contest_id"]) for job in waiting]

    def pieces(self, job: Job) -> list[Hashable]:
        return [job.key]

    def is_wanted(self, job: Job) -> bool:
        return jobs.is_wanted(self.db, job)

    def give_up(self, job: Job, reason: str) -> None:
        jobs.fail(self.db, job, _FAILED)  # the reason may quote the referee, so only the desk shows it


class BotInputs(_Downloads):
    title = "bots' inputs"
    name = BOT_INPUT

    def task_for(self, job: Job) -> MakeInput | None:
        try:
            return bot_inputs.task_for(self.db, job)
        except InputError as error:
            jobs.fail(self.db, job, str(error))
            return None

    def take_in(self, job: Job, result: MadeFiles) -> None:
        if result.refusal:
            jobs.fail(self.db, job, result.refusal)
        else:
            jobs.new_file(self.db, job).write_bytes(result.files[0])
            jobs.finish(self.db, job, {})


class ExampleCases(_Downloads):
    """The cases come a few at a time, and are added to the job's zip. After a restart it begins anew."""

    title = "example cases"
    name = EXAMPLE_CASES

    def __init__(self, db: Database, load: Workload) -> None:
        super().__init__(db, load)
        self._cases_made: dict[str, int] = {}  # by the key of the job

    def task_for(self, job: Job) -> MakeCases:
        seeds = job.argument["seeds"][self._cases_made.get(job.key, 0) :]
        return MakeCases(msgspec.convert(job.argument["match"], Match), seeds)

    def take_in(self, job: Job, result: MadeFiles) -> None:
        made = self._cases_made.pop(job.key, 0)
        if not jobs.is_wanted(self.db, job):
            return
        seeds = job.argument["seeds"]
        file = jobs.new_file(self.db, job)
        with zipfile.ZipFile(file, "a" if made else "w") as archive:
            for seed, case in zip(seeds[made:], result.files, strict=False):
                example_cases.add_case(archive, seed, case)
        made += len(result.files)
        if result.refusal:
            jobs.fail(self.db, job, result.refusal)
        elif file.stat().st_size > MAX_CASES_MB << 20:
            jobs.fail(
                self.db, job, f"The example cases are too large: the limit is {MAX_CASES_MB} MB as a zip."
            )
        elif made == len(seeds):
            jobs.finish(self.db, job, {})
        else:
            self._cases_made[job.key] = made
            jobs.note_progress(self.db, job, made / len(seeds), len(seeds))
