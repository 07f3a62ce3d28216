"""UCI options, which `BOT@KEY=VALUE` sets."""

import sys

import pytest
from msgspec.structs import replace

import botjudge
from games import load_game
from games.chess import uci
from judge.matches import replays
from judge.matches.bots.params import split_params
from tests.support import judge, judge_json, make_match

# It logs what it is sent, and plays the fool's mate. With the style "Wild", it plays an illegal move.
ENGINE = """
import sys, time
moves = ["f2f3", "e7e5", "g2g4", "d8h4"]
for line in sys.stdin:
    print(line, end="", file=sys.stderr, flush=True)
    if line == "uci\\n":
        print("option name Skill Level type spin default 20 min -5 max 20")
        print("option name Use Book (Own) type check default true")
        print("option name Style type combo default Solid var Solid var Very Solid var Wild")
        print("option name Clear Hash type button")
        print("option name Net type string default <empty>")
        print("uciok", flush=True)
    if line == "isready\\n": print("readyok", flush=True)
    if line == "setoption name Net value missing.bin\\n": sys.exit("There is no such network")
    if line.startswith("setoption name Net"): print(open(line.split()[-1]).read(), file=sys.stderr)
    if line.startswith("setoption name Clear"):
        end = time.process_time() + 0.3
        while time.process_time() < end: pass
    if line == "setoption name Style value Wild\\n": moves = ["a1a1"] * 4
    if line.startswith("position"): plies = len(line.split()[3:])
    if line.startswith("go"): print("bestmove", moves[plies], flush=True)
"""
NO_OPENINGS = ("--set", "openings=false")


@pytest.fixture
def engine(tmp_path):
    (tmp_path / "engine.py").write_text(ENGINE)
    return tmp_path / "engine.py"


def test_options_are_sent_under_their_own_names_and_are_not_on_the_clock(engine, tmp_path):
    bot = f"{engine}@skill level=-5,Use Book (Own)=False,Style=Very Solid,Clear_Hash="
    path = tmp_path / "game.replay"
    played = judge_json("play", "chess", bot, engine, *NO_OPENINGS, "--set", "game_s=0.25", "--replay", path)
    white, black = played["seats"]
    sent = (
        "uci\nucinewgame\nisready\nsetoption name Skill Level value -5\n"
        "setoption name Use Book (Own) value false\nsetoption name Style value Very Solid\n"
        "setoption name Clear Hash\nucinewgame\nisready\nposition startpos\ngo wtime 250 btime 250 "
    )
    assert white["log"].startswith(sent) and white["faults"] == []
    assert "setoption" not in black["log"]
    assert judge_json("verify", path)["ok"]
    assert judge("reproduce", path, "--seat", 1, "--dump", 3).stdout.startswith(sent)
    again = judge("reproduce", path, f"{engine}@Skill_Level=7", "--seat", 1, "--log").stdout
    assert "as recorded" in again and "Skill Level value 7" in again


def test_a_kept_engine_has_its_own_options_in_every_game(arena, engine):
    command = f"cmd:{sys.executable} {engine}"
    match = make_match(arena.workshop, "chess", [command] * 2, openings=False, keep_engines=True)
    first, second = {"Skill_Level": "1"}, {}
    results = arena.play([match.with_params(each) for each in ([first, second], [second, first])])
    assert [["Level value 1" in seat.log for seat in each.seats] for each in results] == [
        [True, False],
        [False, True],
    ]


def test_stockfish_plays_another_game_with_an_option():
    def moves_of(white):
        settings = {"nodes": 300, "max_plies": 30}
        frames = botjudge.play("chess", [white, "cmd:stockfish"], 1, settings).replay.frames
        return [frame.get("move") for frame in frames]

    assert moves_of("cmd:stockfish@Use NNUE=false") != moves_of("cmd:stockfish@Use NNUE=true")


