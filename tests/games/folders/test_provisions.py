"""What a game gives its bots and its own programs: a driver, files and libraries."""

import io
import tarfile

import pytest

from judge.errors import InputError, RefereeFault
from judge.matches import replays
from judge.matches.folders.bundles import read_path, read_zip
from judge.matches.folders.game import game_of
from judge.text.validation import game_settings
from sandbox import SandboxError
from submissions import Workshop
from tests.games.folders.support import game_with, write_files
from tests.support import judge_json, play_folder, verdicts

ASKS_ONCE = 'say(ask=[{"seat": 0, "text": "20"}])\nsay(show=hear(), scores=[1])'
PYTHON_DRIVER = """import os, runpy
print(runpy.run_path(os.environ["JUDGE_BOT_FILE"])["act"](int(input())))
"""


def answer_in(result):
    assert verdicts(result) == [], result.seats[0].faults
    return replays.watch(replays.unpack(result.replay)).frames[0]["move"]


def package(name, version, code, tag="py3-none-any"):
    return {
        f"{name}/__init__.py": code,
        f"{name}-{version}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{name}-{version}.dist-info/WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n",
    }


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def tar_gz(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("language", "driver", "bot"),
    [
        ("python", ("run.py", PYTHON_DRIVER), ("team.py", "def act(number): return number + 1")),
        (
            "javascript",
            (
                "run.js",
                'globalThis.given = 20; require(require("path").resolve(process.env.JUDGE_BOT_FILE));',
            ),
            ("team.js", "console.log(given + 1);"),
        ),
        (
            "cpp",
            ("run.cpp", '#include <cstdio>\nint act(int);\nint main() { printf("%d\\n", act(20)); }'),
            ("team.cpp", "int act(int number) { return number + 1; }"),
        ),
        (
            "java",
            (
                "Run.java",
                "class Run { public static void main(String[] a) { System.out.println(Team.act(20)); } }",
            ),
            ("Team.java", "public class Team { static int act(int number) { return number + 1; } }"),
        ),
    ],
)
def test_a_driver_is_started_in_the_bots_place(arena, tmp_path, language, driver, bot):
    keys = f'[bots.{language}]\ndriver = "drivers/{driver[0]}"'
    game = game_with(tmp_path, ASKS_ONCE, keys, {f"drivers/{driver[0]}": driver[1]})
    assert answer_in(play_folder(arena, game, bot)) == "21"
    project = write_files(tmp_path / "project", {bot[0]: bot[1], "notes.txt": "It has no main."})
    assert answer_in(play_folder(arena, game, project)) == "21"


def test_an_upload_starts_from_the_games_main_file_and_gets_the_games_modules(arena, tmp_path):
    keys = '[bots.python]\ndriver = "run.py"\nfiles = "given"\nmain = ["my_team.py", "myTeam.py"]'
    game = game_with(tmp_path, ASKS_ONCE, keys, {"run.py": PYTHON_DRIVER, "given/rules.py": "STEP = 1"})
    files = {
        "./myTeam.py": "import helper, rules\ndef act(number): return number + rules.STEP + helper.MORE",
        "./helper.py": "MORE = 100",
        "./rules.py": "STEP = 5000",
        "./main.py": "print(input())",
    }
    assert answer_in(play_folder(arena, game, ("submission.tar.gz", tar_gz(files)))) == "121"
    broken = play_folder(arena, game, ("team.py", "def act(:")).seats[0].faults[0]
    assert broken.verdict == "build_failed" and "SyntaxError" in broken.detail
    other_language = ("bot.js", "console.log(7)")
    assert answer_in(play_folder(arena, game, other_language)) == "7"


def test_a_file_in_the_way_of_the_games_is_named(arena, tmp_path):
    game = game_with(tmp_path, ASKS_ONCE, '[bots.python]\nfiles = "given"', {"given/maps/one.txt": "."})
    bot = write_files(tmp_path / "bot", {"main.py": "print(1)", "maps": "a file"})
    (fault,) = play_folder(arena, game, bot).seats[0].faults
    assert fault.verdict == "build_failed" and "'maps' is both a file and a folder" in fault.detail


@pytest.fixture
def game_with_libraries(tmp_path):
    referee = 'import secret\nsay(ask=[{"seat": 0, "text": secret.__file__}])\nsay(show=hear(), scores=[secret.SCORE])'
    keys = 'libraries = "libraries/referee"\n[bots.python]\nlibraries = "libraries/bots"'
    files = inside("libraries/referee", package("secret", "1.0", "SCORE = 77"))
    files |= inside("libraries/bots", package("numpy", "1.0.1", "WHOSE = 'game'\r\n"))
    return game_with(tmp_path, referee, keys, files)


def test_the_referees_libraries_and_the_bots_are_apart(arena, game_with_libraries):
    result = play_folder(arena, game_with_libraries, ("bot.py", "import numpy\nprint(numpy.WHOSE)"))
    assert (answer_in(result), result.scores) == ("game", (77,))
    (fault,) = play_folder(arena, game_with_libraries, ("bot.py", "import secret")).seats[0].faults
    assert "No module named 'secret'" in fault.detail and "numpy 1.0.1" in fault.detail
    reader = play_folder(arena, game_with_libraries, ("bot.py", "print(open(input()).read())"))
    assert verdicts(reader) == ["forbidden"]
    assert game_of(read_path(game_with_libraries)).libraries_for_bots("python") == ["numpy 1.0.1"]


