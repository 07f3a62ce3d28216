"""Where several programs of a project could be the bot, the one that plays is taken."""

import pytest

from games import load_game
from judge.matches.bots.admitting import Bot
from judge.matches.trials import run_trial
from judge.matches.values import AT_HOME
from judge.store import results, uploads
from judge.workbench.choosing import chosen_here
from submissions import Refusal
from submissions.languages import java as jvm
from tests.judge.contests.test_marathon import STAGE
from tests.submissions.test_projects import CARGO, GO_MAIN, MOVES, OTHER_MAIN, PICK, PUTS, RUST_MAIN, java
from tests.submissions.test_uploads import read, zipped
from tests.support import judge, judge_json, make_match, play

PYTHON = f"print({MOVES})"
TWO_SCRIPTS = {"arena.py": "import no_such_window", "zeta.py": PYTHON}
FRAGMENT = f"// {'The last part of the engine. ' * 4}\nconsole.log(MOVES);"

PROJECTS = {
    'main = "zeta.py"': TWO_SCRIPTS,
    'main = "zeta.js"': {"arena.py": "print('Welcome')", "zeta.js": f"console.log({MOVES})"},
    'main = "whole.js"': {"src/main.js": FRAGMENT, "whole.js": f"const MOVES = {MOVES};\n{FRAGMENT}"},
    'main = "src/zeta.c"': {"README.md": "", "src/arena.c": OTHER_MAIN, "src/zeta.c": PUTS + PICK},
    'program = "zeta"': {"Makefile": "all: arena zeta", "arena.c": OTHER_MAIN, "zeta.c": PUTS + PICK},
    'program = "cmd/zeta"': {
        "go.mod": "module ai",
        "cmd/arena/main.go": "package main\nfunc main() {}",
        "cmd/zeta/main.go": GO_MAIN,
    },
    'program = "two"': {"Cargo.toml": CARGO, "src/bin/one.rs": "fn main() {}", "src/bin/two.rs": RUST_MAIN},
    'main = "Zeta.java"': {
        "Arena.java": java("Arena", ""),
        "Zeta.java": java("Zeta", f"System.out.println({MOVES});"),
    },
    'main = "Zeta.cs"': {
        "Ai.csproj": "<Project/>",
        "Arena.cs": "class Arena { static void Main() {} }",
        "Zeta.cs": f"class Zeta {{ static void Main() {{ System.Console.WriteLine({MOVES}); }} }}",
    },
}


def trial_of(arena, files):
    return run_trial(arena, make_match(arena.workshop, "snake", [("a.zip", zipped(files))]), AT_HOME)


@pytest.mark.parametrize("line", PROJECTS)
def test_the_trial_takes_the_program_that_plays_and_says_how_to_name_it(arena, line):
    trial = trial_of(arena, PROJECTS[line])
    assert (trial.accepted, trial.warning) == (True, True), trial.message
    assert trial.result.scores == (35,)
    assert f"add a file judge.toml with a line such as {line}." in trial.message
    named = trial_of(arena, PROJECTS[line] | {"judge.toml": line})
    assert (named.result.scores, named.warning, named.chosen) == ((35,), False, None), named.message


def test_it_asks_among_those_that_play_if_several_do(arena):
    trial = trial_of(arena, TWO_SCRIPTS | {"eta.py": PYTHON})
    assert (trial.accepted, trial.chosen) == (False, None)
    assert "is the bot: eta.py, zeta.py. To say which, add a file judge.toml" in trial.message


def test_it_gives_the_error_of_each_if_none_plays(arena):
    trial = trial_of(arena, TWO_SCRIPTS | {"zeta.py": "1 / 0"})
    assert not trial.accepted
    for words in (
        "judge.toml",
        "arena.py: Crashed",
        "no_such_window",
        "zeta.py: Crashed",
        "ZeroDivisionError",
    ):
        assert words in trial.message


