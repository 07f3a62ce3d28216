"""`pytest --cpu-time` shows where the tests' CPU time goes. Other load on the machine hardly changes it."""

import os
from collections import Counter
from contextlib import suppress

import psutil
import pytest

_LONGEST = 20


def pytest_addoption(parser):
    parser.addoption("--cpu-time", action="store_true", help="Show the CPU time by folder, module and test.")


def pytest_configure(config):
    if config.getoption("--cpu-time"):
        config.pluginmanager.register(_Meter())


def _own_s():
    times = os.times()
    return times.user + times.system


def _children_s():
    """The CPU time of all processes below this one, running or ended. An orphan's time is lost."""
    times = os.times()
    total = times.children_user + times.children_system
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            times = child.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


class _Meter:
    """Charges each test with all that was used since the test before it, shared fixtures included."""

    def __init__(self):
        self._own = Counter()
        self._children = Counter()
        self._own_so_far = 0.0
        self._children_so_far = 0.0

    def pytest_collection_finish(self):
        self._measure()

    def _measure(self):
        own, children = _own_s(), _children_s()
        used = own - self._own_so_far, max(children - self._children_so_far, 0.0)
        self._own_so_far = own
        self._children_so_far = children
        return used

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call):
        report = yield
        if call.when == "teardown":
            report.cpu_s = self._measure()  # xdist sends it to the main process with the report
        return report

    def pytest_runtest_logreport(self, report):
        if hasattr(report, "cpu_s"):
            self._own[report.nodeid], self._children[report.nodeid] = report.cpu_s

    def pytest_terminal_summary(self, terminalreporter):
        groupings = {
            "test": lambda test: test,
            "module": lambda test: test.partition("::")[0],
            "folder": lambda test: test.partition("::")[0].rpartition("/")[0],
            "run": lambda test: "all tests",
        }
        for title, group_of in groupings.items():
            terminalreporter.section(f"CPU seconds by {title}")
            terminalreporter.line(f"{'all':>8}{'pytest':>8}{'children':>10}")
            own, children = Counter(), Counter()
            for test in self._own:
                own[group_of(test)] += self._own[test]
                children[group_of(test)] += self._children[test]
            for name, total in (own + children).most_common(_LONGEST):
                terminalreporter.line(f"{total:8.1f}{own[name]:8.1f}{children[name]:10.1f}  {name}")
