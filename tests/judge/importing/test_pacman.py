"""`judge new-game --from pacman:FOLDER`, on a stand-in that is written out in both styles of the real forks."""

import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from judge import importing
from judge.errors import InputError, RefereeFault
from judge.matches import replays
from tests.drawing import viewer_of
from tests.support import judge, play_folder, verdicts

STAND_IN = Path(__file__).with_name("maze_contest")
TEAM = """import time
from contest.capture_agents import CaptureAgent

def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass

class Agent(CaptureAgent):
    moves = 0

    def choose_action(self, state):
        self.moves += 1
        {move}
        return "Stop"

    {more}

def create_team(first, second, is_red):
    return [Agent(first), Agent(second)]
"""


def in_classic_style(text):
    """Text as the flat forks write it: with no package, and in camelCase."""
    text = re.sub(r"(?<=[a-z])_([a-z])", lambda found: found[1].upper(), text.replace("contest.", ""))
    return (
        text.replace("runPath", "run_path").replace("withName", "with_name").replace("readText", "read_text")
    )


def write_source(folder, is_classic=False):
    """Returns the folder of capture.py."""
    home = folder if is_classic else folder / "src" / "contest"
    for path in [*STAND_IN.glob("*.*"), *STAND_IN.glob("layouts/*")]:
        name = path.relative_to(STAND_IN).as_posix()
        text = path.read_text()
        target = home / (in_classic_style(name) if is_classic else name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(in_classic_style(text) if is_classic else text)
    return home


def bring(source, folder):
    return importing.write_game("maze", folder, f"pacman:{source}", print)


def team(move="pass", more=""):
    return "my_team.py", TEAM.format(move=move, more=more)


def frames_of(result):
    return replays.watch(replays.unpack(result.replay)).frames


@pytest.fixture(scope="module")
def maze(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pacman")
    write_source(folder / "source")
    bring(folder / "source", folder / "maze")
    return folder / "maze"


def test_the_command_makes_a_game_that_passes_every_check(tmp_path):
    write_source(tmp_path / "source", is_classic=True)
    printed = judge("new-game", "maze", "--from", "pacman:source", cwd=tmp_path).stdout
    assert "FAILED" not in printed and "starters/myTeam.py" in printed
    rules = (tmp_path / "maze" / "rules.md").read_text()
    assert "The prize is $$5." in rules and "### Sight" in rules and "`createTeam`" in rules
    assert "Handing in" not in rules and "maze.png" not in rules


@pytest.mark.parametrize("is_classic", [False, True])
def test_scores_are_those_of_capture_py_on_the_same_seed(tmp_path, arena, is_classic):
    home = write_source(tmp_path / "source", is_classic)
    bring(tmp_path / "source", tmp_path / "maze")
    [baseline] = home.glob("baseline*.py")
    scores = set()
    for seed in (1, 2, 3):
        command = [sys.executable, home / "capture.py", baseline, baseline, str(seed), "60"]
        printed = subprocess.check_output(command, env={**os.environ, "PYTHONPATH": str(home.parent)})
        score = int(printed.split()[-1])
        result = play_folder(arena, tmp_path / "maze", baseline, "house:baseline", seed=seed, length=60)
        assert result.scores == (score, -score)
        scores.add(score)
    assert len(scores) > 1


def test_a_team_cannot_see_far_opponents_even_by_its_own_observation_function(maze, arena):
    peeking = team(
        "print('sees', state.get_agent_position(1), state.get_agent_position(2), len(state.agent_distances))",
        "def observation_function(self, state):\n"
        "        print('peeks', state.get_agent_position(1))\n"
        "        return CaptureAgent.observation_function(self, state)",
    )
    result = play_folder(arena, maze, peeking, team(), length=4)
    assert verdicts(result) == []
    assert result.seats[0].log.splitlines() == ["peeks None", "sees None (1, 2) 4"] * 2


def test_a_project_has_its_modules_and_data_but_cannot_replace_the_contests(maze, arena):
    _, text = team("import util; from plans.route import WAY; print(util.distance((0, 0), (1, 1)), WAY)")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("team/my_team.py", text)
        archive.writestr("team/plans/route.py", "WAY = open('way.txt').read()")
        archive.writestr("team/way.txt", "East")
        archive.writestr("team/util.py", "raise SystemExit('an old copy')")
        archive.writestr("team/train.py", "if __name__ == '__main__': input()")
    result = play_folder(arena, maze, ("team.zip", packed.getvalue()), "house:random", length=4)
    assert (verdicts(result), result.seats[0].log) == ([], "2 East\n" * 2)


SLOW_START = "def register_initial_state(self, state): burn({})"


@pytest.mark.parametrize(
    ("bot", "verdict", "words"),
    [
        (team("1 / 0"), "crash", "line 14: ZeroDivisionError"),
        (team("return 'Up'"), "invalid_move", "chose 'Up'. Its legal actions are"),
        (team("burn(2)"), "timeout", ""),
        (team("burn(0.25 if self.index == 1 else 0)"), "timeout", ""),  # a third warning
        (team(more=SLOW_START.format(2)), "timeout", ""),
        (("my_team.py", "x = 1"), "crash", "defines no function called create_team"),
    ],
)
def test_a_team_that_breaks_a_rule_loses_at_once(maze, arena, bot, verdict, words):
    result = play_folder(arena, maze, "house:baseline", bot, length=12, warning_s=0.2, move_s=1, startup_s=1)
    assert (result.scores, verdicts(result, 0), verdicts(result, 1)) == ((1, -1), [], [verdict])
    assert words in result.seats[1].faults[0].detail
    assert [each["seat"] for each in frames_of(result)[-1]["forfeits"]] == [1]


def test_each_agent_may_start_slowly_and_get_two_warnings(maze, arena):
    bot = team("burn(0.25 if self.moves <= 2 else 0)", SLOW_START.format(0.3))
    result = play_folder(arena, maze, bot, team(), length=16, warning_s=0.2)
    assert (result.scores, verdicts(result), result.seats[0].moves) == ((0, 0), [], 11)


def test_the_setting_layout_chooses_the_maze(maze, arena):
    def food(layout, seed):
        result = play_folder(arena, maze, "house:random", "house:random", seed=seed, layout=layout, length=4)
        return frames_of(result)[0]["food"]

    assert food("RANDOM13", 1) == food("RANDOM13", 2) != food("RANDOM", 1) != food("RANDOM", 2)
    with pytest.raises(RefereeFault, match=r"has 'huge'\. Use RANDOM, or one of: defaultCapture"):
        food("RANDOM, huge", 1)


def test_the_sources_limits_and_template_are_taken_but_no_solution(tmp_path):
    home = write_source(tmp_path / "source")
    (home / "staff_team.py").write_text("SECRET = 1")
    (home / "my_team.py").write_text(team()[1] + "SECRET = 1\n" * 200)
    bring(tmp_path / "source", tmp_path / "one")
    assert not [path for path in (tmp_path / "one").rglob("*.py") if "SECRET" in path.read_text()]
    assert "move_s = 4.0" in (tmp_path / "one" / "game.toml").read_text()
    (home / "my_team.py").write_text(team()[1])
    bring(tmp_path / "source", tmp_path / "two")
    assert (tmp_path / "two" / "starters" / "my_team.py").read_text() == team()[1]


def test_a_source_that_was_saved_on_windows_gives_the_same_game(tmp_path, maze):
    home = write_source(tmp_path / "source")
    for path in home.rglob("*.*"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    bring(tmp_path / "source", tmp_path / "maze")
    for name in ("rules.md", "game.toml", "layouts/defaultCapture.lay", "libraries/contest/capture.py"):
        assert (tmp_path / "maze" / name).read_bytes() == (maze / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("capture.py", None, "There is no capture.py in"),
        ("capture_agents.py", None, "no module capture_agents"),
        ("capture.py", "print 'Red team starts'", "is not Python 3"),
    ],
)
def test_a_folder_that_is_not_the_contest_is_refused(tmp_path, name, text, words):
    path = write_source(tmp_path / "source") / name
    path.unlink()
    if text:
        path.write_text(text)
    with pytest.raises(InputError, match=words):
        bring(tmp_path / "source", tmp_path / "maze")
    assert not (tmp_path / "maze").exists()


def test_the_viewer_draws_the_maze_and_tells_the_end(maze, arena, tmp_path, new_page):
    from playwright.sync_api import expect

    result = play_folder(arena, maze, "house:baseline", team("assert self.moves < 3"))
    (tmp_path / "match.replay").write_bytes(result.replay)
    judge("view", "match.replay", "--game", maze, "--out", "match.html", cwd=tmp_path)
    page = new_page()
    page.goto((tmp_path / "match.html").as_uri())
    viewer = viewer_of(page)
    expect(viewer.locator(".agent")).to_have_count(4)
    page.get_by_role("slider").press("End")
    expect(page.get_by_text(re.compile("fails.*wins"))).to_be_visible()
    expect(viewer.locator("header b.red")).to_have_text("+1")
