"""What trained bots need of Python in the sandbox: their pickles, one core, and time to start."""

import os
import sys

import pytest

from judge.matches.verdicts import advice_on
from tests.submissions.test_uploads import zipped
from tests.support import play

PICKLED_BY_MAIN = b"c__main__\nPolicy\n)\x81."
POLICY = "class Policy:\n    move = 'charge'\n"
LOADS = "import pickle\nPOLICY = pickle.load(open('policy.pkl', 'rb'))\n"
THINKS = "def think(*_):\n    return POLICY.move\n"
SERVES = "import json, sys\nfor line in sys.stdin:\n    print(json.dumps(POLICY.move))\n"
BUSY = "import time\nwhile time.process_time() < 0.6:\n    pass\ndef think(*_):\n    return 'charge'\n"


def seat_of(arena, files, **settings):
    bot = ("bot.zip", zipped({**files, "judge.toml": 'main = "bot.py"'}))
    return play(arena, "duragonball", bot, "house:random", stateful=True, rounds=1, **settings).seats[0]


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": POLICY + LOADS + THINKS},
        {"bot.py": POLICY + LOADS + SERVES},
        {"bot.py": f"import model\n{LOADS}{THINKS}", "model.py": POLICY},
        {"bot.py": f"from model import POLICY\n{SERVES}", "model.py": POLICY + LOADS},
    ],
    ids=["think", "program", "in a module", "loaded by a module"],
)
def test_a_class_that_was_pickled_by_a_script_is_found(arena, files):
    seat = seat_of(arena, {**files, "policy.pkl": PICKLED_BY_MAIN})
    assert (seat.faults, seat.legal_moves > 0) == ([], True)


@pytest.mark.parametrize(
    "text",
    [
        LOADS + THINKS,
        "import numpy\nnumpy.load('policy.pkl')\n" + THINKS,
        "import numpy\ndef think(*_):\n    from numpy import absent",
        "import json\ndef think(*_):\n    from json import absent",
    ],
)
def test_no_error_has_a_path_of_the_host(arena, text):
    seat = seat_of(arena, {"bot.py": text, "policy.pkl": PICKLED_BY_MAIN})
    shown = seat.faults[0].detail + seat.log
    assert seat.verdict == "crash" and "bot.py" in shown
    assert [
        each for each in (sys.prefix, sys.base_prefix, str(arena.workshop.site.root), '"/') if each in shown
    ] == []


def test_a_bot_counts_one_core(arena):
    """The files are opened as C opens them. The quota's are those that joblib reads if they exist."""
    text = """
import ctypes, multiprocessing, os
def native(path):
    return os.read(ctypes.CDLL(None).open(path, os.O_RDONLY), 1 << 16).decode()
(core,) = os.sched_getaffinity(0)
print(os.cpu_count(), multiprocessing.cpu_count(), os.sysconf("SC_NPROCESSORS_ONLN"))
print(native(b"/proc/cpuinfo").count("processor\\t:"), native(b"/sys/devices/system/cpu/present") == f"{core}\\n")
for name in ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
    if os.path.exists(path := f"/sys/fs/cgroup/{name}"):
        open(path).read()
print(native(b"data.txt"), ctypes.CDLL(None).open(os.fsencode(open("decoy.txt").read()), os.O_RDONLY))
def think(*_):
    return "charge"
"""
    decoy = os.fspath(__file__)
    seat = seat_of(arena, {"bot.py": text, "data.txt": "mine", "decoy.txt": decoy})
    assert (seat.faults, seat.log.splitlines()) == ([], ["1 1 1", "1 True", "mine -1"])


def test_the_time_for_starting_is_a_setting_that_the_verdict_names(arena):
    assert seat_of(arena, {"bot.py": BUSY}, think_s=0.2).faults == []
    (fault,) = seat_of(arena, {"bot.py": BUSY}, think_s=0.2, start_s=0.1).faults
    assert fault.verdict == "timeout"
    assert "0.1 s of CPU time for starting, which is the setting start_s, and 0.2 s for its" in fault.detail
    assert "ask the organizer" in advice_on(fault.verdict, fault.move, fault.detail)


@pytest.mark.parametrize("how", ["b'x' * (100 << 20); import time; time.sleep(1)", "bytearray(1 << 40)"])
def test_a_lack_of_memory_names_the_limit(arena, how):
    (fault,) = seat_of(arena, {"bot.py": f"TABLE = {how}\n{THINKS}"}, memory_mb=64).faults
    assert (fault.verdict, "It had 64 MB, which is the setting memory_mb" in fault.detail) == ("memory", True)


def test_the_desk_says_what_to_set_until_it_is_set(world):
    world.add_contest(settings={"stateful": True, "rounds": 1, "think_s": 0.2, "start_s": 0.1})
    assert "Its first answer has 0.1 s more" in world.stranger.text("/contests/cup/rules")
    world.person("ann").submit(("bot.py", BUSY.encode()))
    world.settle()
    advice = "did not start within its 0.1 s: 1. If they load large libraries or models, raise start_s"
    assert advice in world.organizer.text("/contests/cup/desk")
    world.organizer.press("/contests/cup/desk/edit", **{"settings.start_s": "5"})
    assert "did not start within" not in world.organizer.text("/contests/cup/desk")
    again = world.person("ann").submit(("bot.py", BUSY.encode()))
    world.settle()
    assert world.person("ann").submission(again)["status"] == "accepted"
