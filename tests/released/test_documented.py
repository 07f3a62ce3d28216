"""What the last release showed its users still works. documented/ has its own text, which never changes."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support import judge, judge_json
from tests.world import charges_to

DOCUMENTED = Path(__file__).with_name("documented")


def test_the_examples_of_its_library_page_run(server, tmp_path):
    server.add_contest('slug = "cup"\ngame = "duragonball"\npublish = "live"')
    server.upload("cup", server.add_user("bob")["token"], "bot.js", charges_to(3).encode())
    server.complete_standings("cup", 1)
    (tmp_path / "mybot.js").write_text(charges_to(2))
    contest = {"JUDGE_CONTEST": f"{server.url}/contests/cup", "JUDGE_TOKEN": server.add_user("ann")["token"]}
    examples = [sys.executable, DOCUMENTED / "library_examples.txt"]
    printed = subprocess.check_output(examples, cwd=tmp_path, env=os.environ | contest, text=True)
    for words in ("It attacked", "\n1 ", "\naccepted ", " bob\n"):
        assert words in printed
    assert judge_json("verify", tmp_path / "seven.replay")["ok"]


def test_the_plug_in_that_its_new_game_wrote_passes_every_check(tmp_path):
    installed = tmp_path / "judge_mygame-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: judge-mygame\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[judge.games]\nmygame = judge_mygame:GAME\n")
    env = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{DOCUMENTED}"}
    judge("check-game", "mygame", env=env)
    match = judge_json("play", "mygame", "house:random", "house:careful", "--seed", 1, env=env)
    assert [seat["faults"] for seat in match["seats"]] == [[], []]
