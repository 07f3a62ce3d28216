import subprocess
import sys

import pytest

PROGRAM = """
import os, signal, subprocess, time
from judge.stopping import exit_on_sigterm

def stop(*_):
    signal.raise_signal(signal.SIGTERM)

exit_on_sigterm(7)
try:
    {}
    time.sleep(30)
finally:
    print("tidied")
"""
MOMENTS = {
    "plain code": "stop()",
    "a fork hook": "os.register_at_fork(after_in_parent=stop); subprocess.run('true', preexec_fn=int)",
    "a finalizer": "type('Thing', (), {'__del__': stop})()",
}


def run(line):
    return subprocess.run([sys.executable, "-c", PROGRAM.format(line)], capture_output=True, text=True)


@pytest.mark.parametrize("moment", MOMENTS)
def test_sigterm_ends_a_process_tidily_whenever_it_comes(moment):
    ended = run(MOMENTS[moment])
    assert (ended.returncode, ended.stdout, ended.stderr) == (7, "tidied\n", "")


def test_another_error_in_a_finalizer_is_still_reported():
    assert "ZeroDivisionError" in run("type('Thing', (), {'__del__': lambda _: 1 / 0})(); stop()").stderr
