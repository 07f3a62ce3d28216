"""A marathon's example cases as files, singly and as one zip.

An installed game's helper process makes them at once. A game folder's are a job, since only a worker may run
its generator or tester. The job's zip is kept until the game, its settings or the seeds change.
"""

import io
import zipfile
from pathlib import Path
from typing import IO, Any

import msgspec

from games import load_game
from games.registry import is_built_in
from judge.contests.contest import Contest
from judge.matches import isolation
from judge.matches.folders.game import FolderGame
from judge.matches.game_record import fitted_settings
from judge.matches.making_inputs import case_of_seed
from judge.matches.seats.answers import takes_answer_files
from judge.matches.values import Match
from judge.practice.on_request import requested_file
from judge.store import Database, jobs
from judge.store.jobs import EXAMPLE_CASES


def file_name(seed: int) -> str:
    return f"{seed:04}.in"


def caveat(contest: Contest) -> str:
    """What an example's file lacks, if it may not be all that a bot reads."""
    game = contest.game
    if contest.format.takes_answers or (isinstance(game, FolderGame) and game.manifest.scorer):
        return ""
    if isinstance(game, FolderGame) and game.manifest.generator:
        return (
            "Each file is what the tester reads. Your program reads only what the tester sends it, which can"
            " be less, and can depend on your answers."
        )
    if is_built_in(game) and takes_answer_files(game):  # no page waits for a plug-in's code
        return ""
    return (
        "Each file has only what your program reads before its first answer. If it takes turns with the"
        " game, the rest depends on its answers, and is not in the file."
    )


def add_case(archive: zipfile.ZipFile, seed: int, case: bytes) -> None:
    archive.writestr(zipfile.ZipInfo(file_name(seed)), case, zipfile.ZIP_DEFLATED)


def one_case(db: Database, contest: Contest, seed: int) -> bytes:
    """One of the contest's example cases. Raises `NotMadeYet` until a worker has made it."""
    if not contest.game.digest:
        return installed_games_case(contest.game.name, contest.config.settings, seed)
    with zipfile.ZipFile(_workers_zip(db, contest)) as archive:
        return archive.read(file_name(seed))


def all_cases(db: Database, contest: Contest) -> IO[bytes]:
    """Like `one_case`, for a zip of them all."""
    if contest.game.digest:
        return _workers_zip(db, contest).open("rb")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for seed in contest.format.example_seeds or ():
            add_case(archive, seed, one_case(db, contest, seed))
    packed.seek(0)
    return packed


def installed_games_case(name: str, settings: dict[str, Any], seed: int) -> bytes:
    return isolation.call(name, _case_in_helper, name, settings, seed)


def _case_in_helper(name: str, settings: dict[str, Any], seed: int) -> bytes:
    game = load_game(name)
    return case_of_seed(Match.of(game, fitted_settings(game, settings), seed=seed))


def _workers_zip(db: Database, contest: Contest) -> Path:
    match = Match.of(contest.game, contest.epoch.settings)
    argument = {
        "contest_id": contest.id,
        "match": msgspec.json.decode(msgspec.json.encode(match)),
        "seeds": list(contest.format.example_seeds or ()),
    }
    job = jobs.of_contest(db, EXAMPLE_CASES, contest.id)
    if job and job.argument != argument:
        jobs.delete(db, job)
        job = None
    return requested_file(db, job, lambda: jobs.start(db, EXAMPLE_CASES, argument, contest.id))
