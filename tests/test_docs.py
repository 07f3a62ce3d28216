"""The docs' commands, examples and links."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from botjudge.cli import reference
from games import load_game
from games.monopoly.board import DEFAULT
from judge.contests.actions import ACTIONS
from judge.courses import enrolment
from judge.labs.monopoly.config import to_text
from judge.matches.bots.starters import starters_of
from judge.plugins import scaffold
from judge.store import Database, users
from tests.doc_commands import Example, parse
from tests.released.make import FOLDER
from tests.support import judge

CHECKOUT = Path(__file__).parents[1]
PAGES = [*sorted(CHECKOUT.glob("*.md")), *sorted((CHECKOUT / "docs").glob("*.md"))]
# These serve until they are stopped, need a real address or an install, or search for half a minute.
# Here their arguments are checked, and tests of their own run them.
ONLY_PARSED = ("serve", "demo", "ladder open", "worker", "submit", "check-game mygame", "monopoly balance")
# Each of these needs a contest in a phase of its own. tests/botjudge/test_contest_actions.py runs them.
ONLY_PARSED += tuple(f"contest {each.verb} " for each in ACTIONS if each.asks_first)
# These fetch Kaggle's package. tests/judge/importing/test_kaggle.py makes both games, and plays the example.
ONLY_PARSED += ("new-game geese ", "play ./geese ", "new-game connectx ", "play ./connectx ")
ONLY_PARSED += ("view match.replay --game ./connectx", "game add ./connectx")
# These need a CodinGame jar. tests/judge/importing/test_codingame.py runs them on a stand-in.
ONLY_PARSED += ("new-game spring ", "play ./spring ")
# These need a contest's tools. test_topcoder.py and test_atcoder.py, in the same folder, have stand-ins.
ONLY_PARSED += ("new-game traffic ", "marathon ./traffic ", "new-game territory ", "marathon ./territory ")
# These need PyPI or a Pacman contest. test_pettingzoo.py and test_pacman.py make and play such games.
ONLY_PARSED += ("new-game four ", "new ./four ", "play ./four ")
ONLY_PARSED += ("new-game pacman ", "play ./pacman ", "view match.replay --game ./pacman")
# These need a server. tests/botjudge/remote/test_loop.py runs them against one.
ONLY_PARSED += ("login ", "logout", "standings", "versions", "matches ", "new http", "rules http")
ONLY_PARSED += ("view losses/", "reproduce losses/")
# This fetches packages. tests/judge/work/test_add_library.py and test_trained_bots.py run it.
ONLY_PARSED += ("add-library ", "play openspiel.tic_tac_toe network/ ")


def commands_in(page):
    return re.findall(r"^ {4}(?:\w+=\S+ )?(judge .*)", page.read_text(), re.M)


@pytest.fixture
def folder(tmp_path):
    """With the files that the examples speak of."""
    duel, snake = load_game("duragonball"), load_game("snake")
    (tmp_path / "bots").mkdir()
    for name in ("a.js", "b.py", "bots/c.js", "bots/d.js"):
        shutil.copy(duel.folder / "starters" / f"starter{Path(name).suffix}", tmp_path / name)
    walkthrough = (CHECKOUT / "docs/bots.md").read_text()
    (tmp_path / "mybot.js").write_text(re.search(r"```js\n(.*?)```", walkthrough, re.S)[1])
    for name in ("new.py", "old.py"):
        shutil.copy(snake.folder / "starters" / "starter.py", tmp_path / name)
    (tmp_path / "solver").write_text(f"#!{sys.executable}\n{(tmp_path / 'new.py').read_text()}")
    (tmp_path / "solver").chmod(0o755)
    (tmp_path / "mybot.py").write_text(starters_of(load_game("reversi"), ["python"])["python"].text)
    (tmp_path / "config.ini").write_text(to_text(DEFAULT))
    contest_file = re.search(r"```toml\n(.*?)```", (CHECKOUT / "docs/contests.md").read_text(), re.S)[1]
    (tmp_path / "summer.toml").write_text(contest_file)
    course = (CHECKOUT / "docs/courses.md").read_text()
    for name, kind in (("ai101.toml", "toml"), ("class.csv", "csv")):
        (tmp_path / name).write_text(re.search(rf"```{kind}\n(.*?)```", course, re.S)[1])
    shutil.copy(FOLDER / "format-1/duragonball.replay", tmp_path / "match.replay")
    for data in ("judge-data", "srv/judge"):
        shutil.copytree(FOLDER / "format-1/data", tmp_path / data)
    return tmp_path


def run_and_check(line):
    """Does what a shell would with the line's patterns, pipes and `>`."""
    pipeline, _, file = line.partition(" > ")
    printed = None
    for command in pipeline.split(" | "):
        program, *words = (name for word in shlex.split(command) for name in expanded(word))
        status = 1 if "reproduce" in words and "house:predictor" in words else 0  # another bot played
        other_program = None if program == "judge" else [program]
        printed = judge(*words, status=status, program=other_program, input=printed).stdout
        if program == "judge":
            Example(words, printed).check()
    if file:
        Path(file).write_text(printed)


def expanded(word):
    return sorted(map(str, Path().glob(word))) if "*" in word else [word]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.name)
def test_its_commands_do_what_it_says_in_their_order(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    if page.name == "commands.md":
        shutil.copy("b.py", "bot.py")
        scaffold.write_folder("dice", folder / "dice", "python")
        enrolment.add_account(Database(folder / "judge-data"), "ann@example.org", "Ann", None)
    if page.name == "marks.md":
        Path("ai102.toml").write_text(re.search(r"```toml\n(.*?)```", page.read_text(), re.S)[1])
        Path("gradebook.csv").write_text(re.search(r"```csv\n(.*?)```", page.read_text(), re.S)[1])
        judge("contest", "add", "ai102.toml")
        judge("roster", "import", "ai102", "class.csv")
    if "remove-second-factor" in page.read_text():
        db = Database(folder / "judge-data")
        bob = enrolment.add_account(db, "bob@example.org", "Bob", None, is_organizer=True)
        users.add_second_factor(db, bob.id, "SECRET", 0, [])
    for line in commands_in(page):
        line = line.replace("/srv/", "srv/")
        if line.removeprefix("judge ").startswith(ONLY_PARSED):
            parse(shlex.split(line)[1:])
        else:
            run_and_check(line)


def test_the_command_reference_is_current_and_every_command_has_an_example():
    assert (CHECKOUT / "docs/commands.md").read_text() == reference.page(), "run `make docs`"
    for context in reference.contexts():
        assert context.command_path in context.command.help.partition("Example:")[2]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "", page.read_text())  # a link within code is an example
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
