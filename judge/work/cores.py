"""A `map` on all of this machine's cores, for a command's own computing. No bot is run this way."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import Any, TypeAlias

from judge.errors import InputError
from judge.work.machine import core_count

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_BATCH = 32
_BATCH_BYTES = 1 << 20
_FEW_BATCHES = 12  # for fewer, starting processes would take longer than the work
_MOST_JOBS = 8  # one process feeds them, and can feed no more


def _start() -> None:
    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.set_threshold(100_000)  # a match's frames would set off the default many times


def _apply(function: Callable[[Any], Any], batch: list[bytes]) -> list[Any]:
    return [function(pickle.loads(each)) for each in batch]


def _batches(items: Iterable[Any]) -> Iterator[list[bytes]]:
    batch = []
    size = 0
    for packed in map(pickle.dumps, items):
        batch.append(packed)
        if (size := size + len(packed)) > _BATCH_BYTES or len(batch) == _BATCH:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def map_on_cores(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Maps a function over items on all cores: in order, and reading only a few batches ahead.

    The function, the items and the values go by pickle.
    """
    batches = _batches(items)
    jobs = min(core_count(), _MOST_JOBS)
    first = list(islice(batches, _FEW_BATCHES))
    if jobs == 1 or len(first) < _FEW_BATCHES:
        for batch in chain(first, batches):
            yield from _apply(function, batch)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start)
    waiting = deque[Future[Any]]()
    try:
        for batch in chain(first, batches):
            waiting.append(pool.submit(_apply, function, batch))
            if len(waiting) > 2 * jobs:
                yield from waiting.popleft().result()
        for each in waiting:
            yield from each.result()
    except BrokenProcessPool as error:
        raise InputError("A process was ended midway, as for a lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)
