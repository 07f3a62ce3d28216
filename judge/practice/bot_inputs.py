"""A bot's input in one of its matches, for its owner. It is made on request, and kept only for a while.

An installed game's helper process makes it at once. For a game folder it is a job, since only a worker may
run the referee. What a tester said is stored with the match, if the owner may see it and it is small.
"""

from typing import NamedTuple

from msgspec.structs import replace

from judge.errors import InputError
from judge.matches import isolation, replays
from judge.matches.bot_input import BotInput, unpack_input
from judge.matches.making_inputs import input_from_replay
from judge.matches.replays import Replay
from judge.practice.on_request import NotMadeYet, requested_file
from judge.store import Database, jobs, results, uploads
from judge.store.jobs import BOT_INPUT, Job
from judge.work.tasks import MakeInput

_MOST_WAITING = 3  # for one account. Its further requests start when they are repeated
_MOST_KEPT = 100
_KEPT_S = 3600


class Origin(NamedTuple):
    """Where a replay is stored: as a contest's match, or as an upload's trial."""

    contest_id: int
    match_key: int | None = None
    submission_id: int | None = None


def input_of(db: Database, origin: Origin, replay: Replay, seat: int, asker_id: int) -> BotInput:
    """A seat's input. The replay has that seat's report, and the caller has checked that it may be seen.

    Raises `NotMadeYet` until a worker has made it, and `InputError` if it cannot be made.
    """
    if replay.match.referee:
        return unpack_input(packed_input_of(db, origin, replay, seat, asker_id))
    if reason := replays.why_unplayable(replay.match):
        raise InputError(reason)
    return isolation.call(replay.match.game, input_from_replay, replay, seat, replay.reports[seat])


def packed_input_of(db: Database, origin: Origin, replay: Replay, seat: int, asker_id: int) -> bytes:
    """Like `input_of`, in the form that goes with a replay."""
    if recorded := replay.input_of(seat):
        return recorded
    if not replay.match.referee:
        return input_of(db, origin, replay, seat, asker_id).pack()
    argument = {**origin._asdict(), "checksum": replay.checksum, "seat": seat, "asker": asker_id}
    job = jobs.find(db, BOT_INPUT, argument)
    if (
        not job
        and sum(each.argument["asker"] == asker_id for each in jobs.waiting(db, BOT_INPUT)) >= _MOST_WAITING
    ):
        raise NotMadeYet
    return requested_file(db, job, lambda: jobs.start(db, BOT_INPUT, argument)).read_bytes()


def task_for(db: Database, job: Job) -> MakeInput:
    """The task of a job. Raises `InputError` if something that it needs is gone."""
    replay = _stored_replay(db, job)
    seat = job.argument["seat"]
    match = replay.match
    game = uploads.find_game(db, match.game, match.referee or "")
    if not game:
        raise InputError("The version of the game that played this match has been removed.")
    if game.manifest.tester and len(uploads.libraries_of(db, match.programs)) < len(set(match.programs)):
        raise InputError("This match would have to be played again, and one of its bots has been erased.")
    needed = match if game.manifest.tester else replace(match, programs=())
    return MakeInput(needed, replay.pack(), seat)


def _stored_replay(db: Database, job: Job) -> Replay:
    """A job's replay, with the counts of its seat's report."""
    seat = job.argument["seat"]
    key = job.argument["match_key"]
    trial = uploads.trial(db, job.argument["submission_id"]) if key is None else None
    if trial and trial.result:
        packed, report = trial.result.replay, trial.result.seats[seat]
    elif key is not None and (match := results.by_key(db, key)):
        recording = results.recording(db, match)
        packed, report = recording.replay, recording.reports[seat]
    else:
        raise InputError("This match has been deleted.")
    return replays.unpack(packed).copy_for((), {seat: report.without_text()})


def drop_old(db: Database) -> None:
    """Deletes all but the latest inputs that were made. Their files go with `jobs.drop_outdated`."""
    for place, job in enumerate(jobs.of_kind(db, BOT_INPUT)):
        if job.started_at < db.now() - _KEPT_S or (place >= _MOST_KEPT and not job.is_waiting):
            jobs.delete(db, job)
