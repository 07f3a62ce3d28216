"""The check of a version of an uploaded game, as a stored job. The job's result is the only record of it."""

from typing import Literal, TypeAlias

import msgspec

from judge.matches.bots import admitting
from judge.store import Database, jobs, uploads
from judge.store.jobs import Job
from judge.store.uploads import GameVersion
from judge.work.tasks import CheckGame, GameCheck

JOB_KIND = "game check"
ADVICE_S = 120.0

CheckState: TypeAlias = Literal["checking", "passed", "refused", "stopped", "failed", "unchecked"]
"""`failed` is a fault of the server. `unchecked` is a version from a release that checked none."""


def _argument_for(version: GameVersion) -> dict[str, object]:
    return {"game": version.name, "version": version.number}


def job_of(db: Database, version: GameVersion) -> Job | None:
    return jobs.find(db, JOB_KIND, _argument_for(version))


def version_of(db: Database, job: Job) -> GameVersion:
    versions = uploads.game_versions(db, job.argument["game"])
    return next(each for each in versions if each.number == job.argument["version"])


def check_in(job: Job | None) -> GameCheck:
    """A job's findings so far."""
    if not job:
        return GameCheck()
    return msgspec.convert((job.value if job.status == "done" else job.state) or {}, GameCheck)


def state_of(job: Job | None) -> CheckState:
    if not job:
        return "unchecked"
    if job.status == "done":
        return "refused" if check_in(job).refusal else "passed"
    return "checking" if job.status == "waiting" else job.status


def start(db: Database, version: GameVersion) -> None:
    """Starts a version's check, unless the version has passed one."""
    with db.transaction():
        stop_others(db, version)
        if state_of(job_of(db, version)) != "passed":
            jobs.start(db, JOB_KIND, _argument_for(version))


def stop(db: Database, version: GameVersion) -> None:
    if job := job_of(db, version):
        jobs.stop(db, job)


def stop_others(db: Database, version: GameVersion) -> None:
    """Stops the checks of the game's other versions, which could otherwise take this one's place later."""
    for job in jobs.waiting(db, JOB_KIND):
        if job.argument["game"] == version.name and job.argument["version"] != version.number:
            jobs.stop(db, job)


def task_for(db: Database, job: Job) -> CheckGame:
    version = version_of(db, job)
    game = uploads.load_version(db, version)
    partner = admitting.house_bot(game, game.sparring_partner)
    return CheckGame(game.name, version.bundle, [partner.language], ADVICE_S, check_in(job))
