"""`judge worker`: takes tasks from its queue, runs them on this machine, and sends the outcomes back."""

import logging
import re
import secrets
import socket
import threading
import time
from collections import deque
from contextlib import closing, suppress
from importlib.metadata import entry_points
from time import monotonic
from typing import NamedTuple

import msgspec
import redis
from rq import Queue
from rq.exceptions import DeserializationError
from rq.serializers import JSONSerializer

from games.registry import working_games
from judge.work import doctor
from judge.work.executor import WorkerInfo
from judge.work.local import LocalExecutor
from judge.work.remote import wire
from judge.work.tasks import HostFault, Task, TaskResult, decode_task, matches_of
from judge.work.worker import Setup
from submissions import Source

_POLL_S = 0.02
_DIGEST = re.compile(r"[0-9a-f]{64}")

log = logging.getLogger(__name__)


class _Job(NamedTuple):
    id: str
    client: str
    task: Task
    is_urgent: bool


def measure_speed() -> float:
    """Millions of steps of a small loop per CPU-second, at best, so that other load does not count."""
    took_s = []
    for _ in range(15):
        started = time.thread_time()
        sum(number * number % 7 for number in range(300_000))
        took_s.append(time.thread_time() - started)
    return round(0.3 / min(took_s), 1)


class Station:
    def __init__(self, url: str, setup: Setup, jobs: int | None) -> None:
        self._redis = wire.connect(url)
        languages = doctor.require_essentials(setup.workshop()).languages
        self._executor = LocalExecutor[_Job](setup, jobs, express=True)
        self.worker = WorkerInfo(
            name=f"{re.sub(r'[^A-Za-z0-9-]', '-', socket.gethostname())}-{secrets.token_hex(2)}",
            jobs=self._executor.jobs,
            speed=measure_speed(),
            games={game.name: game.rules_version for game in working_games()},
            labs=sorted(entry_points(group="judge.labs").names),
            languages=languages,
        )
        self._queue = wire.queue_of(self.worker.name, self._redis)
        self._waiting: deque[_Job] = deque()
        self._unsent: deque[tuple[_Job, TaskResult]] = deque()
        self._beats, self._beat_at = 0, 0.0

    def run(self, stop: threading.Event) -> None:
        is_connected = True
        with closing(self._executor):
            while not stop.is_set():
                try:
                    self._talk()
                    is_connected = True
                except redis.RedisError as error:
                    if is_connected:
                        log.warning("Redis cannot be reached, and is being waited for: %s", error)
                    is_connected = False
                    stop.wait(0.5)
                self._unsent += self._executor.collect(_POLL_S)
            with suppress(redis.RedisError):
                self._hand_back()

    def _talk(self) -> None:
        self._send()
        self._take_jobs()
        if monotonic() >= self._beat_at:
            self._beat(self.worker)
        for job in sorted(self._waiting, key=lambda each: not each.is_urgent):
            if self._executor.has_room(job.is_urgent):
                self._start(job)
                self._waiting.remove(job)

    def _take_jobs(self) -> None:
        while taken := Queue.dequeue_any([self._queue], None, self._redis, serializer=JSONSerializer):
            job = taken[0]
            try:
                client, task, is_urgent = job.args
                self._waiting.append(_Job(job.id, str(client), decode_task(task), bool(is_urgent)))
            except (DeserializationError, ValueError, TypeError):
                log.warning("A job that is no task of ours was dropped")
            self._redis.delete(job.key, self._queue.intermediate_queue_key)

    def _beat(self, worker: WorkerInfo) -> None:
        held = [*self._waiting, *self._executor.in_flight, *(job for job, _ in self._unsent)]
        self._beats, self._beat_at = self._beats + 1, monotonic() + wire.BEAT_S
        beat = wire.Heartbeat(wire.PROTOCOL, self._beats, worker, [job.id for job in held])
        self._redis.hset(wire.STATIONS, worker.name, msgspec.json.encode(beat))

    def _start(self, job: _Job) -> None:
        if not self._redis.exists(wire.client_key(job.client)):
            self._unsent.append((job, HostFault("Its client seemed to be gone.", "handed back")))
            return
        try:
            for program in {program for match in matches_of(job.task) for program in match.programs}:
                if not _DIGEST.fullmatch(program):
                    raise ValueError("A task names a program by something other than its digest.")
                self._executor.supply(program, self._fetch)
        except (OSError, ValueError) as error:
            self._unsent.append((job, HostFault(str(error))))
        else:
            self._executor.submit(job.task, job, job.is_urgent)

    def _fetch(self, program: str) -> Source:
        packed = self._redis.get(wire.program_key(program))
        if not isinstance(packed, bytes) or (source := Source.unpack(packed)).digest() != program:
            raise ValueError("A program is missing from Redis, or is not what its digest says.")
        return source

    def _send(self) -> None:
        while self._unsent:
            job, outcome = self._unsent[0]
            inbox = wire.inbox_key(job.client)
            delivery = msgspec.json.encode(wire.Delivery(job.id, outcome))
            self._redis.rpush(inbox, delivery)
            self._redis.expire(inbox, 4 * wire.LEASE_S)
            self._unsent.popleft()

    def _hand_back(self) -> None:
        self._beat(msgspec.structs.replace(self.worker, jobs=0))
        time.sleep(wire.BEAT_S / 2)  # for clients to see that, and send no more
        self._take_jobs()
        self._unsent += self._executor.collect(0)
        stopped = HostFault(f"The worker {self.worker.name} was stopped.", "handed back")
        self._unsent += ((job, stopped) for job in (*self._waiting, *self._executor.in_flight))
        self._send()
        self._redis.hdel(wire.STATIONS, self.worker.name)
        self._queue.delete()
