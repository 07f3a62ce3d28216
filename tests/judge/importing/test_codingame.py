"""The template for CodinGame, on our own stand-ins for a referee in each protocol."""

import io
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from judge.errors import InputError, RefereeFault
from judge.importing import write_game
from judge.importing.codingame.stub import starter_from
from judge.matches import replays
from submissions.languages import LANGUAGES
from tests.games.folders.support import BURN, write_files
from tests.support import judge, play_folder, verdicts

pytestmark = pytest.mark.skipif(not LANGUAGES["java"].version(), reason="It needs Java")

STATEMENT = """<!-- LEAGUES level1 level2 level3 -->
<h1>Goal</h1><p>Take <const>$5</const> with <action>TAKE</action>, café.</p>
<img src="table.png"><img src="//cdn.example.org/far.png">
<!-- BEGIN level2 level3 -->
<p>From the second league.</p>
<!-- BEGIN level3 -->
<p>Only in the third.</p>
<!-- END -->
<!-- END -->
"""
TAKER = "input()\nwhile True:\n    input()\n    print('TAKE')\n"
PROJECT = {
    "config/config.ini": "title=Taking\nMIN_PLAYERS = '2'\nmax_players=3 # or fewer\ntype=multi",
    "config/statement_en.html.tpl": STATEMENT,
    "config/table.png": b"\x89PNG",
    "config/stub.txt": "read league:int\ngameloop\nread number:int\nwrite WAIT",
    "config/level1/Boss.py": TAKER.replace("TAKE", "WAIT"),
    "config/Boss.py": "import random\n" + TAKER.replace("'TAKE'", "'TAKE', random.random()"),
    "config/level3/Boss.py": "withheld",
    "LICENSE": "The game's licence.",
}


def says(*moves, opening="input()"):
    """A bot that makes these moves, each a Python expression."""
    turns = "".join(f"line = input()\nprint({move})\n" for move in moves)
    return "bot.py", f"{BURN}{opening}\n{turns}input()"


def bids(*moves):
    return says(*moves, opening="")


def jar_of(files, manifest=""):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\r\n{manifest}\r\n")
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def compiled(folder, player="class Player"):
    """Returns a function that gives the stand-ins' class files whose names start so."""
    shutil.copytree(Path(__file__).with_name("codingame_stand_ins"), folder)
    referee = (folder / "SdkReferee.java").rename(folder / "Referee.java")
    referee.write_text(referee.read_text().replace("class Player", player))
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", folder, *folder.glob("*.java")], check=True)
    built = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.class")}
    return lambda *starts: {name: data for name, data in built.items() if name.startswith(starts)}


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("stand-ins") / "classes")


def bring(folder, files, jar="target/game.jar"):
    write_files(folder / "project", files)
    left_to_do = write_game("taking", folder / "game", f"codingame:{folder / 'project' / jar}", print)
    return folder / "game", " ".join(left_to_do)


def keys_of(game):
    return tomllib.loads((game / "game.toml").read_text())


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def frames_of(result):
    return [frame.whole for frame in replays.unpack(result.replay).shown.frames]


@pytest.fixture(scope="module")
def fat_project(classes):
    return PROJECT | {"target/game.jar": jar_of(classes("com/", "org/"))}


@pytest.fixture(scope="module")
def sdk_game(tmp_path_factory, fat_project):
    return bring(tmp_path_factory.mktemp("sdk"), fat_project)[0]


@pytest.fixture(scope="module")
def old_game(tmp_path_factory, classes):
    jar = jar_of(classes("Old"), "Main-Class: OldReferee")
    return bring(tmp_path_factory.mktemp("old"), {"target/game.jar": jar})[0]


def test_the_command_makes_a_game_that_passes_every_check(tmp_path, fat_project):
    write_files(tmp_path, fat_project | {"config/config.ini": "min_players=2\nmax_players=2"})
    said = judge("new-game", "taking", "--from", "codingame:target/game.jar", cwd=tmp_path).stdout
    assert "ok     It plays the same match on the same seed." in said and "CC BY-NC" in said


def test_the_project_gives_seats_leagues_bots_and_rules(sdk_game):
    keys = keys_of(sdk_game)
    assert (keys["title"], keys["seats"], keys["settings"]["league"]["default"]) == ("Taking", [2, 3], 3)
    assert names_in(sdk_game / "house") == ["boss1.py", "boss2.py", "random.py"]
    rules = (sdk_game / "rules.md").read_text(encoding="utf-8")
    assert "## Goal\n\nTake `$$5` with `TAKE`, café." in rules and "Only in the third." in rules
    assert "![](pictures/table.png)" in rules and "(https://cdn.example.org/far.png)" in rules
    assert (sdk_game / "pictures/table.png").read_bytes() == b"\x89PNG"
    assert (sdk_game / "LICENSE").read_text() == "The game's licence."


