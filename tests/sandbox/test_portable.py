"""The unconfined way of running a program. `make test-wine` runs this file on Windows' Python too."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from games.referee import one_line
from sandbox import Cause, Failure, Policy, Process, Site, runtimes

ECHO = "import sys\nfor line in sys.stdin:\n    print(line, end='')"
SLEEPER = "import subprocess, sys; child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)']); print(child.pid)"


@pytest.fixture
def start(tmp_path):
    site = Site(tmp_path, confined=False)

    def start(script, packages=(), **limits):
        launch = runtimes.python(site, ["-u", "-c", script], packages)
        return Process(launch, Policy(site=site, **{"memory_mb": 256, **limits}))

    yield start
    assert list(site.scratch_root.glob("*")) == []


def ask(process, request=b"", limit_s=30, idle_s=30, max_bytes=1000):
    return process.exchange(request, one_line, limit_s, idle_s, max_bytes)


def to_the_end(output, ended):
    return len(output) if ended else None


def wait_until_gone(pid):
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.02)


def test_it_answers_turn_after_turn_however_often_it_is_stopped(start):
    with start(ECHO) as process:
        for word in ("one\n", "два\n", "three\n"):
            assert ask(process, word.encode()) == word.encode()
            process.stop()


def test_more_than_a_pipe_holds_goes_both_ways_and_the_log_is_whole(start):
    request = b"0123456789\n" * 300_000
    with start(f"{ECHO}\nprint('done', file=sys.stderr)") as process:
        assert process.exchange(request, to_the_end, 60, 60, len(request), last=True) == request
        assert (process.exit_status, process.log.text()) == (0, "done\n")


def test_windows_line_ends_become_plain_ones_even_across_two_writes(start, monkeypatch):
    monkeypatch.setattr(os, "linesep", "\r\n")
    script = (
        "import sys; write = sys.stdout.buffer.write; write(b'a\\r\\nb\\r'); input(); write(b'\\nc\\rd\\r')"
    )
    with start(script) as process:
        assert ask(process) == b"a\n"
        assert process.exchange(b"\n", to_the_end, 30, 30, 100) == b"b\nc\rd\r"


@pytest.mark.parametrize(
    ("script", "limits", "cause", "words"),
    [
        ("while True: pass", {"limit_s": 0.2}, Cause.CPU, "0.2 s of CPU"),
        ("print('no end', end=''); input()", {"idle_s": 0.3}, Cause.IDLE, "'no end'"),
        ("big = b'x' * (400 << 20); input()", {}, Cause.MEMORY, "256 MB"),
        ("while True: print('x' * 999, end='')", {}, Cause.OUTPUT, "1,000 bytes"),
        ("open('big', 'wb').write(bytes(40 << 20)); input()", {}, Cause.OUTPUT, "scratch folder"),
        ("raise SystemExit('gave up')", {}, Cause.DIED, "status 1 before answering.\ngave up"),
    ],
)
def test_each_limit_holds(start, script, limits, cause, words):
    with start(f"print('ready'); input()\n{script}") as process:
        ask(process)
        with pytest.raises(Failure) as caught:
            ask(process, b"\n", **limits)
    assert (caught.value.cause, words in caught.value.detail) == (cause, True), caught.value.detail


def test_a_launchers_child_is_on_the_same_clock(start):
    script = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'while True: pass'])"
    with start(script) as process, pytest.raises(Failure) as caught:
        ask(process, limit_s=1.5)
    assert caught.value.cause is Cause.CPU


def test_its_children_end_with_it(start):
    with start(f"{SLEEPER}; input()") as process:
        pid = int(ask(process))
        assert psutil.pid_exists(pid)
    wait_until_gone(pid)


def test_it_ends_when_its_supervisor_is_killed():
    script = (
        "import os, sys, time; from sandbox import reaper;"
        "print(os.getpid(), reaper.start([sys._base_executable, '-c', 'import time; time.sleep(900)']).pid, flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as supervisor:
        own_pid, pid = map(int, supervisor.stdout.readline().split())
        assert psutil.pid_exists(pid)
        psutil.Process(own_pid).kill()
    wait_until_gone(pid)


def test_it_sees_only_the_packages_and_variables_that_a_confined_one_would(start, monkeypatch):
    monkeypatch.setenv("JUDGE_TOKEN", "secret")
    script = (
        "import os, importlib.util as util, msgspec.json;"
        "print(msgspec.json.decode('1'), util.find_spec('click'), os.getenv('JUDGE_TOKEN'))"
    )
    with start(script, [runtimes.package_folder("msgspec")]) as process:
        assert ask(process) == b"1 None None\n"
