"""The tests' own forks behave as new processes do, and judge works without the tests' shortcuts."""

import os
import signal
import subprocess
import sys

from judge.people import accounts
from judge.store import Database
from tests.server import Browser, Server
from tests.speed import forking
from tests.support import JUDGE, judge, judge_json
from tests.world import always


def fork(code, **options):
    return forking.start([sys.executable, "-P", "-c", code], stdout=subprocess.PIPE, text=True, **options)


def test_a_fork_prints_and_ends_as_a_new_python_does(tmp_path):
    for status, arguments in ((0, ["snake", "case", 1]), (2, ["play", "no_such_game", "house:random"])):
        forked = judge(*arguments, status=status, cwd=tmp_path)
        new = judge(*arguments, status=status, cwd=tmp_path, program=JUDGE)
        assert (forked.stdout, forked.stderr) == (new.stdout, new.stderr)
        assert forked.stdout or forked.stderr


def test_a_fork_has_its_own_folder_environment_and_signals(tmp_path):
    code = (
        "import os, time; print(os.getcwd(), os.environ['WORD'], os.getppid(), flush=True); time.sleep(600)"
    )
    with fork(code, cwd=tmp_path, env=os.environ | {"WORD": "hello"}) as process:
        folder, word, parent = process.stdout.readline().split()
        assert process.poll() is None
        process.kill()
    assert (folder, word, process.returncode) == (str(tmp_path), "hello", -signal.SIGKILL)
    assert int(parent) != os.getpid()


def test_two_forks_in_a_row_hash_and_draw_differently():
    code = "import random; print(hash('a'), random.random())"
    hashes, draws = zip(*(fork(code).communicate()[0].split() for _ in range(3)), strict=True)
    assert hashes[0] != hashes[1] or "PYTHONHASHSEED" in os.environ
    assert len(set(draws)) == 3


def test_a_new_server_judges_and_its_passwords_are_costly_to_guess(tmp_path):
    data = tmp_path / "data"
    with Server(data, program=JUDGE) as server:
        add = ("user", "add", "ann@example.org", "--name", "Ann", "--organizer", "--data", data)
        password = judge_json(*add, program=JUDGE)["password"]
        assert accounts.find(Database(data), "ann@example.org").password_hash.startswith("scrypt:32768:8:1$")
        server.add_contest('slug = "cup"\ngame = "duragonball"\npublish = "live"')
        for action in ("attack", "charge"):
            server.upload("cup", server.add_user(action)["token"], "a.js", always(action).encode())
        assert server.complete_standings("cup", 2)[0]["name"] == "attack"
        desk = Browser(server, {"email": "ann@example.org", "password": password, "token": None})
        assert "Close entries now" in desk.text("/contests/cup/desk")
