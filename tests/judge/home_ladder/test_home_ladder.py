"""`judge ladder`: an entrant's own versions, at the command line, from Python and on its pages."""

import signal
import subprocess
import time

import pytest

import botjudge
from judge.errors import InputError
from judge.home_ladder.keeping import open_ladder
from judge.matches.logged_data import data_in
from sandbox import Log
from tests.games.folders.support import game_with, write_files
from tests.support import judge, judge_json, start_judge
from tests.world import text_of
from web.home.serving import home_app

GAME = "duragonball"
QUICK = ("--set", "rounds=1", "--jobs", "1")


def bot(action, log=""):
    return f'function think() {{ console.log("{log}"); return "{action}"; }}'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A ladder of two versions that are both called bot.js, and a house bot."""
    folder = tmp_path_factory.mktemp("home")
    write_files(folder, {"x/bot.js": bot("charge"), "y/bot.js": bot("attack", "[DATA] depth = 3")})
    first = judge("ladder", "add", GAME, "x/bot.js", "--note", "<b>waits</b>", *QUICK, cwd=folder)
    assert "It takes two" in first.stderr
    judge("ladder", "add", GAME, "y/bot.js", "--games", 6, *QUICK, cwd=folder)
    judge("ladder", "add", GAME, "house:charger", "--games", 8, "--no-sandbox", cwd=folder)
    return folder


def test_versions_are_kept_apart_and_only_new_matches_are_played(home):
    standings = judge_json("ladder", "show", GAME, cwd=home)["standings"]
    assert [row["rank"] for row in standings] == [1, 2, 3] and standings[0]["bot"] == "bot-2"
    assert sum(row["games"] for row in standings) == 28 and all(row["margin"] > 0 for row in standings)
    before = judge_json("ladder", "matches", GAME, cwd=home)["matches"]
    again = judge("ladder", "add", GAME, "y/bot.js", "--games", 2, cwd=home)
    assert "has this code already, as bot-2" in again.stderr
    after = judge_json("ladder", "matches", GAME, cwd=home)["matches"]
    assert (len(before), len(after), after[:14]) == (14, 16, before)
    (home / "x" / "bot.js").unlink()
    judge("ladder", "source", GAME, "bot", "--out", "old", cwd=home)
    assert (home / "old" / "main.js").read_text() == bot("charge")


def test_a_match_has_its_seed_data_replay_and_log(home):
    lost = judge_json("ladder", "matches", GAME, "--bot", "bot", "--lost", "--out", "lost", cwd=home)[
        "matches"
    ]
    match = lost[0]
    (winner,) = (seat for seat in match["seats"] if seat["rank"] == 1)
    assert (winner["bot"], winner["data"]) == ("bot-2", {"depth": 3})
    assert botjudge.read_replay(home / "lost" / f"{match['id']}.replay").seed == match["seed"]
    log = home / "lost" / f"{match['id']}-seat{match['seats'].index(winner) + 1}.log"
    assert "[DATA] depth = 3" in log.read_text()


def test_slices_by_seat_share_out_each_bots_games(home):
    found = judge_json("ladder", "show", GAME, "--by", "seat", "--head-to-head", cwd=home)
    assert [group["value"] for group in found["groups"]] == [1, 2]
    for row in found["standings"]:
        own = [each for group in found["groups"] for each in group["standings"] if each["bot"] == row["bot"]]
        assert sum(each["games"] for each in own) == row["games"]
    first_seat = judge_json("ladder", "show", GAME, "--where", "seat=1", cwd=home)["standings"]
    assert first_seat == found["groups"][0]["standings"]
    both = judge_json("ladder", "show", GAME, "--where", "seat=1-2", cwd=home)["standings"]
    whole = {row["bot"]: row["rating"] for row in found["standings"]}
    assert {row["bot"]: row["rating"] for row in both} == pytest.approx(whole, abs=0.02)
    record = next(
        each for each in found["head_to_head"] if (each["bot"], each["against"]) == ("bot-2", "bot")
    )
    assert record["wins"] >= 6 and not record["losses"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["show", "reversi"], "no ladder called reversi, only duragonball"),
        (["show", GAME, "--by", "dept"], "Did you mean 'depth'"),
        (["show", GAME, "--where", "depth"], "KEY=VALUE"),
        (["show", GAME, "--where", "depth=5-1"], "falls"),
        (["matches", GAME, "--bot", "nobody"], "no version 'nobody'"),
        (["add", GAME, "house:turtle", "--name", "bot"], "other code under the name bot"),
        (["add", GAME, "house:turtle", "--set", "rounds=2"], "has rounds = 1"),
        (["add", GAME, "house:turtle", "--seeds", "1-3"], "played alone"),
        (["add", GAME, "broken.js"], "broken.js was not added"),
    ],
)
def test_a_wrong_call_names_its_cause_and_changes_nothing(home, words, message):
    (home / "broken.js").write_text("function think( {")
    assert message in judge("ladder", *words, cwd=home, status=2).stderr
    assert len(open_ladder(home / "judge-data", GAME, None).versions()) == 3


def test_the_pages_show_it_all_to_this_machine_and_change_nothing(home):
    client = home_app(open_ladder(home / "judge-data", GAME, None).db).test_client()
    page = client.get("/?by=seat", follow_redirects=True)
    assert "&lt;b&gt;waits" in page.text and "Version by version" in page.text and "Head to head" in page.text
    assert "By depth" in text_of(client.get(f"/ladders/{GAME}?by=depth&ranges=1-5"))
    assert "no key to slice by" in text_of(client.get(f"/ladders/{GAME}?where=nothing=1"))
    listed = client.get(f"/ladders/{GAME}/matches?bot=bot-2")
    address = listed.text.partition('<td><a href="')[2].partition('"')[0]
    assert "[DATA] depth = 3" in text_of(client.get(address))
    assert client.get(f"{address}/replay.json").json["frames"]
    assert client.get("/ladders", headers={"Host": "elsewhere.example.org"}).status_code == 400
    assert [client.get("/desk").status_code, client.post(f"/contests/{GAME}/desk/close").status_code] == [
        404,
        404,
    ]


def test_a_run_takes_a_version_meanwhile_and_loses_nothing_when_it_is_interrupted(tmp_path):
    def games():
        return {
            row["bot"]: row["games"] for row in judge_json("ladder", "show", GAME, cwd=tmp_path)["standings"]
        }

    def wait_for(name):
        while not games().get(name):
            assert running.poll() is None
            time.sleep(0.2)

    judge("ladder", "add", GAME, "house:random", *QUICK, cwd=tmp_path)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    with start_judge("ladder", "add", GAME, "house:turtle", "--games", 10**6, *QUICK, **quiet) as running:
        try:
            wait_for("turtle")
            assert (
                "Another command is playing"
                in judge("ladder", "add", GAME, "house:charger", cwd=tmp_path).stderr
            )
            wait_for("charger")
            seen = games()
            running.send_signal(signal.SIGINT)
            running.wait(60)
        finally:
            running.kill()
    assert all(games()[name] >= count for name, count in seen.items())
    judge("ladder", "remove", GAME, "turtle", cwd=tmp_path)
    rows = judge_json("ladder", "play", GAME, "--jobs", 1, cwd=tmp_path)["standings"]
    assert {row["bot"]: row["is_new"] for row in rows} == {"random": False, "charger": False}


def test_a_marathons_runs_are_scored_again_against_the_best_so_far(tmp_path):
    referee = 'say(ask=[{"seat": 0, "text": str(table["seed"])}])\nsay(scores=[int(hear().get("move", -1))])'
    logs_size = (
        "import sys\nsize = int(input())\nprint('[DATA] size =', size, file=sys.stderr)\nprint(size * size)"
    )
    write_files(tmp_path, {"flat.py": "print(4)", "square.py": logs_size})
    ladder = botjudge.Ladder(game_with(tmp_path, referee), data=tmp_path / "data", jobs=1)
    assert [row["score"] for row in ladder.add(tmp_path / "flat.py", seeds=range(1, 5))] == [100]
    rows = ladder.add(tmp_path / "square.py", note="grows")
    assert [(row["bot"], row["score"]) for row in rows] == [("square", 81.25), ("flat", 67.361)]
    assert len(ladder.matches()) == 8 and ladder.replay(ladder.matches()[0]["id"]).scores == (4,)
    groups = ladder.groups("size=..2,3..")
    assert [
        (each["value"], [(row["bot"], row["score"]) for row in each["standings"]]) for each in groups
    ] == [
        ("..2", [("flat", 100), ("square", 62.5)]),
        ("3..", [("square", 100), ("flat", 34.722)]),
    ]
    by_name = judge_json("ladder", "show", "small", "--where", "size=1", "--data", tmp_path / "data")
    assert by_name["standings"] == ladder.standings({"size": 1})
    with pytest.raises(InputError, match="other rules"):
        botjudge.Ladder(game_with(tmp_path, referee + "  # changed"), data=tmp_path / "data")


def test_logged_values_count_wherever_they_stand_in_a_long_log():
    log = Log(100)
    text = b"[DATA] map = a b\r\n" + b"noise\n[PDATA+] nodes = 2\n" * 1000 + b"[PDATA] x=1\n[TDATA] x = -.5"
    for start in range(0, len(text), 7):
        log.write(text[start : start + 7])
    assert data_in(log.data_lines) == {"map": "a b", "nodes": 2000, "x": -0.5}
    assert data_in(b"[DATA+] a = 1e308\n" * 2 + b"[DATA] b = nan") == {"a": "inf", "b": "nan"}


def test_an_empty_ladder_takes_other_settings_and_seats(tmp_path):
    (tmp_path / "broken.py").write_text("def (")
    add = ("ladder", "add", "paperio")
    judge(*add, "broken.py", "--set", "ticks=20", cwd=tmp_path, status=2)
    judge(*add, "house:random", "--seats", 2, "--set", "ticks=10", cwd=tmp_path)
    judge(*add, "house:random", "--name", "twin", "--against", "random", "--games", 1, cwd=tmp_path)
    (match,) = judge_json("ladder", "matches", "paperio", cwd=tmp_path)["matches"]
    assert sorted(seat["bot"] for seat in match["seats"]) == ["random", "twin"]
    assert (
        "has matches of 2 seats" in judge(*add, "house:random", "--seats", 3, cwd=tmp_path, status=2).stderr
    )