def test_another_program_never_stands_in_for_a_clear_main_that_fails(arena):
    trial = trial_of(arena, {"main.py": "input()\n1 / 0", "old.py": f"input()\n{PYTHON}"})
    assert not trial.accepted
    assert "started from main.py. To start from another file, add a file judge.toml" in trial.message


def test_two_think_files_are_refused_at_once():
    with pytest.raises(Refusal, match=r"a\.py, b\.py.*judge\.toml"):
        read("a.zip", zipped({"a.py": "def think(): pass", "b.py": "def think(): pass"}), think=True)


def test_the_candidates_are_forgotten_with_their_upload(arena):
    files = {"arena.py": "'my own words'", "zeta.py": "'more of them'"}
    trial_of(arena, files)
    root = arena.workshop.site.root

    def copies():
        kept = [*root.glob("sources/*"), *root.glob("builds/*/files/arena.py")]
        return [path for path in kept if path.is_file() and b"my own words" in path.read_bytes()]

    assert len(copies()) == 5
    arena.workshop.forget([read("a.zip", zipped(files)).digest()])
    assert copies() == []


def test_a_server_records_the_choice_that_is_also_made_at_home(world, workshop):
    world.add_contest(game="snake", publish="live", replays="public", stages=[STAGE])
    ann = world.person("ann")
    id = ann.submit(("a.zip", zipped(TWO_SCRIPTS)))
    world.settle()
    assert "zeta.py was chosen" in ann.submission(id)["message"]
    stored = uploads.by_id(world.db, id).program
    game = load_game("snake")
    settings = world.contest().epoch.settings
    at_home = chosen_here(game, settings, Bot("a", read("a.zip", zipped(TWO_SCRIPTS)), {}, "a.zip"), workshop)
    assert (at_home.source.digest(), at_home.source.entry) == (stored, "zeta.py")
    matches = results.of_player(world.db, uploads.by_id(world.db, id).player)
    assert len(matches) == 5 and all(each.score.scores[0] > 0 for each in matches)


def test_a_command_chooses_and_says_so(tmp_path):
    (project := tmp_path / "a.zip").write_bytes(zipped(TWO_SCRIPTS))
    assert "zeta.py was chosen" in judge("play", "snake", project).stderr
    project.write_bytes(zipped(TWO_SCRIPTS | {"eta.py": PYTHON}))
    assert "judge.toml" in judge("play", "snake", project, status=2).stderr


def test_a_worker_elsewhere_chooses_for_a_command(tmp_path, cluster):
    cluster.start_redis()
    cluster.start_worker()
    (project := tmp_path / "a.zip").write_bytes(zipped(TWO_SCRIPTS))
    played = judge_json("play", "snake", project, "--seed", 1, "--redis", cluster.url)
    assert played["seats"][0]["score"] == 35
    project.write_bytes(zipped(TWO_SCRIPTS | {"eta.py": PYTHON}))
    assert "judge.toml" in judge("play", "snake", project, "--redis", cluster.url, status=2).stderr


@pytest.mark.skipif(jvm._kotlin_release() < (2, 1), reason="It needs Kotlin 2.1 or later on the PATH.")
def test_kotlin_may_use_what_a_newer_compiler_has_withdrawn(arena):
    text = f"fun main() {{ println({MOVES.lower()}.toUpperCase()) }}"
    assert play(arena, "snake", ("Main.kt", text)).scores == (35,)


def test_a_command_chooses_in_a_game_folder_too(tmp_path):
    judge("new-game", "dice", "--language", "python", cwd=tmp_path)
    engine = (tmp_path / "dice/house/random.js").read_text()
    (tmp_path / "a.zip").write_bytes(zipped({"arena.js": "function think() { throw 1 }", "zeta.js": engine}))
    played = judge("play", "./dice", "a.zip", "house:random", "--set", "stateful=true", cwd=tmp_path)
    assert "zeta.js was chosen" in played.stderr
