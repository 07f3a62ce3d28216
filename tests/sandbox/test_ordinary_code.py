"""What ordinary code expects of its system works, and flags nobody."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.submissions.test_uploads import zipped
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


MODEL = bytes(range(256)) * 40_000
ORIGINAL = "os.readlink('/proc/self/fd/%d' % os.open('model.bin', os.O_RDONLY))"
WRITERS = {
    "main.py": """import os, pathlib
here = pathlib.Path(__file__).resolve().parent
assert not os.listdir('logs') and open('data/book.txt').read() == 'e4' and os.path.getsize('model.bin') == 10_240_000
for name in ('logs/run.txt', 'data/book.txt', 'data/new.txt', 'model.bin', here / 'bot.log', __file__): open(name, 'a').write('#')
assert open('model.bin', 'rb').read() == bytes(range(256)) * 40_000 + b'#'
print(2, *'LU', sep='\\n')""",
    "main.js": """const fs = require('fs');
if (fs.existsSync(__dirname + '/bot.log') || fs.statSync('model.bin').size < 1e7) process.exit(1);
for (const name of ['logs/run.txt', 'data/book.txt', 'model.bin', __dirname + '/bot.log']) fs.writeFileSync(name, 'x');
console.log('2\\nL\\nU')""",
    "main.rs": """fn main() { let log = std::env::current_exe().unwrap().with_file_name("bot.log");
assert!(!log.exists()); std::fs::write(log, "x").unwrap(); println!("2\\nL\\nU"); }""",
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_bot_may_change_its_own_files_for_one_match(arena, name):
    bot = "a.zip", zipped({name: WRITERS[name], "logs/": "", "data/book.txt": "e4", "model.bin": MODEL})
    for _ in range(2):
        result = play(arena, "snake", bot)
        assert (result.scores, result.seats[0].faults, result.seats[0].forbidden_acts) == ((35,), [], [])


@pytest.mark.parametrize(
    ("verdict", "text"),
    [
        (
            "ok",
            "assert len(open('model.bin', 'rb').read()) > 1e7 and [each.name for each in os.scandir() if each.is_symlink()] == ['model.bin']",
        ),
        ("forbidden", f"open({ORIGINAL}, 'ab')"),
        ("forbidden", f"os.truncate({ORIGINAL}, 0)"),
        ("crash", "os.truncate('data/a', 1 << 40)"),
        ("output_limit", "for name in ('main.py', 'data/a'): os.truncate(name, 30 << 20)\ntime.sleep(1)"),
        (
            "output_limit",
            "for name in ('model.bin', 'data/a'): open(name, 'ab').write(bytes(20 << 20))\ntime.sleep(1)",
        ),
    ],
)
def test_a_large_file_is_copied_only_to_be_written_and_its_limits_hold(arena, verdict, text):
    files = {"main.py": f"import os, time\n{text}\nprint(0)", "model.bin": MODEL, "data/a": ""}
    assert play(arena, "snake", ("a.zip", zipped(files))).seats[0].verdict == verdict


def large_database():
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE book AS SELECT zeroblob(10000000) AS moves")
        return db.serialize()


LARGE_FILE_USES = {
    "rename": "os.rename('book.db', 'data/old.db'); assert os.path.getsize('data/old.db') > 1e7",
    "resolve": "path = pathlib.Path('book.db').resolve(); assert path.parent == pathlib.Path.cwd(); path.with_name('log').write_text('x')",
    "sqlite": "db = sqlite3.connect('book.db'); db.execute('INSERT INTO book VALUES (1)'); db.commit(); assert len(db.execute('SELECT 1 FROM book').fetchall()) == 2",
    "truncate": "os.truncate('book.db', 6); os.truncate('data/a', 1); assert open('book.db').read() + open('data/a').read() == 'SQLitex'",
}


@pytest.mark.parametrize("use", LARGE_FILE_USES)
def test_a_large_file_is_its_own_like_any_other(arena, use):
    text = f"import os, pathlib, sqlite3\n{LARGE_FILE_USES[use]}\nprint(0)"
    bot = "a.zip", zipped({"main.py": text, "book.db": large_database(), "data/a": "xyz"})
    assert [play(arena, "snake", bot).seats[0].faults for _ in range(2)] == [[], []]


def test_a_large_program_finds_its_own_folder(arena):
    text = f'{C}char table[9 << 20] = {{1}}; int main() {{ char s[999] = ""; readlink("/proc/self/exe", s, 990); fputs("x", fopen(strcat(s, ".log"), "w")); puts("0"); }}'
    assert play(arena, "snake", ("a.c", text)).seats[0].faults == []


@pytest.mark.parametrize(
    "bot",
    [
        ("a.py", "open('/tmp/mybot.log', 'w')"),
        ("a.py", "import os\nos.makedirs('/tmp/mybot.log/today')"),
        ("a.js", "require('fs').appendFileSync('/tmp/mybot.log', 'x')"),
        ("a.c", C + 'int main() { fprintf(fopen("/tmp/mybot.log", "w"), "%d", 1); }'),
    ],
    ids=lambda bot: bot[1][-20:],
)
def test_a_log_in_the_hosts_tmp_is_a_plain_error(arena, bot):
    report = play(arena, "snake", bot).seats[0]
    assert (report.verdict, report.forbidden_acts) == ("crash", [])
    assert "could not write '/tmp/mybot.log'. Keep files in its working folder" in report.faults[0].detail


def test_a_crash_is_told_without_the_hosts_paths(arena, cache_folder):
    text = 'package main\nimport "os"\nfunc main() { here, _ := os.Getwd(); panic(here) }'
    report = play(arena, "snake", ("a.go", text)).seats[0]
    for told in (report.faults[0].detail, report.log):
        assert ("panic: .\n" in told, "\tmain.go:3" in told, str(cache_folder) in told) == (
            True,
            True,
            False,
        ), told
