"""What clients and workers share on Redis. A queue's name is a priority, and what its tasks need."""

import hashlib
import random
import statistics
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple, Self, get_args
from urllib.parse import urlsplit

import msgspec
import redis
from msgspec.structs import replace
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq import Queue, Worker
from rq.job import Job
from rq.serializers import JSONSerializer

from judge.errors import InputError, Problem
from judge.work.executor import Priority, WorkerInfo
from submissions.libraries import lacking

INFO_FIELD = "judge:4"  # of an RQ worker's hash: its machine. The number rises when tasks or results change
OUTLIER_RATIO = 1.5
STILL_FETCHING = "is still fetching the server's libraries"
_MAX_CONNECTIONS = 10_000  # each core that fetches a program takes one, and redis-py would stop at 100


class TaskJob(Job):
    """A job that can only be a task of ours, whatever its data says."""

    run: Callable[[], Any]

    def restore(self, raw_data: Any) -> None:
        super().restore(
            {key: each for key, each in raw_data.items() if b"callback" not in key and key != b"webhooks"}
        )

    def perform(self) -> Any:
        return self.run()


class Need(NamedTuple):
    priority: str
    subject: str = ""  # a game as NAME@RULES_VERSION, or a lab as NAME@lab
    languages: tuple[str, ...] = ()
    libraries: str = ""  # a digest of those for its languages, where only some machines have enough
    library_sets: tuple[str, ...] = ()  # the digests of the client's libraries that it needs

    @property
    def queue_name(self) -> str:
        parts = ("judge", self.priority, self.subject, "+".join(self.languages), self.libraries)
        return ":".join([*parts, "+".join(self.library_sets)]).rstrip(":")

    @classmethod
    def of_queue(cls, name: str) -> Self | None:
        prefix, priority, subject, languages, libraries, library_sets = [*name.split(":"), *[""] * 5][:6]
        if prefix != "judge" or priority not in get_args(Priority):
            return None
        return cls(priority, subject, _items_of(languages), libraries, _items_of(library_sets))

    def with_libraries(self, wanted: Collection[str], machines: list[WorkerInfo]) -> Self:
        """Keeps the work from machines that lack more of these libraries than others do."""
        able = [each for each in machines if not self.lacked_by(each)]
        lacks = {each.name: len(lacking(wanted, self._libraries_of(each))) for each in able}
        best = [each for each in able if lacks[each.name] == min(lacks.values())]
        if len(best) == len(able):
            return self
        return self._replace(libraries=self._digest_of_libraries(random.choice(best)))

    def _libraries_of(self, machine: WorkerInfo) -> list[str]:
        reports = (each for each in machine.languages if each.name in self.languages)
        return sorted(title for each in reports for title in each.libraries)

    def _digest_of_libraries(self, machine: WorkerInfo) -> str:
        return hashlib.sha256(msgspec.json.encode(self._libraries_of(machine))).hexdigest()[:8]

    def lacked_by(self, machine: WorkerInfo) -> str | None:
        name, _, version = self.subject.rpartition("@")
        if version == "lab" and name not in machine.labs:
            return f"lacks the lab {name}"
        if version not in ("", "lab", "folder", str(machine.games.get(name))):
            return f"lacks version {version} of the game {name}"
        if missing := sorted(set(self.languages) - {each.name for each in machine.languages if each.ok}):
            return f"lacks {', '.join(missing)}"
        if self.libraries and self.libraries != self._digest_of_libraries(machine):
            return "has other libraries"
        if self.priority == "deciding" and machine.is_outlier:
            return "is too slow or too fast for a deciding match"
        for digest in self.library_sets:
            if trouble := machine.library_troubles.get(digest):
                return f"cannot get the server's libraries ({trouble.detail})"
        return None if set(self.library_sets) <= set(machine.library_sets) else STILL_FETCHING


def _items_of(joined: str) -> tuple[str, ...]:
    return tuple(filter(None, joined.split("+")))


def queue_named(name: str, connection: redis.Redis) -> Queue:
    return Queue(name, connection, job_class=TaskJob, serializer=JSONSerializer)


def live_workers(connection: redis.Redis) -> dict[str, WorkerInfo]:
    """The machine of each RQ worker, by the worker's name."""
    keys = Worker.all_keys(connection)
    pipeline = connection.pipeline(transaction=False)
    found = {}
    for key in keys:
        pipeline.hmget(key, INFO_FIELD, "state")
    for key, (info, state) in zip(keys, pipeline.execute(), strict=True):
        with suppress(msgspec.DecodeError):
            machine = replace(msgspec.json.decode(info or b"", type=WorkerInfo), busy=int(state == b"busy"))
            found[key.removeprefix(Worker.redis_worker_namespace_prefix)] = machine
    return found


def machines_of(workers: list[WorkerInfo]) -> dict[str, WorkerInfo]:
    """The workers' machines by name, each with its load, and whether its speed is unlike the others'."""
    machines = {each.name: each for each in sorted(workers, key=lambda each: each.name)}
    usual = statistics.median_high([each.speed for each in machines.values()] or [0]) or 1.0
    return {
        name: replace(
            machine,
            busy=sum(each.busy for each in workers if each.name == name),
            is_outlier=not 1 / OUTLIER_RATIO < machine.speed / usual < OUTLIER_RATIO,
        )
        for name, machine in machines.items()
    }


def explain(error: Exception) -> Problem:
    if isinstance(error, redis.AuthenticationError):
        text = "Redis refuses our password. Restart the server and the workers with the right one in --redis."
    elif isinstance(error, redis.exceptions.OutOfMemoryError):
        text = "Redis is full. Raise its maxmemory, or empty it: it holds nothing that must be kept."
    elif isinstance(error, redis.ReadOnlyError) or "UNBLOCKED" in str(error):
        text = "Redis is a read-only replica. Make its address lead to the primary, and judging goes on."
    elif isinstance(error, redis.ConnectionError | redis.TimeoutError | OSError):
        text = "Redis cannot be reached. Start it or mend the network, and judging goes on."
    else:
        text = "Redis refuses our commands. Mend what its answer names, and judging goes on."
    return Problem("redis", text, str(error)[:300], is_fatal=True)


def connect(url: str) -> redis.Redis:
    """A connection that has answered. Errors never repeat the address's password."""
    try:
        where = urlsplit(url).netloc.rpartition("@")[2] or urlsplit(url).path
        connection = redis.Redis.from_url(
            url,
            socket_timeout=10,
            socket_connect_timeout=5,
            retry=Retry(NoBackoff(), 1),
            max_connections=_MAX_CONNECTIONS,
        )
        connection.ping()
    except (ValueError, TypeError):
        raise InputError("--redis takes redis://:PASSWORD@HOST:PORT/0, or rediss://... for TLS.") from None
    except (redis.RedisError, OSError) as error:
        raise InputError(f"Redis at {where} cannot be used: {error}") from None
    return connection
