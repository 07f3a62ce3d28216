"""`judge reproduce` on a game folder's replays, with and without its referee."""

import io
import json
import subprocess
import zipfile

import pytest

from judge.errors import InputError
from judge.matches.folders.bundles import read_path
from judge.matches.folders.for_bots import part_for_bots
from judge.matches.folders.game import game_of
from judge.matches.making_inputs import input_from_replay
from judge.matches.replays import unpack
from tests.crawling import unpacked
from tests.games.folders import private_games as games
from tests.games.folders.support import game_with, write_files
from tests.support import judge, play_folder, start_judge


def owners_copy(tmp_path, result, seat=0):
    replay = unpack(result.replay).copy_for((), {seat: result.seats[seat]})
    if not replay.input_of(seat):
        replay = replay.with_inputs({seat: input_from_replay(replay, seat, result.seats[seat]).pack()})
    (tmp_path / "own.replay").write_bytes(replay.pack())
    return tmp_path / "own.replay"


def difference(replay, text, *options):
    (bot := replay.with_name("main.py")).write_text(text)
    with start_judge("reproduce", replay, bot, *options, "--json", stdout=subprocess.PIPE) as process:
        found = json.load(process.stdout)["first_difference"]
    assert process.returncode == (1 if found else 0)
    return found


def test_lines_up_to_a_terminator_are_asked_again_without_the_referee(arena, tmp_path):
    result = play_folder(arena, games.talking_game(tmp_path), "house:random", "house:random")
    replay = owners_copy(tmp_path, result, seat=1)
    read = result.seats[1].log
    assert read.startswith("you are 1\ncard") and read.endswith("bye\n")
    assert judge("reproduce", replay, "--dump", "all").stdout == read
    assert judge("reproduce", replay, "--dump", 2).stdout.splitlines() == read.splitlines()[:3]
    assert difference(replay, games.LOGS_ITS_CARDS) is None
    second = read.splitlines()[2]
    other = games.LOGS_ITS_CARDS.replace("line.split()[1]", f"line.replace({second!r}, 'x x').split()[1]")
    assert difference(replay, other)["move"] == 2
    assert (
        "does not have the input of seat 1"
        in judge("reproduce", replay, "--seat", 1, "--dump", 1, status=2).stderr
    )


def test_a_bot_that_ended_gets_no_input_that_it_was_never_sent(arena, tmp_path):
    ends = "import sys\nsys.stderr.write(input() + '\\n' + input() + '\\n')\n1 / 0"
    result = play_folder(arena, games.talking_game(tmp_path), ("bot.py", ends), "house:random")
    dumped = judge("reproduce", owners_copy(tmp_path, result), "--dump", "all").stdout
    assert len(dumped.splitlines()) == 2 and result.seats[0].log.startswith(dumped)


def test_a_referee_that_does_not_repeat_itself_gives_no_false_input(arena, tmp_path):
    referee = "import os\nsay(ask=[{'seat': 0, 'text': os.urandom(8).hex()}])\nhear()\nsay(scores=[1])"
    result = play_folder(arena, game_with(tmp_path, referee), ("bot.py", "print(input())"))
    with pytest.raises(InputError, match="does not repeat itself"):
        input_from_replay(unpack(result.replay), 0, result.seats[0])


def test_the_part_for_bots_runs_a_bot_and_draws_a_replay_and_has_no_secret(arena, tmp_path):
    folder = games.driven_game(tmp_path)
    replay = owners_copy(tmp_path, play_folder(arena, folder, ("main.py", games.AGENT)))
    part = part_for_bots(game_of(read_path(folder), tmp_path / "cache"))
    assert b"SECRET" not in unpacked(part.read_bytes())
    assert {"rules.md", "starters/main.py", "LICENSE"} < set(
        zipfile.ZipFile(io.BytesIO(part.read_bytes())).namelist()
    )
    assert difference(replay, games.AGENT, "--game", part) is None
    assert difference(replay, "def agent(number): return 0", "--game", part) == {
        "move": 1,
        "recorded": 12,
        "now": 0,
    }
    assert "--game small-for-bots.zip" in judge("reproduce", replay, tmp_path / "main.py", status=2).stderr
    assert judge("reproduce", replay, "--dump", 1).stdout == '[1,{"é":0.5}]\n'
    judge("view", replay, "--game", part)
    assert "OWN-VIEWER" in replay.with_suffix(".html").read_text()
    assert "cannot play a match" in judge("play", part, tmp_path / "main.py", status=2).stderr


def test_a_testers_talk_is_in_a_replay_from_home_and_is_compared_by_lines(tmp_path):
    replay = tmp_path / "a.replay"
    judge("play", games.game_with_tester(tmp_path), "house:random", "--seed", 5, "--replay", replay)
    assert judge("reproduce", replay, "--dump", 1).stdout == "5\n10\n20\n"
    assert difference(replay, games.DOUBLES) is None
    other = "while True: print(min(2 * int(input()), 15))"
    assert difference(replay, other) == {"move": 1, "line": 2, "recorded": "20", "now": "15"}


def test_a_crash_before_a_tester_happens_again_until_it_is_fixed(arena, tmp_path):
    crashes = "print(2 * int(input()), flush=True)\ninput()\n1 / 0"
    replay = owners_copy(tmp_path, play_folder(arena, games.game_with_tester(tmp_path), ("bot.py", crashes)))
    assert difference(replay, crashes) is None
    assert difference(replay, games.DOUBLES) == {"move": 1, "recorded": {"fault": "crash"}, "now": "2\n4\n"}


def test_with_the_game_a_tester_is_run_again_for_a_replay_that_has_no_input(arena, tmp_path):
    folder = games.game_with_tester(tmp_path)
    write_files(tmp_path, {"triples.py": games.DOUBLES.replace("2", "3")})
    for name, bot in (("house", "house:random"), ("own", tmp_path / "triples.py")):
        (tmp_path / name).write_bytes(play_folder(arena, folder, bot).replay)
    dump = ("--dump", 1, "--game", folder)
    assert judge("reproduce", tmp_path / "house", *dump).stdout == "1\n2\n4\n"
    assert "Name the BOT too" in judge("reproduce", tmp_path / "own", *dump, status=2).stderr
    assert judge("reproduce", tmp_path / "own", tmp_path / "triples.py", *dump).stdout == "1\n3\n9\n"
    assert difference(tmp_path / "own", games.DOUBLES, "--game", folder) is None  # the same score
    assert difference(tmp_path / "own", "print('x')", "--game", folder)["now"] == {"fault": "invalid_move"}


def test_one_of_a_testers_several_seats_is_reproduced_alone(arena, tmp_path):
    folder = games.game_with_tester(tmp_path, seats=2)
    replay = owners_copy(tmp_path, play_folder(arena, folder, "house:random", "house:random"), seat=1)
    assert judge("reproduce", replay, "--dump", 1).stdout == "101\n202\n404\n"
    assert difference(replay, games.DOUBLES, "--game", folder) is None


def test_an_answer_that_a_scorer_refused_is_compared_with_the_report(arena, tmp_path):
    replay = owners_copy(tmp_path, play_folder(arena, games.generated_game(tmp_path), ("bot.py", "print(0)")))
    assert difference(replay, "print(0)") is None
    assert difference(replay, "print(input())") == {"move": 1, "line": 1, "recorded": "0", "now": "case 1 3"}
