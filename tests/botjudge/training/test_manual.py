"""The code of docs/training.md, as it stands there. tests/test_docs.py runs the page's other commands."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import botjudge
from tests.support import judge, judge_json

PAGE = (Path(__file__).parents[3] / "docs/training.md").read_text()
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.S)


def test_self_play_leads_to_a_submitted_network_that_beats_random(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    Path("mybot").mkdir()
    for code in EXAMPLES:
        if named := re.match(r"# (\S+\.py)\n", code):
            Path(named[1]).write_text(code)
    server.add_contest(
        'slug = "cup"\ngame = "openspiel.connect_four"\npublish = "live"\n[settings]\ngames = 50\n'
        '[[stages]]\nformat = "league"\nlegs = 2'
    )
    token = server.add_user("ann")["token"]
    judge("login", f"{server.url}/contests/cup", "--token", token)
    house_bot = botjudge.load_game("openspiel.connect_four").house_bots()["random"]
    server.upload("cup", server.add_user("chance")["token"], house_bot.name, house_bot.read_bytes())

    train, play, submit = map(shlex.split, re.search(r"```sh\n(.*?)```", PAGE, re.S)[1].splitlines())
    subprocess.run([sys.executable, *train[1:]], check=True)
    own, _ = judge_json(*play[1:])["seats"]
    assert own["faults"] == [] and own["score"] >= 70  # of 100. Untrained, it scores about 10
    judge(*submit[1:])

    assert server.complete_standings("cup", 2)[0]["name"] == "ann"
    with botjudge.Client(f"{server.url}/contests/cup", token) as contest:
        replays = [replay for _, replay in contest.replays()]
    assert len(replays) == 2
    assert sum(each.scores[each.names.index("ann")] for each in replays) >= 50  # of 100, in both seats


def test_the_other_examples_run():
    script = "\n".join(code for code in EXAMPLES if not code.startswith("# "))
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "['charge', 'attack', 'block']" in printed and "0 [25, 0, 25, 0, [], []]" in printed
