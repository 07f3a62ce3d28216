"""A real Redis with little memory, under each of its policies."""

import random
import signal
import zipfile
from contextlib import closing
from functools import partial
from io import BytesIO

import pytest
import redis
from msgspec.structs import replace

from judge.matches.values import AT_HOME
from judge.work.remote import programs, transfers
from judge.work.remote.client import RemoteExecutor
from judge.work.tasks import HostFault, Play
from sandbox import Site
from submissions import Attachment, CutShort, Workshop
from tests.server import wait_for
from tests.submissions.test_uploads import read, zipped
from tests.support import make_match

MAXMEMORY = 6 << 20
POLICIES = [
    "noeviction",
    *(f"{keys}-{order}" for keys in ("volatile", "allkeys") for order in ("lru", "lfu", "random")),
    "volatile-ttl",
]


@pytest.fixture
def remote(cluster, tmp_path, monkeypatch):
    """An executor, and a worker that has no program yet."""
    cluster.start_redis()
    cluster.connection.config_set("maxmemory", MAXMEMORY)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "worker"))
    cluster.start_worker()
    with closing(RemoteExecutor(cluster.url)) as executor:
        wait_for(lambda: executor.collect(0.1) or executor.jobs)
        yield executor


def with_model(workshop, size):
    """A match whose bot fails unless its model is whole."""
    model = random.randbytes(size)
    bot = f"data = open('model', 'rb').read()\nassert (len(data), sum(data[::999])) == {size, sum(model[::999])}\nprint(0)"
    return make_match(
        workshop, "snake", [("a.zip", zipped({"main.py": bot, "model": model}, zipfile.ZIP_STORED))]
    )


def submit(executor, match, read_source):
    executor.supply(match.programs[0], read_source)
    executor.submit(Play.for_one(AT_HOME, [match]), "a ticket")


def outcome_of(executor):
    [(_, outcome)] = wait_for(lambda: executor.collect(0.1))
    return outcome


def test_a_program_larger_than_redis_is_played_at_the_first_try(cluster, remote, tmp_path):
    workshop = Workshop(Site(tmp_path / "server"))
    for policy in POLICIES:
        cluster.connection.config_set("maxmemory-policy", policy)
        submit(remote, with_model(workshop, 2 * MAXMEMORY), workshop.source)
        [result] = outcome_of(remote).results
        assert "AssertionError" not in str(result), policy
        assert result.moves > 0, policy
    assert remote.problems == []
    assert cluster.connection.info("stats")["evicted_keys"] == 0
    assert cluster.connection.keys("judge:pieces:*") == []


def test_a_program_that_cannot_be_read_is_a_host_fault_with_its_cause(remote, tmp_path):
    workshop = Workshop(Site(tmp_path / "server"))
    match = with_model(workshop, MAXMEMORY)
    (workshop.site.root / "sources" / workshop.source(match.programs[0]).attachments["model"].digest).unlink()
    submit(remote, match, workshop.source)
    fault = outcome_of(remote)
    assert (fault.kind, "No such file" in fault.reason) == ("failed", True)


def test_a_redis_that_drops_work_is_named(cluster, remote, workshop):
    admin = cluster.connection
    admin.config_set("maxmemory-policy", "volatile-lru")
    [worker] = cluster.workers
    worker.send_signal(signal.SIGSTOP)
    submit(remote, make_match(workshop, "duragonball", ["house:random"] * 2), workshop.source)
    admin.config_set("maxmemory", 1)  # as when another user of this Redis fills it
    wait_for(lambda: not admin.keys("rq:job:*") and not admin.keys("rq:worker:*"))
    admin.config_set("maxmemory", MAXMEMORY)
    assert isinstance(outcome_of(remote), HostFault)
    [problem] = remote.problems
    assert (problem.is_fatal, "short of memory" in problem.text) == (True, True)
    worker.send_signal(signal.SIGCONT)
    wait_for(lambda: remote.collect(0.1) or remote.jobs)
    [problem] = remote.problems
    assert (problem.is_fatal, "Raise its maxmemory" in problem.text) == (False, True)


def test_a_model_that_lacks_a_piece_is_not_kept(cluster, tmp_path):
    cluster.start_redis()
    workshop = Workshop(Site(tmp_path / "worker"))
    source = read("a.zip", zipped({"main.py": "", "model": random.randbytes(5 << 20)}))
    model = source.attachments["model"]
    with model.open() as file:
        shorter = file.read()[transfers.PIECE_BYTES :]
    damaged = replace(
        source, attachments={"model": Attachment(model.digest, model.size, partial(BytesIO, shorter))}
    )
    with closing(transfers.Supplier(redis.Redis.from_url(cluster.url))) as supplier:
        fetch = partial(
            programs.fetch, cluster.connection, supplier.key, source.digest(), workshop, lambda: None
        )
        programs.offer(supplier, source.digest(), lambda _: damaged)
        with pytest.raises(CutShort):
            fetch()
        assert not workshop.has(source.digest())
        programs.offer(supplier, source.digest(), lambda _: source)
        fetch()
    assert workshop.source(source.digest()) == source
