"""Bots with the real libraries, from the package index, on a worker that starts without them."""

import os
import struct
import subprocess
import sys

import pytest

from judge.store import Database, notices
from tests.server import Server, wait_for
from tests.submissions.test_uploads import zipped
from tests.support import judge_json

SCIKIT_LEARN_BOT = """
import joblib, threadpoolctl
from sklearn.ensemble import RandomForestClassifier

class Policy:
    def __init__(self):
        self.forest = RandomForestClassifier(2, n_jobs=-1, bootstrap=False).fit([[0], [1]], ["charge", "attack"])

if __name__ == "__main__":
    joblib.dump(Policy(), "policy.joblib")
    raise SystemExit

POLICY = joblib.load("policy.joblib")
assert joblib.cpu_count() == joblib.effective_n_jobs(-1) == 1
assert {each["num_threads"] for each in threadpoolctl.threadpool_info()} == {1}
assert joblib.Parallel(n_jobs=4)(joblib.delayed(abs)(-x) for x in (1, 2)) == [1, 2]
assert RandomForestClassifier(2, n_jobs=4).fit([[0]], [7]).predict([[0]]) == [7]

def think(hp, mp, *_):
    return str(POLICY.forest.predict([[mp]])[0])
"""
ONNX_BOT = """
import numpy, onnxruntime, os

def threads():
    return os.stat("/proc/self/task").st_nlink - 2

before = threads()
SESSION = onnxruntime.InferenceSession("model.onnx")
assert threads() == before

def think(hp, mp, *_):
    (sign,) = SESSION.run(None, {"x": numpy.array([mp], "float32")})
    return ["charge", "attack"][int(sign[0])]
"""
TORCH_BOT = """
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Conv2d(1, 1, 1, bias=False)
        torch.nn.init.ones_(self.layer.weight)

    def forward(self, x):
        return self.layer(x).sign()

if __name__ == "__main__":
    torch.save(Net(), "net.pt")
    raise SystemExit

NET = torch.load("net.pt", weights_only=False)
assert torch.get_num_threads() == torch.get_num_interop_threads() == 1

def think(hp, mp, *_):
    return ["charge", "attack"][int(NET(torch.full((1, 1, 1, 1), float(mp))).item())]
"""


def field(number, value):
    """One field of a protocol buffer, of under 128 bytes."""
    if isinstance(value, int):
        return struct.pack("BB", number << 3, value)
    return struct.pack("BB", number << 3 | 2, len(value)) + value


def onnx_model():
    """y = Sign(x), with the field numbers of onnx.proto."""
    floats = field(2, field(1, field(1, 1)))
    node = field(1, b"x") + field(2, b"y") + field(4, b"Sign")
    graph = field(1, node) + field(2, b"sign")
    graph += field(11, field(1, b"x") + floats) + field(12, field(1, b"y") + floats)
    return field(1, 8) + field(7, graph) + field(8, field(2, 13))


def trained(text, data):
    """A bot's files, after it has been run as a script, as its author would at home."""
    (home := data.with_name("home")).mkdir()
    (home / "bot.py").write_text(text)
    env = {**os.environ, "PYTHONPATH": str(data / "libraries/python")}
    subprocess.run([sys.executable, "-B", "bot.py"], cwd=home, env=env, check=True)
    return {path.name: path.read_bytes() for path in home.iterdir()}


def play_on_a_worker(cluster, data, settings, bots):
    """Each bot must beat one that only charges, under the settings that `add-library` asked for."""
    lines = "".join(f"{key} = {value}\n" for key, value in settings.items())
    bots = {**bots, "passive": {"bot.py": "def think(*_):\n    return 'charge'"}}
    cluster.start_redis()
    cluster.start_worker()
    with Server(data, "--redis", cluster.url) as server:
        server.add_contest(
            f'slug = "cup"\ngame = "duragonball"\npublish = "live"\n[settings]\nstateful = true\nrounds = 1\n{lines}'
        )
        for name, files in bots.items():
            token = server.add_user(name)["token"]
            path = f"/api/v1/submissions/{server.upload('cup', token, 'bot.zip', zipped(files))[1]['id']}"

            def message(path=path, token=token):
                return server.request(path, token)[1]["message"]

            assert wait_for(message, 400) == "It played its trial game without a fault."
        assert server.complete_standings("cup", len(bots), 400)[-1]["name"] == "passive"
        db = Database(data)
        assert {verdict for (verdict,) in db.rows("SELECT verdict FROM seats")} == {"ok"}
        assert notices.faults(db, 1) == []
        assert "It tried to" not in server.desk().text("/contests/cup/desk/entrants")
        return server.desk().text("/contests/cup/rules")


def test_onnx_and_scikit_learn_bots_play_on_a_worker(tmp_path, cluster):
    added = judge_json("add-library", "onnxruntime", "scikit-learn", "--data", data := tmp_path / "data")
    bots = {
        "forest": trained(SCIKIT_LEARN_BOT, data),
        "network": {"bot.py": ONNX_BOT, "model.onnx": onnx_model()},
    }
    rules = play_on_a_worker(cluster, data, added["settings"], bots)
    for each in added["libraries"]:
        assert each["is_dependency"] or f"{each['name']} {each['version']}" in rules


@pytest.mark.skipif(not os.environ.get("WITH_TORCH"), reason="it fetches PyTorch; `make test-torch` runs it")
def test_a_torch_bot_plays_on_a_worker(tmp_path, cluster):
    added = judge_json("add-library", "torch", "--data", data := tmp_path / "data")
    assert "torch 2." in play_on_a_worker(cluster, data, added["settings"], {"net": trained(TORCH_BOT, data)})