@pytest.mark.parametrize(
    ("bot", "words"),
    [
        ("cmd:stockfish@Hsah=1", "no option 'Hsah'. Did you mean 'Hash'?"),
        ("cmd:stockfish@DEPTH=1", "no option 'DEPTH'"),
        ("cmd:stockfish@Skill Level=21", "Skill Level takes a whole number from 0 to 20, not '21'"),
        ("cmd:stockfish@Hash=1,hash=2", "sets the option Hash twice"),
        ("cmd:stockfish@UCI_Chess960=true", "takes false"),
        ("cmd:stockfish@Hash=512", "memory_mb"),
        ("ENGINE@Style=Odd", "takes Solid or Very Solid or Wild"),
        ("ENGINE@Net=missing.bin", "There is no such network"),
        ("house:random@Hash=1", "it declares none"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_played(engine, tmp_path, bot, words):
    bots = ["house:random", bot.replace("ENGINE", str(engine))]
    done = judge("league", "chess", *bots, "--export", tmp_path / "games.pgn", status=2)
    assert words in done.stderr and not (tmp_path / "games.pgn").exists()


def test_every_way_to_name_a_bot_checks_its_options(engine):
    wrong = f"{engine}@Skill_Level=21"
    with pytest.raises(botjudge.InputError, match="from -5 to 20"):
        botjudge.compare("chess", engine, engine, against=[wrong])
    with pytest.raises(botjudge.InputError, match="from -5 to 20"):
        botjudge.tournament("chess", [engine, wrong])
    for values in ("0:21", "0.0:1"):
        done = judge("tune", "chess", engine, "--param", f"Skill Level={values}", status=2)
        assert "from -5 to 20" in done.stderr


def test_tuning_sends_each_candidates_options(engine, tmp_path):
    options = ("--param", "style=Wild,Solid", "--games", 40, "--chart", tmp_path / "chart.png")
    done = judge("tune", "chess", engine, *options, *NO_OPENINGS)
    assert "@style=Solid" in done.stdout and "never names" not in done.stderr


def test_a_command_may_read_the_file_that_an_option_names(engine, tmp_path):
    (tmp_path / "nets").mkdir()
    (tmp_path / "nets/new.bin").write_text("WEIGHTS")
    bot = f"cmd:{sys.executable} {engine}@Net=nets/new.bin"
    assert (
        "WEIGHTS" in judge_json("play", "chess", bot, engine, *NO_OPENINGS, cwd=tmp_path)["seats"][0]["log"]
    )


@pytest.mark.parametrize(
    ("reading", "key", "warns"),
    [("os.environ['margin']", "margin", False), ("os.environ['W_' + 'PAWN']", "W_PAWN", True)],
)
@pytest.mark.parametrize("prefix", ["", f"cmd:{sys.executable} "])
def test_a_bot_still_reads_parameters_from_its_environment(engine, reading, key, warns, prefix):
    engine.write_text(f"import os, sys\nprint('got', {reading}, file=sys.stderr)\n{ENGINE}")
    done = judge(
        "play", "chess", f"{prefix}{engine}@{key}=7,Style=Wild", "house:random", "--log", *NO_OPENINGS
    )
    assert "got 7" in done.stdout and done.stdout.count("setoption") == 1
    assert ("only in its environment" in done.stderr) == warns


def test_a_word_in_the_code_does_not_make_a_wrong_option_silent(engine):
    engine.write_text(f"import os\nos.environ.get('DEBUG')\n{ENGINE}")
    play = ("play", "chess", engine)
    assert "declares no option plies" in judge(*play, f"{engine}@plies=3", *NO_OPENINGS).stderr
    assert "no option 'Threads'" in judge(*play, f"{engine}@Threads=3", status=2).stderr


def test_a_replay_with_parameters_that_set_nothing_still_verifies(arena):
    """Such are the replays of earlier versions, whose greetings name no option."""
    match = make_match(arena.workshop, "chess", [("engine.py", ENGINE)] * 2, openings=False)
    replay = replays.unpack(arena.play_one(match).replay)
    del replay.match.settings["book"]
    old = replace(replay, match=replay.match.with_params([{"Style": "Wild"}, {}])).sealed()
    assert replays.first_flaw(old) is None
    assert "breaks the rules" in replays.first_flaw(replace(old, moves=[["Hash"], *old.moves[1:]]).sealed())


@pytest.mark.parametrize(
    ("argument", "bot", "params"),
    [
        ("cmd:sf@Skill Level=3,Hash=1", "cmd:sf", {"Skill_Level": "3", "Hash": "1"}),
        ("cmd:gnuchess --uci@Move Overhead=0", "cmd:gnuchess --uci", {"Move_Overhead": "0"}),
        ("cmd:ssh me@host engine --hash=1", "cmd:ssh me@host engine --hash=1", {}),
        ("cmd:engine --set a@b=1 --fast", "cmd:engine --set a@b=1 --fast", {}),
    ],
)
def test_a_command_is_told_from_its_options(argument, bot, params):
    assert split_params(argument, has_options=bool(load_game("chess").option_trial)) == (bot, params)


def test_the_score_is_that_of_the_best_line():
    output = (
        b"info depth 5 multipv 1 score cp 30 pv e2e4\ninfo depth 5 multipv 12 score cp -90\nbestmove e2e4\n"
    )
    assert uci.read_search(output).note == "+0.30 at depth 5: e2e4"
