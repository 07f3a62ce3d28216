"""What ordinary code expects of its system works, and flags nobody."""

import subprocess
import sys

import pytest

from tests.support import JUDGE, play

C = "#include <signal.h>\n#include <stdio.h>\n#include <string.h>\n#include <time.h>\n#include <unistd.h>\n"
BOTS = {
    "tmpfile.c": C
    + 'int main() { char s[9] = ""; FILE *f = tmpfile(); fputs("2\\nL\\nU", f); rewind(f); fread(s, 1, 8, f); puts(s); }',
    "timer.c": C
    + 'volatile int rang; void ring(int n) { rang = 1; } int main() { timer_t t; struct itimerspec in = {{0}, {0, 1000}}; signal(SIGALRM, ring); if (timer_create(CLOCK_MONOTONIC, 0, &t) || timer_settime(t, 0, &in, 0)) return 1; while (!rang); puts("2\\nL\\nU"); }',
    "stack.c": C
    + 'int main() { volatile char table[100 << 20]; for (long i = sizeof table; i > 0; i -= 4096) table[i - 1] = 1; puts("2\\nL\\nU"); }',
    "threads.cpp": '#include <cstdio>\n#include <thread>\n#include <vector>\nint main() { std::vector<std::thread> all; for (int n = 0; n < 100; n++) all.emplace_back([] {}); for (auto& each : all) each.join(); puts("2\\nL\\nU"); }',
    "group.py": "import os\nassert os.getpgid(0) == os.getpid()\nprint(2, *'LU', sep='\\n')",
    "copies.py": "import os, shutil\nopen('a', 'w').write('2\\nL\\nU')\nshutil.copy('a', 'b')\nshutil.copy2('b', os.path.abspath('c'))\nprint(open('c').read())",
    "pool.py": "from multiprocessing.pool import ThreadPool\nwith ThreadPool(3) as pool: print(*pool.map(str.upper, '2lu'), sep='\\n')",
    "recursion.py": "import functools, sys\nsys.setrecursionlimit(10**6)\ndepth = functools.cache(lambda n: n and 1 + depth(n - 1))\ndepth(100_000 if sys.version_info < (3, 12) else 100)\nprint(2, *'LU', sep='\\n')",
}


@pytest.mark.parametrize("name", BOTS)
def test_it_plays(arena, name):
    result = play(arena, "snake", (name, BOTS[name]))
    assert (result.scores, result.seats[0].faults, result.seats[0].forbidden_acts) == ((35,), [], [])


@pytest.mark.parametrize(
    ("verdict", "body"),
    [
        (
            "output_limit",
            "static char s[1 << 20]; for (int n = 0; n < 60; n++) fwrite(s, 1, sizeof s, tmpfile()); sleep(1);",
        ),
        (
            "crash",
            "timer_t t; struct sigevent how = {.sigev_signo = SIGKILL}; struct itimerspec in = {{0}, {0, 1000}}; timer_create(CLOCK_MONOTONIC, &how, &t); timer_settime(t, 0, &in, 0); pause();",
        ),
        (
            "memory",
            "volatile char table[100 << 20]; static volatile char more[100 << 20]; for (long i = sizeof table; i > 0; i -= 4096) table[i - 1] = more[i - 1] = 1; sleep(1);",
        ),
    ],
    ids=lambda text: text[:12],
)
def test_the_limits_hold_for_these_too(arena, verdict, body):
    assert (
        play(arena, "snake", ("a.c", f"{C}int main() {{ {body} }}"), memory_mb=128).seats[0].verdict
        == verdict
    )


@pytest.mark.parametrize("module", ["logging", "numpy", "helper"])
def test_an_honest_import_that_think_lacks_is_a_plain_error(arena, module):
    bot = ("a.py", f"import {module}\ndef think(*state): return 'attack'")
    report = play(arena, "duragonball", bot, "house:random", rounds=1).seats[0]
    assert (report.verdict, report.forbidden_acts) == ("crash", [])
    assert f"cannot import {module}. It can import: abc" in report.faults[0].detail


def test_the_python_of_a_virtual_environment_plays(arena):
    assert sys.prefix != sys.base_prefix
    command = f"cmd:{sys.executable} -c \"import click; print(2, *'LU', sep=chr(10))\""
    assert play(arena, "snake", command).scores == (35,)


def test_under_another_seccomp_listener_the_remedy_is_named():
    script = """import os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.NOTIFY, "acct")
rules.load()
os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])"""
    said = subprocess.run([sys.executable, "-c", script, *JUDGE, "doctor"], capture_output=True, text=True)
    assert "networkingMode=NAT" in said.stdout + said.stderr
