import json
import random
import subprocess

from games.reversi.notation import read_position
from judge.labs.reversi import tasks
from judge.labs.reversi.tree import Tree
from judge.practice import reversi_analysis
from judge.store import Database
from tests.games.reversi.test_solver import value_at_the_end_of
from tests.server import wait_for
from tests.support import JUDGE, judge, judge_json


def test_the_commands(tmp_path):
    assert judge_json("reversi", "perft", 5, "--size", 6) == {"nodes": 1364}
    assert (
        judge_json("reversi", "solve", "--board=-----OO--XX-----", "--side", "x", cwd=tmp_path)["value"] == -4
    )
    assert "centre squares" in judge("reversi", "solve", "--board=" + "-" * 16, status=2).stderr
    assert "would take years" in judge("reversi", "solve", status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_answers_in_any_order_give_the_same_value_and_a_consistent_tree():
    for seed in range(3):
        tree, chance = Tree(read_position("4", None, "O"), 6, []), random.Random(seed)
        while tree.bounds[0] < tree.bounds[1]:
            request = chance.choice(list(tree.wanted()))
            tree.take_in(request, tasks.work(request))
            assert tree.bounds[0] <= -10 <= tree.bounds[1]
        assert list(tree.inconsistencies()) == []


def test_a_solve_that_is_killed_resumes_from_its_backup_and_sizes_never_mix(tmp_path):
    data, restored = tmp_path / "data", tmp_path / "restored"
    solve = ["reversi", "solve", "--size", "4x6", "--task-empties", "9"]
    assert judge_json("reversi", "solve", "--size", 4, "--task-empties", 9, "--data", data)["value"] == -10
    db = Database(data)
    with subprocess.Popen([*JUDGE, *solve, "--data", data], stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: db.value("SELECT count() FROM reversi_nodes WHERE solve_id = 2") > 50)
        process.kill()
    assert db.value("SELECT value IS NULL FROM reversi_solves WHERE id = 2")
    assert judge_json("reversi", "check", "--data", data)["ok"]
    judge("backup", tmp_path / "copy.db", "--data", data)
    judge("restore", tmp_path / "copy.db", "--data", restored)
    found = judge_json(*solve, "--data", restored)
    assert found["value"] == value_at_the_end_of(read_position("4x6", None), found["line"]) == 16
    assert judge_json("reversi", "check", "--data", restored)["ok"]

    db.write("UPDATE reversi_nodes SET lower = lower + 2, upper = upper + 2 WHERE rowid = 1")
    assert (
        "do not follow from its children"
        in json.loads(judge("reversi", "check", "--json", "--data", data, status=1).stdout)["problems"][0]
    )


def test_the_organizer_starts_and_stops_a_solve(world):
    world.organizer.do("/labs/reversi/solves", size="4x4")
    world.organizer.do("/labs/reversi/solves/1/stop")
    world.settle()
    assert "between -16 and +16" in world.stranger.text("/labs/reversi")
    world.organizer.do("/labs/reversi/solves", size="4x4")
    world.settle()
    (solve,) = world.stranger.api("/labs/reversi").json["solves"]
    assert (solve["state"], solve["value"], solve["depths"][0]["exact"]) == ("done", -10, 1)


def test_the_explorer_values_each_move_without_blocking_the_site(world):
    address = "/labs/reversi/position?size=4&moves=b1"
    assert world.stranger.api(address).status_code == 202
    assert "The solver is thinking" in world.stranger.text("/labs/reversi/explore?size=4&moves=b1")
    world.settle()
    found = world.stranger.api(address).json
    assert (found["value"], found["moves"][0]) == (10, {"move": "a1", "value": 10, "proven": True})
    assert "Step back" in world.stranger.text("/labs/reversi/explore?size=4&moves=b1")
    assert (
        "Move 1, 'a1', is not legal"
        in world.stranger.api("/labs/reversi/position?size=4&moves=a1").json["error"]
    )


def test_only_so_many_positions_may_wait(world, monkeypatch):
    monkeypatch.setattr(reversi_analysis, "MAX_WAITING", 2)
    assert [
        world.stranger.api(f"/labs/reversi/position?size={size}").status_code for size in (4, 6, 4, 8)
    ] == [202, 202, 202, 429]
