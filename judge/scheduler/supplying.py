"""What a worker is given with a task, since it never opens the database."""

from functools import partial
from typing import Any

from judge.contests.uploads import offered_libraries
from judge.store import Database, uploads
from judge.work.executor import Executor, supply_for
from judge.work.tasks import Advance, Check, Play


def supply(db: Database, executor: Executor[Any], task: Play | Check | Advance) -> None:
    """Supplies the task's programs, and notes in it which libraries they may count on."""
    offered_libraries.add_to(db, task)
    supply_for(executor, task, partial(uploads.source, db))
