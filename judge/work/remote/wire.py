"""What clients and stations keep in Redis."""

from urllib.parse import urlsplit

import redis
from msgspec import Struct
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq import Queue
from rq.serializers import JSONSerializer

from judge.errors import InputError
from judge.work.executor import WorkerInfo
from judge.work.tasks import TaskResult

PROTOCOL = 1
BEAT_S = 1.0
LEASE_S = 15
KEPT_S = 3600  # programs, and whatever nobody fetched

STATIONS = "judge:stations"


class Heartbeat(Struct, frozen=True):
    protocol: int
    count: int  # rises with each one, so that no two machines' clocks need be compared
    worker: WorkerInfo
    held: list[str]  # the ids of its tasks, running or waiting


class Delivery(Struct, frozen=True):
    id: str
    outcome: TaskResult


def program_key(digest: str) -> str:
    return f"judge:program:{digest}"


def client_key(client: str) -> str:
    """A key that exists for as long as the client does."""
    return f"judge:client:{client}"


def inbox_key(client: str) -> str:
    return f"judge:outcomes:{client}"


def queue_of(station: str, connection: redis.Redis) -> Queue:
    return Queue(f"judge-{station}", connection, serializer=JSONSerializer)


def connect(url: str) -> redis.Redis:
    """Errors never repeat the address's password."""
    try:
        where = urlsplit(url).netloc.rpartition("@")[2] or urlsplit(url).path
        connection = redis.Redis.from_url(
            url, socket_timeout=10, socket_connect_timeout=5, retry=Retry(NoBackoff(), 1)
        )
        connection.ping()
    except (ValueError, TypeError):
        raise InputError("--redis takes redis://:PASSWORD@HOST:PORT/0, or rediss://... for TLS.") from None
    except (redis.RedisError, OSError) as error:
        raise InputError(f"Redis at {where} cannot be used: {error}") from None
    return connection