def test_libraries_are_compiled_once_and_no_bot_can_change_them(arena, game_with_libraries):
    bot = "import numpy, os\nprint(os.path.exists(numpy.__cached__))"
    assert answer_in(play_folder(arena, game_with_libraries, ("bot.py", bot))) == "True"
    writer = "import numpy\nopen(numpy.__file__, 'a').write('WHOSE = 1')\nprint(1)"
    assert verdicts(play_folder(arena, game_with_libraries, ("bot.py", writer))) == ["forbidden"]


def test_a_game_with_libraries_is_the_same_as_a_zip_and_shares_them_among_versions(game_with_libraries):
    game = game_of(read_path(game_with_libraries))
    assert game_of(read_zip(io.BytesIO(game.for_entrants()))).digest == game.digest
    write_files(game_with_libraries, {"libraries/referee/secret/__init__.py": "SCORE = 78"})
    changed = game_of(read_path(game_with_libraries))
    assert changed.digest != game.digest
    assert changed.bundle.attachments["libraries/bots"] == game.bundle.attachments["libraries/bots"]


def test_a_pinned_version_is_the_games_own_or_is_refused(arena, game_with_libraries):
    bot = ("bot.py", "print(1)")
    write_files(game_with_libraries, {"requirements.txt": "secret==1.0"})
    assert play_folder(arena, game_with_libraries, bot).scores == (77,)
    write_files(game_with_libraries, {"requirements.txt": "secret==2.0"})
    with pytest.raises(RefereeFault, match=r"asks for secret 2\.0, but the version here is 1\.0"):
        play_folder(arena, game_with_libraries, bot)


def test_a_package_for_another_system_is_no_bots_fault(arena, game_with_libraries):
    foreign = package("quick", "3.1", "", "cp39-cp39-macosx_11_0_arm64")
    write_files(game_with_libraries, inside("libraries/bots", foreign))
    with pytest.raises(SandboxError, match=r"quick 3\.1 was made for cp39-cp39-macosx"):
        play_folder(arena, game_with_libraries, ("bot.py", "print(1)"))


@pytest.mark.parametrize(
    ("language", "file", "library", "bot"),
    [
        ("python", "{}.py", "NAME = '{}'", ("bot.py", "import both, hosts\nprint(both.NAME, hosts.NAME)")),
        (
            "javascript",
            "{}/index.js",
            "exports.NAME = '{}';",
            ("bot.js", "console.log(require('both').NAME, require('hosts').NAME);"),
        ),
    ],
)
def test_the_games_libraries_come_before_the_organizers(
    arena, tmp_path, monkeypatch, language, file, library, bot
):
    hosts = {file.format(name): library.format("host") for name in ("both", "hosts")}
    write_files(tmp_path / "libraries" / language, hosts)
    monkeypatch.setattr(arena, "workshop", Workshop(arena.workshop.site, tmp_path / "libraries"))
    files = {f"own/{file.format('both')}": library.format("game")}
    game = game_with(tmp_path, ASKS_ONCE, f'[bots.{language}]\nlibraries = "own"', files)
    assert answer_in(play_folder(arena, game, bot)) == "game host"


def test_a_referee_in_javascript_has_its_libraries(arena, tmp_path):
    files = {
        "game.toml": 'name = "small"\nseats = 1\n[referee]\nsource = "referee.js"\nlibraries = "packages"',
        "referee.js": "console.log(JSON.stringify({scores: [require('rules').SCORE]}));",
        "packages/rules/index.js": "exports.SCORE = 9;",
    }
    assert play_folder(arena, write_files(tmp_path, files), ("bot.py", "print(1)")).scores == (9,)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('libraries = "nowhere"', "no such folder"),
        ('libraries = ".."', "no such folder"),
        ('[bots.python]\ndriver = "missing.py"', "no such file"),
        ('[bots.python]\nfiles = "missing"', "no such folder"),
        ('[bots.pyhton]\ndriver = "referee.py"', "python"),
        ('[bots.java]\ndriver = "referee.py"', "must be a file in that language"),
        ('[programs."a b"]\nsource = "referee.py"', "cannot be called"),
        ('[programs.engine]\nsource = "engine.jar"', "not in the folder"),
        ('[visualiser]\nsource = "referee.py"\ndraws = "a.svg"', "goes with a tester"),
    ],
)
def test_a_key_that_leads_nowhere_is_refused(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        read_path(game_with(tmp_path, ASKS_ONCE, keys))


def test_a_game_with_a_driver_cannot_be_made_stateless(tmp_path):
    game = game_of(
        read_path(game_with(tmp_path, "", '[bots.python]\ndriver = "referee.py"', head="seats = 1"))
    )
    with pytest.raises(InputError, match="stateful cannot be false"):
        game_settings(game, {"stateful": False})


def test_a_question_needs_no_choices(tmp_path):
    referee = 'say(ask=[{"seat": 0, "args": [3]}])\nsay(scores=[int(hear() == {"move": None})])'
    keys = '[question]\nanswer = "a column"\n[question.arguments]\nboard = "the board"'
    game = game_with(tmp_path, referee, keys, head="seats = 1")
    assert not game_of(read_path(game)).seats_people
    starter = judge_json("new", game, cwd=tmp_path)["path"]
    assert "def think(board)" in (tmp_path / starter).read_text()
    assert judge_json("play", game, starter, cwd=tmp_path)["seats"][0]["score"] == 1