def test_a_lower_league_has_its_own_rules_and_bosses(tmp_path, fat_project):
    game, _ = bring(tmp_path, fat_project, "target/game.jar@league=1")
    assert keys_of(game)["settings"]["league"]["default"] == 1
    assert "second league" not in (game / "rules.md").read_text(encoding="utf-8")
    assert names_in(game / "house") == ["boss1.py", "random.py"]
    with pytest.raises(InputError, match="from 1 to 3"):
        bring(tmp_path / "other", fat_project, "target/game.jar@league=4")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_game(tmp_path, fat_project, sdk_game, encoding):
    saved = {
        name: text.replace("\n", "\r\n").encode(encoding)
        for name, text in PROJECT.items()
        if name.startswith("config") and isinstance(text, str)
    }
    game, _ = bring(tmp_path, fat_project | saved)
    for name in ("game.toml", "rules.md", "starters/starter.py", "house/random.py"):
        assert (game / name).read_bytes() == (sdk_game / name).read_bytes()


def test_the_seed_the_league_and_the_parameters_reach_the_game(warm_arena, sdk_game):
    tells_league = says(*["'TAKE', league"] * 3, opening="league = input()")
    bots = tells_league, says("'WAIT'", "'WAIT'", "'TAKE'"), "house:boss1"
    result = play_folder(warm_arena, sdk_game, *bots, seed=20, league=2, parameters="bonus=100")
    assert result.scores == (21 + 22 + 23 + 300, 123, 0)
    assert not any(seat.faults for seat in result.seats)
    assert {"caption": "{0} takes 21", "text": "Seat 1: TAKE 2"} in frames_of(result)


def test_only_an_illegal_move_is_reported_and_in_the_games_words(warm_arena, sdk_game):
    bots = says("'TAKE'", "'GRAB'"), says("'JUMP'"), says(*["'TAKE \\u2028GRAB'"] * 3)
    result = play_folder(warm_arena, sdk_game, *bots)
    assert result.scores == (-1, -1, 9)
    (fault,) = result.seats[0].faults
    assert (fault.verdict, fault.move) == ("invalid_move", 2)
    assert "Seat 1 sent an unknown word: GRAB" in fault.detail
    assert verdicts(result, 1) == verdicts(result, 2) == []


def test_each_turn_has_the_games_own_limit_in_cpu_time(warm_arena, sdk_game):
    slow_at_first = says("burn(0.4) or 'TAKE'", "time.sleep(0.4) or 'TAKE'", "'TAKE'")
    slow_later = says("'TAKE'", "'TAKE'", "burn(0.4) or 'TIME'")
    result = play_folder(warm_arena, sdk_game, slow_at_first, slow_later)
    assert (result.scores, verdicts(result, 0), verdicts(result, 1)) == ((9, -1), [], ["timeout"])
    result = play_folder(warm_arena, sdk_game, "house:boss1", slow_later, time_factor=4)
    assert 90 <= result.scores[1] <= 200  # the milliseconds that the game was told


@pytest.mark.parametrize(
    "bots",
    [
        {
            "javascript": ("bot.js", "readline(); while (n = readline()) { printErr(n); print('TAKE', n); }"),
            "typescript": (
                "bot.ts",
                "readline(); for (;;) { const n: string = readline(); console.log('TAKE', n); }",
            ),
            "java": (
                "bot.java",
                "class Player { public static void main(String[] a) { var in = new java.util.Scanner(System.in);"
                ' in.nextInt(); for (;;) System.out.println("TAKE " + in.nextInt()); } }',
            ),
        },
        {
            "c": (
                "bot.c",
                '#include <stdio.h>\nint main() { int n; scanf("%d", &n); while (scanf("%d", &n) > 0) printf("TAKE %d\\n", n); }',
            ),
            "cpp": (
                "bot.cpp",
                '#pragma GCC optimize("O3,inline")\n#include <cstdio>\n'
                'int main() { int n; scanf("%d", &n); while (scanf("%d", &n) > 0) printf("TAKE %d\\n", n); }',
            ),
        },
    ],
    ids=["js-ts-java", "c-without-fflush"],
)
def test_bots_play_as_they_are_written_for_codingame(warm_arena, sdk_game, bots):
    if not all(LANGUAGES[language].version() for language in bots):
        pytest.skip("A toolchain is missing")
    result = play_folder(warm_arena, sdk_game, *bots.values())
    assert [seat.faults for seat in result.seats if seat.faults] == []
    assert set(result.scores) == {9}


