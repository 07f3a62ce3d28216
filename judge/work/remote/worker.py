"""`judge worker`: an RQ worker to a core. Each is a thread, and hands its jobs to a process of its own."""

import logging
import random
import re
import secrets
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, get_args

import msgspec
import redis
from msgspec.structs import replace
from rq import Queue, SimpleWorker, worker_registration
from rq.exceptions import DequeueTimeout
from rq.executions import Execution
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.suspension import is_suspended
from rq.timeouts import TimerDeathPenalty

from games.registry import working_games
from judge.work import doctor, machine
from judge.work.disk import why_unwritable
from judge.work.executor import Priority, WorkerInfo
from judge.work.local import WorkerProcess, collect_from, worker_processes
from judge.work.remote import programs, queues
from judge.work.remote.library_copies import LibraryCopies
from judge.work.remote.queues import Need, TaskJob
from judge.work.tasks import LABS, HostFault, Task, TaskResult, programs_of
from judge.work.worker import Setup

_ALIVE_S = 15  # a worker that is silent for longer is gone
_BEAT_S = 1

log = logging.getLogger(__name__)


class TaskFailed(Exception):
    """A host fault, raised so that RQ lists its job among the failures."""


class _HandedBack(Exception):
    """The worker is stopping, or the job is no longer on Redis."""


class WorkerMachine:
    def __init__(self, url: str, setup: Setup, jobs: int | None) -> None:
        self.redis = queues.connect(url)
        self._workshop = setup.workshop()
        self.stop = threading.Event()
        checkup = doctor.require_essentials(self._workshop)
        self._processes: list[WorkerProcess[None]] = worker_processes(setup, jobs, has_spare=True)
        self.info = WorkerInfo(
            name=f"{re.sub(r'[^A-Za-z0-9-]', '-', socket.gethostname())}-{secrets.token_hex(2)}",
            jobs=len(self._processes) - 1,
            speed=machine.measure_speed(),
            games={game.name: game.rules_version for game in working_games()},
            labs=sorted(LABS),
            languages=checkup.languages,
            sees_waiting=checkup.sees_waiting,
        )
        self.libraries = LibraryCopies(self.redis, setup, self.stop)
        self._refusal = ""
        self._fetching: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)  # by program
        self._needs: list[Need] = []

    def run(self) -> None:
        """Works until `stop` is set, and then hands back the work in hand."""
        logging.getLogger("rq").setLevel(logging.CRITICAL)  # it would log every job, and every refusal
        threads = [threading.Thread(target=self._keep_working, args=[each]) for each in self._processes]
        threading.Thread(target=self.libraries.keep_up, daemon=True).start()
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def _keep_working(self, process: WorkerProcess[None]) -> None:
        """The spare worker lives only while urgent tasks wait and all the others are busy."""
        *regular, spare = self._processes
        while not self.stop.wait(0.2):
            try:
                if process is not spare or (
                    all(each.tickets for each in regular) and any(map(len, self.queues(True)))
                ):
                    _RqWorker(self, process, process is spare).work(
                        burst=process is spare, logging_level="CRITICAL"
                    )
            except (redis.RedisError, OSError) as error:
                self.refused(error)
        process.stop()

    def refused(self, error: Exception) -> None:
        if self._refusal != (text := queues.explain(error).text):
            log.warning("%s (%s)", text, error)
        self._refusal = text
        self.redis.connection_pool.disconnect(inuse_connections=False)  # its address may lead elsewhere now
        self.stop.wait(1)

    def look(self) -> None:
        """Finds the queues whose tasks this machine can run."""
        self.info = replace(
            self.info,
            disk_trouble=why_unwritable(self._workshop.site.root),
            library_sets=self.libraries.digests,
            library_troubles=self.libraries.troubles,
        )
        own = queues.machines_of([self.info, *queues.live_workers(self.redis).values()])[self.info.name]
        listed = filter(None, (Need.of_queue(each.name) for each in Queue.all(self.redis)))
        self._needs = [each for each in listed if each.subject and not each.lacked_by(own)]
        if self._refusal:
            log.info("Redis answers again.")
        self._refusal = ""

    def queues(self, only_urgent: bool) -> list[Queue]:
        """The machine's queues by priority, and then by lot.

        Two are always there, so that `rq info` lists it.
        """
        needs = [Need("urgent"), *random.sample(self._needs, len(self._needs)), Need("idle")]
        needs.sort(key=lambda each: get_args(Priority).index(each.priority))
        return [
            queues.queue_named(each.queue_name, self.redis)
            for each in needs
            if each.priority == "urgent" or not only_urgent
        ]

    def fetch(self, supplier: str, program: str, on_wait: Callable[[], None]) -> None:
        """Makes sure that the program is here. Of several workers that need it, one fetches it."""
        if not re.fullmatch(r"[0-9a-f]{64}", program):
            raise ValueError("it names a program by something other than its digest.")
        lock = self._fetching[program]
        while not lock.acquire(timeout=_BEAT_S):
            on_wait()
        try:
            if not self._workshop.has(program):
                programs.fetch(self.redis, supplier, program, self._workshop, on_wait)
        finally:
            lock.release()


