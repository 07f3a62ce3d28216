"""The executor that enqueues its tasks for RQ workers."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any, Generic, TypeVar

import msgspec
import redis
from rq.job import Job
from rq.results import Result
from rq.suspension import is_suspended

from judge.errors import Problem
from judge.work.executor import Priority, WorkerInfo
from judge.work.remote import programs, queues, transfers
from judge.work.remote.library_offers import LibraryOffer
from judge.work.remote.queues import STILL_FETCHING, Need
from judge.work.remote.shortage import MemoryShortage
from judge.work.tasks import CheckGame, Compute, HostFault, Task, TaskResult, matches_of, programs_of
from submissions import Source
from submissions.languages import LANGUAGES
from submissions.libraries import folder_name, titles_in

_LOOK_EVERY_S = 0.25
_QUEUED_S = 30  # after which a job expires, so that one whose worker died as it took it is not waited for
_PASSED_OVER_S = 3.0  # a job that is queued for longer waits for a worker in particular, and blocks no other
_NO_WORKER = "No worker is connected, so nothing is being judged. Start one with `judge worker --redis URL`."
_MORE_MEMORY = "Raise its maxmemory, or give judge a Redis of its own."
_NO_ROOM_FOR_WORKERS = (
    f"No worker can be seen, and Redis is so short of memory that it drops keys. {_MORE_MEMORY}"
)
_NO_ROOM_FOR_WORK = f"Redis is short of memory and loses work, which has to be played again. {_MORE_MEMORY}"
_FULL_WORKER = "A worker cannot write to its cache, and takes no work. Make room there, or let it write."
_SUSPENDED = "The workers are suspended, so nothing is being judged. Run `rq resume`."

TicketT = TypeVar("TicketT")


@dataclass
class _Sent(Generic[TicketT]):
    job: Job
    ticket: TicketT
    is_urgent: bool
    is_started: bool = False
    at: float = field(default_factory=monotonic)
    last_result: str = "0-0"


class RemoteExecutor(Generic[TicketT]):
    def __init__(self, url: str, libraries: Path | None = None) -> None:
        """Workers get the `libraries` from this executor."""
        self._redis = queues.connect(url)
        self.workers: list[WorkerInfo] = []
        self._sent: dict[str, _Sent[TicketT]] = {}  # by the key of the job's results
        self._done: list[tuple[TicketT, TaskResult]] = []
        self._languages: dict[str, str] = {}  # by program
        self._refusal: Problem | None = None
        self._supplier = transfers.Supplier(queues.connect(url))
        self._libraries = libraries
        self._offer = LibraryOffer(libraries, self._supplier)
        self._shortage = MemoryShortage()
        self._look_at = 0.0
        self._is_suspended = False
        self.collect(0)

    @property
    def jobs(self) -> int:
        return sum(each.jobs for each in self.workers)

    @property
    def problems(self) -> list[Problem]:
        found = []
        if not self.workers:
            text = _NO_ROOM_FOR_WORKERS if self._shortage.is_present else _NO_WORKER
            found.append(self._refusal or Problem("worker", text, is_fatal=True))
        elif self._shortage.costs_work:
            found.append(Problem("redis", _NO_ROOM_FOR_WORK))
        if stuck := [f"{each.name}: {each.disk_trouble}" for each in self.workers if each.disk_trouble]:
            found.append(Problem("disk", _FULL_WORKER, ", ".join(stuck), len(stuck) == len(self.workers)))
        found += self._offer.problems(self.workers)
        if self._is_suspended:
            found.append(Problem("redis", _SUSPENDED, is_fatal=True))
        return found

    @property
    def in_flight(self) -> list[TicketT]:
        return [each.ticket for each in self._sent.values()] + [ticket for ticket, _ in self._done]

    def has_room(self, urgent: bool = False) -> bool:
        if not self._offer.is_ready:
            return False
        alike = [each for each in self._sent.values() if each.is_urgent == urgent]
        taken = sum(each.is_started or each.at > monotonic() - _PASSED_OVER_S for each in alike)
        places = self.jobs + urgent * len(self.workers)
        return taken + len(self._done) < places and len(alike) < 2 * places

    def supply(self, program: str, read: Callable[[str], Source]) -> None:
        if program not in self._languages:
            self._languages[program] = read(program).language
        programs.offer(self._supplier, program, read)

    def submit(self, task: Task, ticket: TicketT, priority: Priority = "boards") -> None:
        self._offer.look()
        if not self._offer.is_ready:
            self._done.append((ticket, HostFault("The libraries have just been changed.", "handed back")))
            return
        need = self._need_of(task, priority)
        if self.workers and all(need.lacked_by(each) not in (None, STILL_FETCHING) for each in self.workers):
            reasons = "; ".join(f"{each.name} {need.lacked_by(each)}" for each in self.workers[:10])
            self._done.append((ticket, HostFault(f"No worker can take this: {reasons}.", "unable")))
            return
        lives: dict[str, Any] = {
            "timeout": -1,
            "ttl": _QUEUED_S,
            "result_ttl": 60,
            "failure_ttl": 86_400,
        }
        try:
            queue = queues.queue_named(need.queue_name, self._redis)
            arguments = (self._supplier.key, msgspec.to_builtins(task), self._offer.digests)
            job = queue.enqueue_call("judge.task", arguments, description=type(task).__name__, **lives)
            key = Result.get_key(job.id)  # type: ignore[no-untyped-call]
            self._sent[key] = _Sent(job, ticket, priority == "urgent")
        except redis.RedisError as error:
            self._refused(error)
            self._done.append((ticket, HostFault("Redis did not take it.", "handed back")))

    def _need_of(self, task: Task, priority: Priority) -> Need:
        if isinstance(task, Compute):
            return Need(priority, f"{task.function}@lab")
        languages = {self._languages[program] for program in programs_of(task)}
        if isinstance(task, CheckGame):
            subject = f"{task.game}@folder"
            languages.update(task.languages)
        else:
            match = matches_of(task)[0]
            subject = f"{match.game}@{'folder' if match.referee else match.rules}"  # a folder comes with it
        known = tuple(sorted(languages & LANGUAGES.keys()))
        need = Need(priority, subject, known, library_sets=self._library_sets_for(task, known))
        wanted = {title for titles in task.libraries.values() for title in titles}
        for name in known:  # only what the workers do not get from us can tell them apart
            wanted.difference_update(titles_in(LANGUAGES[name], self._libraries))
        return need.with_libraries(wanted, self.workers)

    def _library_sets_for(self, task: Task, languages: tuple[str, ...]) -> tuple[str, ...]:
        digests = self._offer.digests
        if not digests:
            return ()
        if isinstance(task, CheckGame) or (match := matches_of(task)[0]).referee:
            return tuple(sorted(digests.values()))  # a game folder's programs may be in any language
        if match.played_game().is_stateless:
            return ()
        folders = {folder_name(LANGUAGES[name]) for name in languages}
        return tuple(sorted(digests[folder] for folder in folders & digests.keys()))

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, TaskResult]]:
        wait_s = _LOOK_EVERY_S if timeout_s is None else min(timeout_s, _LOOK_EVERY_S)
        if self._done:
            wait_s = 0
        try:
            if monotonic() >= self._look_at:
                self._look()
                self._look_at = monotonic() + _LOOK_EVERY_S
                self._refusal = None
            self._receive(wait_s)
        except redis.RedisError as error:
            self._refused(error)
            time.sleep(wait_s)
        done = self._done
        self._done = []
        return done

    def _refused(self, error: redis.RedisError) -> None:
        self._refusal = queues.explain(error)
        self.workers = []
        self._redis.connection_pool.disconnect()  # after a failover, the same address leads elsewhere
        self._supplier.reconnect()

    def _look(self) -> None:
        """Finds the workers, and the jobs that have been lost."""
        self._redis.set("judge:probe", 1, ex=1)  # shows a Redis that is full or read-only before a task does
        self._offer.look()
        self._offer.announce(self._redis)
        pipeline = self._redis.pipeline(transaction=False)
        for each in self._sent.values():
            pipeline.hmget(each.job.key, "status", "worker_name")
        jobs = pipeline.execute()
        self._shortage.look(self._redis)
        self._is_suspended = bool(is_suspended(self._redis))
        alive = queues.live_workers(self._redis)
        self.workers = list(queues.machines_of(list(alive.values())).values())
        for (key, sent), (status, worker) in zip(list(self._sent.items()), jobs, strict=True):
            sent.is_started = status != b"queued"
            if status in (None, b"canceled"):
                self._finish(key, HostFault("Its job expired, or Redis was emptied.", "handed back"))
                queues.queue_named(sent.job.origin, self._redis).remove(sent.job)
            elif worker and worker.decode() not in alive and not self._has_result(key):
                self._finish(key, HostFault(f"Work was lost with the worker {worker.decode()}."))

    def _has_result(self, key: str) -> bool:
        return bool(self._redis.xread({key: self._sent[key].last_result}))

    def _receive(self, wait_s: float) -> None:
        streams: Any = {key: each.last_result for key, each in self._sent.items()}
        if not streams:
            time.sleep(wait_s)
        elif self._redis.xread(streams, block=int(1000 * wait_s) or None):
            for key in filter(self._has_result, streams):
                self._read_result(key, self._sent[key])

    def _read_result(self, key: str, sent: _Sent[TicketT]) -> None:
        if result := Result.fetch_latest(sent.job):
            sent.last_result = str(result.id)
        # One without a worker's name is RQ's guess that the job was abandoned, which goes by clocks.
        if result and result.worker_name:
            try:
                self._finish(
                    key,
                    msgspec.convert(
                        result.return_value or sent.job.get_meta()["fault"], TaskResult, str_keys=True
                    ),
                )
            except (msgspec.ValidationError, KeyError):
                self._finish(
                    key, HostFault(f"The worker {result.worker_name} failed. {result.exc_string or ''}")
                )
            if result.return_value:
                self._redis.delete(key)  # replays are large

    def _finish(self, key: str, result: TaskResult) -> None:
        if isinstance(result, HostFault):
            self._shortage.note_lost_task()
        self._done.append((self._sent.pop(key).ticket, result))

    def close(self) -> None:
        self._supplier.close()
        with suppress(redis.RedisError):
            for each in self._sent.values():  # which makes their workers stop
                each.job.delete()
            self._offer.withdraw(self._redis)
        self._redis.close()
