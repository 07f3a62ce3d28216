"""A replay's decisions, and `judge decisions`. test_env.py holds their inputs to those of real bots."""

import gzip
import json
import os
from collections import Counter

import pytest

import botjudge
from judge.plugins import scaffold
from tests.games.test_testers import DOUBLES, folder_of
from tests.support import judge

BOTS = ["house:predictor", "house:random"]


def lines_in(text):
    return [json.loads(line) for line in text.splitlines()]


def decisions(*arguments, **options):
    return lines_in(judge("decisions", *arguments, **options).stdout)


@pytest.fixture(scope="module")
def match():
    return botjudge.play("duragonball", BOTS, 7, {"rounds": 1})


def test_each_line_has_a_decision_with_its_seats_result(match, tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("a.replay", "deep/b.replay"):
        match.replay.save(tmp_path / name)
    (tmp_path / "notes.txt").write_text("This is no replay.")
    lines = decisions(tmp_path, "--json")
    assert lines == [
        {
            "match": str(tmp_path / name),
            "game": "duragonball",
            "seed": 7,
            "bot": match.seats[each.seat].bot,
            "score": match.seats[each.seat].score,
            "rank": match.seats[each.seat].rank,
            "seat": each.seat,
            "input": each.input,
            "answer": each.answer,
            "fault": None,
        }
        for name in ("a.replay", "deep/b.replay")
        for each in match.replay.decisions
    ]
    assert len(lines) == 2 * match.moves and lines[0]["input"] == [25, 0, 25, 0, [], []]
    judge("decisions", tmp_path, "--bot", "random", "--out", tmp_path / "out.jsonl")
    assert lines_in((tmp_path / "out.jsonl").read_text()) == [each for each in lines if each["seat"] == 1]


def test_a_fault_is_no_answer(tmp_path):
    (tmp_path / "bot.js").write_text("function think() { return 'dance' }")
    replay = botjudge.play("duragonball", [tmp_path / "bot.js", BOTS[1]], 1, {"rounds": 1}).replay
    assert [(each.answer is None, each.fault) for each in replay.decisions] == [
        (True, "invalid_move"),
        (False, None),
    ]


def test_a_match_that_cannot_be_used_is_named_and_nothing_is_lost(match, tmp_path):
    match.replay.save(good := tmp_path / "good.replay")
    (tmp_path / "cut.replay").write_bytes(good.read_bytes()[:50])
    changed = json.loads(gzip.decompress(good.read_bytes())) | {"scores": [9, 9]}
    (tmp_path / "changed.replay").write_text(json.dumps(changed))
    done = judge("decisions", tmp_path)
    assert len(lines_in(done.stdout)) == match.moves
    assert "cut.replay is left out" in done.stderr and "do not give its scores" in done.stderr

    (out := tmp_path / "out.jsonl").write_text("earlier")
    (tmp_path / "empty").mkdir()
    for arguments, words in (
        ([tmp_path / "cut.replay"], "cut short"),
        ([good, tmp_path / "gone"], "no file or folder"),
        ([good, "--bot", "predicter"], "predictor"),
        ([tmp_path / "empty"], "No match"),
        (["--ladder", "nothing", "--data", tmp_path / "data"], "no ladder"),
        ([], "Name a replay"),
    ):
        assert words in judge("decisions", *arguments, "--out", out, status=2).stderr
    assert "overwrite" in judge("decisions", tmp_path, "--out", good, status=2).stderr
    assert out.read_text() == "earlier"


def test_a_folders_matches_come_from_a_ladder_a_league_and_a_replay(tmp_path):
    scaffold.write_folder("dice", dice := tmp_path / "dice", "python")
    (holds := tmp_path / "holds.py").write_text("def think(*_): return 'hold'")
    ladder = botjudge.Ladder(dice, "mine", settings={"turns": 3}, data=tmp_path / "data", jobs=1)
    ladder.add("house:random", games=0)
    ladder.add(holds, games=2)
    lines = decisions("--ladder", "mine", "--data", tmp_path / "data", "--bot", "holds")
    assert {(each["match"], each["seed"]) for each in lines} == {
        (each["id"], each["seed"]) for each in ladder.matches()
    }
    assert {each["answer"] for each in lines} == {"hold"}

    replay = ladder.replay(lines[0]["match"])
    replay.save(path := tmp_path / "one.replay")
    assert "--game" in judge("decisions", path, status=2).stderr
    inputs = [each.input for each in botjudge.read_replay(path, game=dice).decisions]
    assert inputs == [each["input"] for each in decisions(path, "--game", dice)] != []

    judge("league", dice, holds, "house:random", "--jobs", 1, "--export", out := tmp_path / "league.jsonl")
    seats = {(each["match"], each["seat"], each["bot"]) for each in lines_in(out.read_text())}
    assert Counter(bot for *_, bot in seats) == {"holds": 2, "random": 2}


def test_a_talk_with_a_tester_is_one_decision(tmp_path):
    (bot := tmp_path / "bot.py").write_text(DOUBLES[1])
    (only,) = botjudge.play(folder_of(tmp_path), [bot], 1).replay.decisions
    assert (only.input, only.answer) == ("1\n2\n3\n", "2\n4\n6\n")


@pytest.mark.parametrize("game", ["openspiel.tic_tac_toe", "openspiel.leduc_poker"])
def test_a_running_contest_gives_only_what_the_person_may_see(server, tmp_path, game):
    server.add_contest(
        f'slug = "cup"\ngame = "{game}"\npublish = "live"\n[settings]\ngames = 1\n'
        '[[stages]]\nformat = "league"\nlegs = 2'
    )
    tokens = {name: server.add_user(name)["token"] for name in ("ann", "bob", "cy")}
    for name, token in tokens.items():
        server.upload(
            "cup", token, "bot.py", f"def think(turn): return turn['actions'][-1]  # {name}".encode()
        )
    server.complete_standings("cup", 3)
    address = f"{server.url}/contests/cup"
    env = os.environ | {
        "JUDGE_CONTEST": address,
        "JUDGE_TOKEN": tokens["ann"],
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    lines = decisions(address, env=env)
    assert all(each["answer"] == each["input"][0]["actions"][-1] for each in lines)
    assert all(each["seat"] == each["input"][0]["seat"] for each in lines)
    seats = Counter(bot for _, bot in {(each["match"], each["bot"]) for each in lines})
    if game == "openspiel.tic_tac_toe":
        assert seats == {"ann": 4, "bob": 2, "cy": 2}  # both seats of her own matches
    else:
        assert seats == {"ann": 4} and {each["seed"] for each in lines} == {None}
        assert judge("decisions", address, env=env | {"JUDGE_TOKEN": ""}, status=2).stdout == ""