class _RqWorker(SimpleWorker):
    """An RQ worker for as long as a connection lasts. The next has a new name, which shows what was lost."""

    death_penalty_class = TimerDeathPenalty

    def __init__(self, machine: WorkerMachine, process: WorkerProcess[None], is_spare: bool) -> None:
        kind = "spare-" if is_spare else ""
        name = f"{machine.info.name}.{kind}{secrets.token_hex(3)}"
        options: dict[str, Any] = {
            "job_class": TaskJob,
            "serializer": JSONSerializer,
            "maintenance_interval": 10,
        }
        super().__init__(
            machine.queues(is_spare), name, connection=machine.redis, worker_ttl=_ALIVE_S, **options
        )
        self._machine = machine
        self._process = process
        self._is_spare = is_spare
        self._beat_at = 0.0

    def _install_signal_handlers(self) -> None:
        """The command has them."""

    def subscribe(self) -> None:
        """RQ's commands act on a forked work horse, and there is none."""

    def check_for_suspension(self, burst: bool) -> None:
        """The wait is in the dequeuing loop, which keeps up its heartbeat and can be stopped."""

    def serialize(self) -> dict[str, Any]:
        return super().serialize() | {queues.INFO_FIELD: msgspec.json.encode(self._machine.info)}

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        super().heartbeat(_ALIVE_S, pipeline)

    def get_heartbeat_ttl(self, job: Job, working_time: float = 0.0) -> int:
        return _ALIVE_S

    def _register(self) -> None:
        """Says again what it is and listens to, since Redis may have been emptied."""
        pipeline = self.connection.pipeline(transaction=False)
        fields: Any = self.serialize() | {"state": self.get_state()}
        pipeline.hset(self.key, mapping=fields)
        pipeline.sadd(Queue.redis_queues_keys, self.queues[0].key)
        worker_registration.register(self, pipeline)
        self.heartbeat(pipeline=pipeline)
        pipeline.execute()
        self._machine.look()

    def dequeue_job_and_maintain_ttl(self, timeout: int | None, max_idle_time: int | None = None) -> Any:
        try:
            self.set_state("idle")
            while not self._machine.stop.is_set():
                self._register()
                self.queues = self._machine.queues(self._is_spare)
                if self.should_run_maintenance_tasks:
                    self.run_maintenance_tasks()  # type: ignore[no-untyped-call]
                if self._machine.info.disk_trouble or is_suspended(self.connection):
                    self._machine.stop.wait(_BEAT_S)
                    continue
                with suppress(DequeueTimeout):
                    return Queue.dequeue_any(
                        self.queues, timeout and _BEAT_S, self.connection, TaskJob, JSONSerializer
                    )
        except redis.RedisError as error:
            self._machine.refused(error)
        return None

    def perform_job(self, job: Any, queue: Queue, execution: Execution) -> bool:
        job.run = partial(self._run, job, execution)
        job.timeout = -1
        return super().perform_job(job, queue, execution)

    def _run(self, job: Job, execution: Execution) -> Any:
        try:
            supplier, task, library_sets = job.args
            digests = msgspec.convert(library_sets, dict[str, str])
            self._process.use_libraries(self._machine.libraries.folder_with(digests))
            self._beat_at = time.monotonic() + _BEAT_S
            on_wait = partial(self._beat, job, execution)
            result = self._perform(str(supplier), msgspec.convert(task, Task, str_keys=True), on_wait)
        except (_HandedBack, redis.RedisError):
            result = HostFault(f"The worker {self.name} was stopped, or Redis lost its job.", "handed back")
        except (ValueError, LookupError, OSError) as error:
            result = HostFault(f"The worker {self.name} could not begin a task: {error}")
        if not isinstance(result, HostFault) or result.kind == "handed back":
            return msgspec.to_builtins(result, str_keys=True)
        log.warning("A task failed: %s", result.reason)
        job.meta = {"fault": msgspec.to_builtins(result)}
        job.save_meta()  # type: ignore[no-untyped-call]
        raise TaskFailed(result.reason)

    def _perform(self, supplier: str, task: Task, on_wait: Callable[[], None]) -> TaskResult:
        for program in programs_of(task):
            self._machine.fetch(supplier, program, on_wait)
        self._process.give(task, None)
        try:
            while not (done := collect_from([self._process], _BEAT_S)):
                on_wait()
        except _HandedBack:
            self._process.stop()
            self._process.tickets.clear()
            raise
        return done[0][1]

    def _beat(self, job: Job, execution: Execution) -> None:
        """Shows that the worker is alive, once a second. Raises `_HandedBack` if it must not go on."""
        if self._machine.stop.is_set():
            raise _HandedBack
        if time.monotonic() >= self._beat_at:
            with suppress(redis.RedisError):  # the match goes on, and Redis may be back for its result
                self._register()
                if not self.connection.exists(job.key):
                    raise _HandedBack
                self.maintain_heartbeats(job, execution)
            self._beat_at = time.monotonic() + _BEAT_S