def test_a_thin_jar_takes_the_libraries_that_it_needs(warm_arena, tmp_path, classes):
    files = {
        "target/game.jar": jar_of(classes("com/codingame/game/"), "Class-Path: ../far/the%20s\r\n dk.jar"),
        "far/the sdk.jar": jar_of(classes("com/codingame/gameengine/")),
        "target/dependency/dice.jar": jar_of(classes("org/")),
        "target/another-game.jar": jar_of(classes("com/", "org/")),
        "target/unrelated.jar": jar_of(classes("Old")),
    }
    game, left_to_do = bring(tmp_path, files)
    assert names_in(game / "engine/jars") == ["001-game.jar", "002-the_sdk.jar", "003-dice.jar"]
    assert "set seats" in left_to_do and "set league" in left_to_do and "house/random.py" in left_to_do
    assert play_folder(warm_arena, game, ("bot.py", TAKER), "house:random").scores == (9, 0)
    (game / "engine/jars/003-dice.jar").unlink()
    with pytest.raises(RefereeFault, match=r"lack the class org\.example\.Dice"):
        play_folder(warm_arena, game, "house:random", "house:random")


def test_a_jar_that_cannot_be_used_is_refused_with_the_cause(tmp_path, classes):
    damaged = classes("com/", "org/") | {"com/codingame/game/Player.class": b"\xca\xfe"}
    for jar, words in [
        (jar_of(classes("com/codingame/game/")), r"lacks .*core\.RefereeMain, org\.example\.Dice"),
        (jar_of(classes("org/")), "not a CodinGame referee"),
        (jar_of(damaged), r"damaged: .*Player\.class"),
        (jar_of(classes("Old"), "Main-Class: com.magusgeek.brutaltester.Main"), "cg-brutaltester itself"),
        (b"<html>", "not a zip archive"),
    ]:
        with pytest.raises(InputError, match=words):
            bring(tmp_path, {"target/game.jar": jar})
    with pytest.raises(InputError, match="No such file"):
        bring(tmp_path, {}, "missing.jar")
    assert not (tmp_path / "game").exists()


def test_a_game_for_one_plays_its_test_cases_by_seed(warm_arena, tmp_path):
    player = "class Player extends com.codingame.gameengine.core.AbstractSoloPlayer"
    files = compiled(tmp_path / "classes", player)("com/", "org/")
    with pytest.raises(InputError, match="needs its test cases"):
        bring(tmp_path, {"target/game.jar": jar_of(files)})
    files["config/config.ini"] = "type=opti\ncriteria=Coins\nsorting_order=asc"
    files |= {f"config/test{number}.json": f'{{"testIn": "bonus={number}"}}' for number in (1, 2, 10)}
    game, _ = bring(tmp_path, {"target/game.jar": jar_of(files)})
    assert keys_of(game)["lower_is_better"] and keys_of(game)["seats"] == 1
    assert play_folder(warm_arena, game, ("bot.py", TAKER), seed=3).scores == (10 * (6 + 30),)
    assert play_folder(warm_arena, game, says("'JUMP'")).scores == (-1,)


def test_an_older_referee_gives_its_seats_its_limit_and_its_ranks(warm_arena, old_game):
    assert (keys_of(old_game)["seats"], keys_of(old_game)["settings"]["think_s"]) == (3, 0.2)
    bots = bids("'BID 1 \\u2028BID 9'", "'BID 1'"), bids("'BID 2'", "'PASS'"), bids("'BID 9'", "burn(0.5)")
    result = play_folder(warm_arena, old_game, *bots)
    assert result.scores == (1.5, 1.5, 0)
    assert [verdicts(result, seat) for seat in range(3)] == [[], ["invalid_move"], ["timeout"]]
    assert "No such order: PASS" in result.seats[1].faults[0].detail


def test_a_move_that_crashes_an_older_referee_loses(warm_arena, old_game):
    result = play_folder(warm_arena, old_game, "house:random", bids("'BID 99999999999'"), "house:random")
    assert result.scores == (1.5, 0, 1.5) and "NumberFormatException" in result.seats[1].faults[0].detail


def test_a_game_that_takes_no_seed_is_repeated_by_the_seed(warm_arena, old_game):
    def chance_at(seed):
        echo = bids(*["'BID 1', line"] * 2)
        result = play_folder(warm_arena, old_game, echo, "house:random", "house:random", seed=seed)
        assert result.scores == (2, 0.5, 0.5)
        return re.search(r"BID 1 (.*)", frames_of(result)[0]["text"])[1].split()

    first = chance_at(1)
    assert len(first) == 5 and first == chance_at(1)
    assert all(one != other for one, other in zip(first, chance_at(2), strict=True))


def test_a_starter_made_of_a_stub_reads_all_that_the_stub_describes():
    stub = """read unitCount:int range:float myName:string(20)
loopline unitCount x:int kind:word(5)
gameloop
loop 2 loop unitCount read input:int isMine:bool
loop unitCount write join("MOVE", x, input, myName)

INPUT
range: how far it sees

OUTPUT
MOVE x y"""
    starter = starter_from(stub)
    given = "2 1.5 Ada L\n4 a 5 b\n" + "1 0\n" * 3 + "7 1\n"
    run = subprocess.run([sys.executable, "-c", starter], input=given, capture_output=True, text=True)
    assert run.stdout == "MOVE 5 7 Ada L\n" * 2 and "# range_: how far it sees" in starter
