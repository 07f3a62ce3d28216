"""`judge add-library`, with the real pip and sandbox, on an index of small wheels."""

from pathlib import Path

import pytest
from filelock import FileLock

from judge.contests.uploads import languages
from judge.work.doctor import LanguageReport
from judge.work.local import LocalExecutor
from judge.work.worker import Setup
from submissions.libraries import UNFINISHED
from tests.support import judge, judge_json
from tests.wheels import Index
from tests.world import World

FOLDER = Path("judge-data/libraries/python")
HEAVY = "import numpy\nTABLE = numpy.ones(150 << 20, 'u1')"


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Index(tmp_path / "index", monkeypatch)


def versions(answer):
    return {each["name"]: each["version"] for each in answer["libraries"]}


def files():
    return {path: path.read_bytes() for path in FOLDER.rglob("*") if path.is_file()}


def test_a_library_is_added_with_what_it_needs_and_plays_at_home(index):
    index.publish("base", "1.0")
    index.publish("net", "1.0", f"import base\n{HEAVY}", ["base", "numpy"])
    assert "--set memory_mb=384" in judge("add-library", "net").stdout
    listed = judge_json("add-library", "--list")
    base, net = listed["libraries"]  # and no second numpy
    assert (base["is_dependency"], net["is_dependency"], listed["settings"]["memory_mb"]) == (
        True,
        False,
        384,
    )
    assert 150 < net["import_mb"] < 200 and 0 < net["import_s"] < net["start_s"]
    Path("bot.py").write_text("import net\ndef think(*_):\n    return 'charge'\n")
    settings = ["--set", "stateful=true", "--set", "rounds=1", "--set", "memory_mb=384"]
    played = judge_json("play", "duragonball", "bot.py", "house:random", *settings)
    assert not played["seats"][0]["faults"]
    checked_by_hash = 3  # so a copy of the folder, with other times, need not compile anything again
    assert next(FOLDER.glob("net/__pycache__/__init__.*.pyc")).read_bytes()[4] == checked_by_hash


def test_only_what_is_named_changes_and_a_failure_changes_nothing(index):
    index.publish("base", "1.0")
    index.publish("net", "1.0", "import base\nbase.VERSION.startswith('1') or 1 / 0", ["base<3"])
    FOLDER.mkdir(parents=True)
    (FOLDER / "by_hand.py").write_text("")
    judge("add-library", "net")
    before = files()
    for version in ("2.0", "3.0"):
        index.publish("base", version)
    index.publish("newer", "1.0", requires=["base>=2"])
    index.publish("forks", "1.0", "import os\nos.fork()")
    for name, words in {
        "forks": "forks 1.0 does not work for a bot on this machine",
        "base==2.0": "net 1.0 does not work for a bot on this machine",
        "base==3.0": "base<3",
        "newer": "To let a package change, name it too.",
        "absent": "No matching distribution found for absent",
    }.items():
        assert words in judge("add-library", name, status=2).stderr
        assert files() == before
    assert [path.name for path in FOLDER.with_name(UNFINISHED).iterdir() if path.is_dir()] == []

    index.publish("net", "2.0", requires=["base"])
    assert versions(judge_json("add-library", "net==2.0")) == {"base": "1.0", "net": "2.0"}
    assert [path.name for path in FOLDER.glob("net/only_in*")] == ["only_in_2.py"]
    assert (FOLDER / "by_hand.py").exists()


def test_removing_takes_what_only_that_library_needs(index):
    for name in ("shared", "own", "asked"):
        index.publish(name, "1.0")
    index.publish("net", "1.0", requires=["shared", "own", "asked"])
    index.publish("tree", "1.0", requires=["shared", 'own; extra == "plots"'])
    judge("add-library", "net", "tree", "asked")
    assert "net needs shared" in judge("add-library", "--remove", "shared", status=2).stderr
    assert "Did you mean 'tree'" in judge("add-library", "--remove", "trees", status=2).stderr
    assert judge_json("add-library", "--remove", "Net")["removed"] == ["net 1.0", "own 1.0"]
    assert {path.name.partition("-")[0] for path in FOLDER.iterdir()} == {"asked", "shared", "tree"}


def test_pytorch_comes_in_its_cpu_build_also_as_a_dependency(index, monkeypatch, tmp_path):
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")  # the machine's own may pin a version
    index.publish("torch", "9.1", requires=["cuda"])
    index.publish("torch", "9.0+cpu")
    index.publish("trainer", "1.0", requires=["torch"])
    monkeypatch.delenv("PIP_NO_INDEX")  # with which pip lists no versions
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "empty").as_uri())
    assert versions(judge_json("add-library", "trainer")) == {"torch": "9.0+cpu", "trainer": "1.0"}
    assert "finds no CPU build" in judge("add-library", "torch==9.1", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Name the libraries"),
        (["--list", "net"], "Name the libraries"),
        (["--", "--pre"], "is not NAME or NAME==VERSION"),
        (["net @ file:///net.whl"], "is not NAME or NAME==VERSION"),
        (["net.tar.gz"], "is not NAME or NAME==VERSION"),
        (["net", "Net==2"], "named twice"),
        (["numpy==1.26"], "comes with judge"),
        (["--remove", "net"], "no Python library"),
    ],
)
def test_a_wrong_call_makes_nothing(index, arguments, words):
    assert words in judge("add-library", *arguments, status=2).stderr
    assert not Path("judge-data").exists()


def test_one_command_runs_at_a_time_and_the_next_undoes_a_killed_one(index):
    (replaced := FOLDER.with_name(UNFINISHED) / "replaced").mkdir(parents=True)
    (replaced / "by_hand.py").write_text("")
    with FileLock(replaced.with_name("lock")):
        assert "Another command" in judge("add-library", "absent", status=2).stderr
    judge("add-library", "absent", status=2)
    assert (FOLDER / "by_hand.py").exists()


def test_a_running_site_states_the_version_and_says_what_to_set(index, tmp_path):
    index.publish("net", "1.5", HEAVY)
    bot = ("bot.py", b"import net\ndef think(*_):\n    return 'charge'\n")
    with LocalExecutor(Setup.for_data(data := tmp_path / "data"), jobs=1) as executor:
        world = World(data, executor)
        report = LanguageReport("python", "Python", True, "Python 3", "", ["numpy 2"], "")
        languages.record_working(world.db, [report])
        for slug, memory_mb in (("cup", 128), ("roomy", 384)):
            world.add_contest(slug=slug, settings={"stateful": True, "rounds": 1, "memory_mb": memory_mb})
        judge("add-library", "net", "--data", data)
        assert "numpy 2, net 1.5" in world.stranger.text("/contests/cup/rules")
        ann = world.person("ann")
        refused, accepted = ann.submit(bot), ann.submit(bot, "roomy")
        world.settle()
    assert "It had 128 MB, which is the setting memory_mb" in ann.submission(refused)["message"]
    assert ann.submission(accepted)["status"] == "accepted"
    desk = world.organizer.text("/contests/cup/desk")
    assert "set memory_mb to at least 384" in desk
    assert "ran out of its 128 MB of memory while starting: 1" in desk
    assert "Importing net" not in world.organizer.text("/contests/roomy/desk")
    judge("add-library", "--remove", "net", "--data", data)
    assert "net 1.5" not in world.stranger.text("/contests/cup/rules")
