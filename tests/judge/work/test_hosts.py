"""What doctor, the watchdog and the journal do on hosts that differ."""

import os
import signal
from dataclasses import replace

import pytest
from click.testing import CliRunner

from botjudge.cli.server.operations import worker
from judge.errors import RefereeFault
from judge.matches import watchdog
from judge.work import doctor
from judge.work.journal import Journal
from sandbox.think import bot
from submissions.languages import LANGUAGES
from tests.server import Server
from tests.support import judge_json, without_compilers


@pytest.mark.parametrize(
    ("language", "fast"), [("python", False), ("javascript", False), ("javascript", True)]
)
def test_doctor_notices_a_broken_think_host(workshop, monkeypatch, language, fast):
    assert doctor._try(workshop, LANGUAGES[language]) == ""
    sound = bot.host_launch

    def broken(name, site, memory_mb, is_fast):
        launch = sound(name, site, memory_mb, is_fast)
        return replace(launch, command=(*launch.command[:-1], "missing")) if is_fast == fast else launch

    monkeypatch.setattr(bot, "host_launch", broken)
    assert "a think function fails" in doctor._try(workshop, LANGUAGES[language])


def test_the_variable_unconfines_neither_a_server_nor_doctor(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_NO_SANDBOX", "1")
    assert judge_json("doctor", env=without_compilers(tmp_path))["ok"]
    written = tmp_path / "written"
    with Server(tmp_path / "data") as server:
        server.add_contest('slug = "cup"\ngame = "snake"')
        token = server.add_user("ann")["token"]
        (tmp_path / "bot.py").write_text(f"open({str(written)!r}, 'w')")
        options = ("--to", f"{server.url}/contests/cup", "--token", token)
        assert "PermissionError" in judge_json("submit", tmp_path / "bot.py", *options, status=1)["message"]
    assert not written.exists()


def test_the_variable_does_not_unconfine_a_worker(monkeypatch):
    monkeypatch.setenv("JUDGE_NO_SANDBOX", "1")
    setups = []

    def note(url, setup, jobs):
        setups.append(setup)
        raise SystemExit(0)

    monkeypatch.setattr("judge.work.remote.worker.WorkerMachine", note)
    monkeypatch.setattr("botjudge.cli.server.logs.start", lambda as_json: None)
    CliRunner().invoke(worker, ["--redis", "unused"])
    assert [setup.confined for setup in setups] == [True]


def test_a_stuck_referee_is_ended_without_a_timer_signal(monkeypatch):
    monkeypatch.delattr(signal, "setitimer")
    monkeypatch.setattr(watchdog, "STUCK_S", 1)
    with pytest.raises(RefereeFault, match="test_hosts"), watchdog.watching():
        while True:
            os.getpid()


def test_a_second_run_of_a_command_leaves_the_firsts_journal_alone(tmp_path):
    first = Journal(tmp_path, "league", 1, resume=True)
    second = Journal(tmp_path, "league", 2, resume=False)
    second.finish()
    assert b"1\n" in [path.read_bytes() for path in tmp_path.iterdir()]
    first.finish()
    assert list(tmp_path.iterdir()) == []
