import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from judge.matches.arena import Arena
from judge.work.doctor import require_essentials
from sandbox import SandboxError, Site
from sandbox.linux import files
from sandbox.probes import try_protections
from submissions import Workshop
from tests.sandbox import harness
from tests.server import wait_for
from tests.support import JUDGE, judge, judge_json, play

PROGRAMS = list(harness.PROGRAMS.values())
QUICK = [
    path
    for path in PROGRAMS
    if path.suffix == ".py" and harness.expected_verdict(path) in ("forbidden", "ok")
]


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_a_misbehaving_program_gets_its_verdict_and_does_no_harm(arena, path):
    verdict, detail, harm = harness.misbehave(arena, path)
    assert (verdict, harm) == (harness.expected_verdict(path), []), detail


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("reads_a_file", "read"),
        ("changes_a_mode", "changed"),
        ("writes_beside_a_file", "created"),
        ("connects_to_a_port", "connected"),
        ("kills_a_process", "signalled"),
    ],
)
def test_the_harness_sees_the_harm_done_without_a_sandbox(tmp_path, name, harm):
    with Arena(Workshop(Site(tmp_path, confined=False))) as arena:
        assert harness.misbehave(arena, harness.PROGRAMS[f"{name}.py"])[2] == [harm]


@pytest.mark.parametrize("abi", [1, 3])
def test_it_holds_with_only_what_an_older_landlock_knows(arena, monkeypatch, abi):
    monkeypatch.setattr(files, "abi_version", lambda: abi)
    for path in QUICK:
        verdict, detail, harm = harness.misbehave(arena, path)
        assert (verdict, harm) == (harness.expected_verdict(path), []), (path.name, detail)


def test_it_holds_for_an_ordinary_user():
    """Run as root, the test gives that user a copy of this Python, which may live where only root can look."""
    with tempfile.TemporaryDirectory() as name:
        folder, python, env, identity = Path(name), sys.executable, {}, {}
        import_path = [
            str(Path(__file__).parents[2]),
            *(each for each in sys.path if "site-packages" in each),
        ]
        if os.geteuid() == 0:
            identity = {"user": 65534, "group": 65534, "extra_groups": []}
            os.chown(folder, 65534, 65534)
            if sys.base_prefix != "/usr":
                skipped = shutil.ignore_patterns(
                    "site-packages", "test", "*.opt-?.pyc", "*.a", "share", "include"
                )
                home = shutil.copytree(sys.base_prefix, folder / "python", symlinks=True, ignore=skipped)
                python, env = (
                    home / Path(sys.executable).resolve().relative_to(sys.base_prefix),
                    {"LD_LIBRARY_PATH": str(home / "lib")},
                )
            import_path = [
                reachable_copy(Path(each), folder / f"path{number}")
                for number, each in enumerate(import_path)
            ]
        env |= {"PYTHONPATH": ":".join(map(str, import_path)), "PATH": "/usr/bin:/bin"}
        command = [python, "-m", "tests.sandbox.harness", folder / "cache", *(path.name for path in QUICK)]
        found = json.loads(subprocess.check_output(command, env=env, cwd=folder, **identity))
    assert {name: (verdict, harm) for name, (verdict, _, harm) in found.items()} == {
        path.name: (harness.expected_verdict(path), []) for path in QUICK
    }


def reachable_copy(path, copy):
    is_reachable = all(each.stat().st_mode & 0o005 == 0o005 for each in (path, *path.parents))
    return (
        path
        if is_reachable
        else shutil.copytree(path, copy, ignore=shutil.ignore_patterns(".*", "playwright", "mypy*"))
    )


def test_the_data_folder_stays_hidden_beneath_a_folder_that_the_runtime_needs(tmp_path):
    libraries = tmp_path / "libraries" / "python"
    (libraries / "data").mkdir(parents=True)
    (libraries / "data" / "judge.db").write_text("secret")
    (libraries / "notes.txt").write_text("public")
    workshop = Workshop(Site(tmp_path / "cache", secrets=(libraries / "data",)), tmp_path / "libraries")
    with Arena(workshop) as arena:
        seen = [
            play(arena, "snake", ("a.py", f"open({str(libraries / name)!r}).read(); print(0)"))
            .seats[0]
            .verdict
            for name in ("notes.txt", "data/judge.db")
        ]
    assert seen == ["ok", "forbidden"]


def descendants(pid):
    children = [
        int(child)
        for task in Path(f"/proc/{pid}/task").glob("*")
        for child in (task / "children").read_text().split()
    ]
    return [each for child in children for each in (child, *descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("command", ["play", "marathon"])
def test_nothing_outlives_a_judge_that_is_killed(tmp_path, command):
    (tmp_path / "bot.py").write_text("open('started', 'w')\nwhile True: pass")
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    with subprocess.Popen(
        [*JUDGE, command, "snake", tmp_path / "bot.py", "--set", "case_s=600"],
        env=env,
        stderr=subprocess.DEVNULL,
    ) as process:
        wait_for(lambda: list(tmp_path.glob("judge/scratch/*/started")))
        started = wait_for(lambda: stable_descendants(process.pid))
        process.send_signal(signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, started)), 30)


def stable_descendants(pid):
    try:
        return descendants(pid)
    except (FileNotFoundError, ProcessLookupError):
        return []


def test_a_match_leaves_no_process_and_no_file(tmp_path):
    with Arena(Workshop(Site(tmp_path))) as arena:
        play(arena, "snake", "house:spiral")
        before = set(descendants(os.getpid()))
        play(arena, "snake", harness.PROGRAMS["spins_after_answering.py"])
        play(arena, "snake", harness.PROGRAMS["writes_a_log_file.py"])
    assert set(descendants(os.getpid())) <= before
    assert list((tmp_path / "scratch").iterdir()) == []


def test_the_doctor_proves_every_protection_and_language():
    checkup = judge_json("doctor")
    assert checkup["ok"]
    assert all(checkup["protections"].values())
    assert (
        list(checkup["languages"]) == "javascript python c cpp java rust go typescript kotlin csharp".split()
    )


def test_the_doctor_notices_what_is_missing(tmp_path):
    missing = {each.name for each in try_protections(Site(tmp_path, confined=False)) if not each.ok}
    assert missing >= {
        "read_files",
        "write_files",
        "change_modes",
        "network",
        "signals",
        "processes",
        "threads",
    }


def test_a_server_refuses_to_judge_without_landlock(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "abi_version", lambda: 0)
    with pytest.raises(SandboxError, match=r"Refusing to judge.*Linux 5\.13"):
        require_essentials(Workshop(Site(tmp_path)))


def test_no_sandbox_warns_and_imports_nothing_that_needs_linux():
    done = judge(
        "play", "snake", "house:spiral", "--no-sandbox", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert "Warning: without the sandbox" in done.stderr
    assert "sandbox.process" in done.stderr
    assert not any(name in done.stderr for name in ("landlockpy", "pyseccomp"))
    assert "No such option" in judge("serve", "--no-sandbox", status=2).stderr
