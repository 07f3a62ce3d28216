"""The executor that gives its tasks to stations."""

import logging
import secrets
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Generic, TypeVar

import msgspec
import redis

from judge.work.executor import WorkerInfo
from judge.work.remote import wire
from judge.work.tasks import Compute, HostFault, Play, Task, TaskResult, matches_of
from submissions import Source

OUTLIER_RATIO = 1.5
_LOOK_EVERY_S = 0.25

TicketT = TypeVar("TicketT")

log = logging.getLogger(__name__)


@dataclass
class _Station:
    beat: wire.Heartbeat
    heard_at: float
    is_proven: bool = False  # a second heartbeat was seen, so the first was not one left behind


@dataclass
class _Lease(Generic[TicketT]):
    task: Task
    ticket: TicketT
    is_urgent: bool
    station: str | None = None  # None while all that could run it are busy
    renewed_at: float = field(default_factory=monotonic)


class RemoteExecutor(Generic[TicketT]):
    def __init__(self, url: str) -> None:
        self._redis = wire.connect(url)
        self._name = secrets.token_hex(8)
        self._stations: dict[str, _Station] = {}
        self._leases: dict[str, _Lease[TicketT]] = {}
        self._languages: dict[str, str] = {}  # by program
        self._done: list[tuple[TicketT, TaskResult]] = []
        self._look_at = 0.0
        self._is_connected = True

    @property
    def workers(self) -> list[WorkerInfo]:
        found = [each.beat.worker for each in self._stations.values() if each.is_proven]
        usual = statistics.median_high(each.speed for each in found) if found else 1.0
        return [
            msgspec.structs.replace(
                each,
                busy=self._load(each.name),
                is_outlier=not 1 / OUTLIER_RATIO < each.speed / usual < OUTLIER_RATIO,
            )
            for each in found
        ]

    @property
    def jobs(self) -> int:
        return sum(each.jobs for each in self.workers)

    @property
    def in_flight(self) -> list[TicketT]:
        return [each.ticket for each in self._leases.values()] + [ticket for ticket, _ in self._done]

    def _load(self, station: str | None) -> int:
        return sum(each.station == station for each in self._leases.values())

    def _has_room_at(self, worker: WorkerInfo, urgent: bool) -> bool:
        """Whether a station has room. As on one machine, it has one more place for urgent tasks."""
        there = [each.is_urgent for each in self._leases.values() if each.station == worker.name]
        return len(there) <= worker.jobs and (urgent or len(there) - any(there) < worker.jobs)

    def has_room(self, urgent: bool = False) -> bool:
        unplaced = sum(not each.station and each.is_urgent == urgent for each in self._leases.values())
        has_place = any(self._has_room_at(each, urgent) for each in self.workers)
        return self._is_connected and has_place and unplaced < self.jobs

    def supply(self, program: str, read: Callable[[str], Source]) -> None:
        key = wire.program_key(program)
        if program not in self._languages:
            self._languages[program] = read(program).language
        with suppress(redis.RedisError):  # the station will find it missing, and the task be tried again
            if not self._redis.expire(key, wire.KEPT_S):
                self._redis.set(key, read(program).pack(), ex=wire.KEPT_S)

    def submit(self, task: Task, ticket: TicketT, urgent: bool = False) -> None:
        id = secrets.token_hex(12)
        self._leases[id] = _Lease(task, ticket, urgent)
        with suppress(redis.RedisError):  # its lease will run out
            self._place(id)

    def _lacks(self, worker: WorkerInfo, task: Task) -> str | None:
        if isinstance(task, Compute):
            return None if task.function in worker.labs else f"lacks the lab {task.function}"
        matches = matches_of(task)
        if worker.games.get(matches[0].game) != matches[0].rules:
            return f"lacks version {matches[0].rules} of the game {matches[0].game}"
        needed = {self._languages.get(program) for match in matches for program in match.programs}
        if missing := needed & set(worker.missing_languages):
            return f"lacks {', '.join(sorted(map(str, missing)))}"
        is_deciding = isinstance(task, Play) and task.deciding
        return "is too slow or too fast for a deciding match" if is_deciding and worker.is_outlier else None

    def _place(self, id: str) -> None:
        lease, workers = self._leases[id], self.workers
        able = [each for each in workers if not self._lacks(each, lease.task)]
        if workers and not able:
            reasons = "; ".join(f"{each.name} {self._lacks(each, lease.task)}" for each in workers[:10])
            self._finish(id, HostFault(f"No worker can take this: {reasons}.", "unable"))
        elif free := [each for each in able if self._has_room_at(each, lease.is_urgent)]:
            lease.station, lease.renewed_at = (
                min(free, key=lambda each: each.busy / each.jobs).name,
                monotonic(),
            )
            arguments = self._name, msgspec.json.encode(lease.task).decode(), lease.is_urgent
            wire.queue_of(lease.station, self._redis).enqueue_call(
                "judge.work.tasks.perform", arguments, job_id=id, ttl=4 * wire.LEASE_S, description="A task"
            )

    def _finish(self, id: str, outcome: TaskResult) -> None:
        if lease := self._leases.pop(id, None):
            self._done.append((lease.ticket, outcome))

    def _look(self) -> None:
        """Reads the heartbeats, which renew the leases."""
        now = monotonic()
        self._redis.set(wire.client_key(self._name), 1, ex=wire.LEASE_S)
        for name, packed in self._redis.hgetall(wire.STATIONS).items():
            try:
                beat = msgspec.json.decode(packed, type=wire.Heartbeat)
            except msgspec.DecodeError:
                continue
            known = self._stations.get(beat.worker.name)
            if known and known.beat.count == beat.count:
                if now > known.heard_at + wire.LEASE_S:
                    self._redis.hdel(wire.STATIONS, name)
            elif beat.protocol == wire.PROTOCOL:
                self._stations[beat.worker.name] = _Station(
                    beat, now, known is not None and beat.worker.jobs > 0
                )
                for id in self._leases.keys() & beat.held:
                    self._leases[id].renewed_at = now

    def _expire(self) -> None:
        long_ago = monotonic() - wire.LEASE_S
        self._stations = {name: each for name, each in self._stations.items() if each.heard_at >= long_ago}
        for id, lease in list(self._leases.items()):
            if lease.station and lease.renewed_at < long_ago:
                self._finish(id, HostFault(f"Work was lost with the worker {lease.station}, or with Redis."))

    def collect(self, timeout_s: float | None) -> list[tuple[TicketT, TaskResult]]:
        wait_s = _LOOK_EVERY_S if timeout_s is None else min(timeout_s, _LOOK_EVERY_S)
        try:
            if monotonic() >= self._look_at:
                self._look()
                self._look_at = monotonic() + _LOOK_EVERY_S
            self._receive(0 if self._done else wait_s)
            for id in [id for id, lease in self._leases.items() if not lease.station]:
                self._place(id)
            self._is_connected = True
        except redis.RedisError as error:
            if self._is_connected:
                log.warning("Redis cannot be reached, and is being waited for: %s", error)
            self._is_connected = False
            time.sleep(wait_s)
        self._expire()
        done, self._done = self._done, []
        return done

    def _receive(self, wait_s: float) -> None:
        inbox = wire.inbox_key(self._name)
        first = self._redis.blpop([inbox], wait_s) if wait_s >= 0.01 else None
        for packed in [*(first[1:] if first else ()), *(self._redis.lpop(inbox, 1000) or ())]:
            with suppress(msgspec.DecodeError):
                delivery = msgspec.json.decode(packed, type=wire.Delivery)
                self._finish(delivery.id, delivery.outcome)

    def close(self) -> None:
        with suppress(redis.RedisError):
            self._redis.delete(wire.client_key(self._name), wire.inbox_key(self._name))
        self._redis.close()
