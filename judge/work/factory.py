"""Chooses the executor: workers on this machine, or those on a Redis."""

from pathlib import Path

from judge.work.executor import Executor, TicketT
from judge.work.local import LocalExecutor
from judge.work.worker import Setup


def open_executor(
    setup: Setup, jobs: int | None, redis_url: str | None, has_spare: bool = False
) -> Executor[TicketT]:
    if redis_url:
        from judge.work.remote.client import RemoteExecutor  # redis and rq are slow to import

        return RemoteExecutor(redis_url, Path(setup.libraries) if setup.libraries else None)
    return LocalExecutor(setup, jobs, has_spare)
