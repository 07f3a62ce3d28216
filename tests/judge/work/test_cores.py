"""A map on all cores."""

import os
import signal
import subprocess
import sys
from itertools import count, islice

import psutil
import pytest

from judge.errors import InputError
from judge.work import cores
from tests.server import wait_for


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(cores, "core_count", lambda: 2)


def where(item):
    return item, os.getpid()


def test_values_come_in_order_and_only_a_long_list_starts_processes():
    few, many = (list(cores.map_on_cores(where, range(size))) for size in (50, 1000))
    assert few == [(item, os.getpid()) for item in range(50)]
    assert [item for item, _ in many] == list(range(1000))
    assert os.getpid() not in {pid for _, pid in many}


def test_it_reads_little_ahead_and_less_of_large_items():
    for size, most in ((1, 500), (1 << 20, 20)):
        numbers = count()
        values = cores.map_on_cores(len, (bytes(size) for _ in numbers))
        assert list(islice(values, 3)) == [size] * 3
        values.close()
        assert next(numbers) < most


def test_a_process_that_dies_is_an_error_and_no_hang():
    with pytest.raises(InputError, match="ended midway"):
        list(cores.map_on_cores(os._exit, [1] * 1000))


def test_its_processes_end_with_a_command_that_is_killed():
    script = """import itertools, judge.work.cores as cores
cores.core_count = lambda: 2
for each in cores.map_on_cores(abs, itertools.count()):
    if not each: print(flush=True)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        children = psutil.Process(command.pid).children()
        command.send_signal(signal.SIGKILL)

    def has_ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(children) >= 2
    wait_for(lambda: all(map(has_ended, children)), 30)
