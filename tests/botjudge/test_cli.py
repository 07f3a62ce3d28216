import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import judge, judge_json
from tests.world import always

HOUSE = ["house:random", "house:predictor", "house:gambler", "house:turtle"]


def test_play_reports_each_seat(tmp_path):
    (tmp_path / "나의 bot.js").write_text(always("Attack"))
    result = judge_json(
        "play", "duragonball", tmp_path / "나의 bot.js", "house:random", "--seed", 4, "--set", "rounds=3"
    )
    own, rival = result["seats"]
    assert (result["seed"], result["moves"]) == (4, 4)
    assert (own["bot"], own["score"], own["rank"], own["faults"][0]["verdict"]) == (
        "나의 bot",
        0,
        2,
        "invalid_move",
    )
    assert (rival["bot"], rival["score"], rival["faults"]) == ("random", 2, [])
    assert rival["cpu_s"] > 0


def test_a_league_is_the_same_whatever_the_number_of_jobs():
    one, three = (judge_json("league", "duragonball", *HOUSE, "--seed", 9, "--jobs", jobs) for jobs in (1, 3))
    assert one == three
    assert one["matches"] == 12
    assert list(one["standings"][0]) == ["rank", "bot", "points", "wins", "draws", "losses"]


def test_tables_go_to_stdout_and_progress_to_stderr():
    done = judge("league", "duragonball", *HOUSE[:2], "--legs", 1)
    assert "predictor" in done.stdout
    assert "1/1" in done.stderr
    assert "1/1" not in done.stdout


def test_a_knockout_of_two_is_just_the_final():
    result = judge_json("knockout", "duragonball", *HOUSE[:2], "--seed", 1)
    assert [[tie["name"] for tie in ties] for ties in result["rounds"]] == [["Final"]]
    assert result["standings"] == [{"rank": 1, "bot": "predictor"}, {"rank": 2, "bot": "random"}]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["play", "croquet", "house:random"], "no game called 'croquet'"),
        (["play", "duragonball", "house:random"], "seats 2, not 1"),
        (["play", "duragonball", "house:rnadom", "house:random"], "Did you mean 'random'?"),
        (["play", "duragonball", "missing.js", "house:random"], "missing.js"),
        (["play", "duragonball", *HOUSE[:2], "--set", "round=3"], "Did you mean 'rounds'?"),
        (["play", "duragonball", *HOUSE[:2], "--set", "rounds=0"], "'rounds' must be a whole number >= 1"),
        (["play", "duragonball", *HOUSE[:2], "--set", "think_s=fast"], "'think_s' must be a number"),
        (["league", "duragonball", "house:random"], "at least two"),
        (["contest", "add", "missing.toml"], "missing.toml cannot be read"),
        (["user", "add", "nobody", "--name", "N"], "not an e-mail address"),
        (["serve", "--smtp", "mail.example.org"], "smtp://"),
    ],
)
def test_a_wrong_call_is_one_clear_message(tmp_path, arguments, words):
    assert words in judge(*arguments, status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["play", "duragonball", *HOUSE[:2]]])
def test_the_quick_commands_import_no_web_and_no_numba(arguments):
    done = judge(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"flask", "numba"}


def test_a_bots_own_games_py_does_not_shadow_ours(tmp_path):
    (tmp_path / "games.py").write_text("def think(*args):\n    return 'attack'\n")
    program = [
        Path(sys.executable).with_name("judge"),
        "league",
        "duragonball",
        "games.py",
        "house:random",
        "--json",
    ]
    assert json.loads(subprocess.check_output(program, cwd=tmp_path))["matches"] == 2


def test_accounts_and_contests_are_added_to_a_new_folder(tmp_path):
    env = {**os.environ, "JUDGE_DATA": str(tmp_path / "data")}
    added = judge_json("user", "add", "A@Example.org", "--name", "가나", "--organizer", env=env)
    assert (added["email"], added["organizer"]) == ("a@example.org", True)
    assert (
        "already an account" in judge("user", "add", "a@example.org", "--name", "B", env=env, status=2).stderr
    )
    assert judge_json("user", "reset", "a@example.org", env=env)["password"] != added["password"]
    (tmp_path / "cup.toml").write_bytes(
        'slug = "cup"\r\ngame = "duragonball"\r\ntitle = "봄"'.encode("utf-16")
    )
    judge("contest", "add", tmp_path / "cup.toml", env=env)
    assert "already a contest" in judge("contest", "add", tmp_path / "cup.toml", env=env, status=2).stderr
    (tmp_path / "bad.toml").write_text('slug = "cup"\ngame = "duragonball"\nprizes = 1\npublish = "x"')
    lines = judge("contest", "add", tmp_path / "bad.toml", env=env, status=2).stderr.splitlines()
    for line, key in zip(lines, ("'publish'", "'prizes'", "slug 'cup'"), strict=True):
        assert "bad.toml: " in line and key in line
    assert [each["title"] for each in judge_json("contest", "list", env=env)["contests"]] == ["봄"]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("judge.db*"))
    assert b"a@example.org" in stored
    assert added["token"].encode() not in stored
    assert added["password"].encode() not in stored


@pytest.mark.parametrize(
    ("format", "options", "matches"),
    [
        ("swiss", ["rounds=3"], {6}),
        ("double_elimination", ["best_of=[1]"], {8, 9}),
        ("tables", ["games=4"], {10}),
        ("league", [], {20}),
    ],
)
def test_a_tournament_plays_any_format(format, options, matches):
    bots = [f"house:{name}" for name in ("predictor", "random", "turtle", "mirror", "charger")]
    command = [
        "tournament",
        "duragonball",
        *bots,
        "--seed",
        1,
        "--set",
        "rounds=1",
        "--format",
        format,
        *(f"--option={each}" for each in options),
    ]
    answer = judge_json(*command)
    assert answer["matches"] in matches and [row["rank"] for row in answer["standings"]] == [1, 2, 3, 4, 5]
    assert "turtle" in judge(*command).stdout
    assert "round" in judge(*command, "--option", "round=1", status=2).stderr
