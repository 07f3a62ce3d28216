"""The commands that pages give an entrant work as they are typed."""

import re
from html import unescape

import pytest

from tests.games.test_stateful import zipped
from tests.support import judge
from tests.web.test_wording import TESTER


def run_commands(world, folder):
    pages = "".join(world.person("ann").get(f"/contests/cup/{page}").text for page in ("install", "submit"))
    lines = list(dict.fromkeys(re.findall(r"(?:<pre>|^)judge ([^<\n]+)", unescape(pages), re.M)))
    login, project, *lines = lines  # tests/botjudge/remote runs these two against a server
    assert (login, project) == ("login http://localhost/contests/cup", "new http://localhost/contests/cup")
    assert [line.split()[0] for line in lines] == ["new", "play", "view", "submit", "compare"]
    new, play, view, submit, compare = (line.split() for line in lines)
    for words in (new, play, view, [*compare, "--max-games", "2"]):
        judge(*(word.replace("OLD_BOT", submit[1]) for word in words), cwd=folder)
    assert (folder / submit[1]).exists() and submit[3] == "http://localhost/contests/cup"
    return submit[1]


@pytest.mark.parametrize(
    ("values", "bot"),
    [
        ({"languages": ["javascript"]}, "bot.js"),
        ({"languages": ["c"], "settings": {"stateful": True}}, "bot.c"),
    ],
)
def test_in_a_contest_without_python(world, tmp_path, values, bot):
    world.add_contest(**values)
    assert run_commands(world, tmp_path) == bot


def test_for_a_tester_without_house_bots(world, tmp_path):
    files = {"t.py": "print('Score = 1')", "starters/starter.py": "print(1)"}
    name, data = zipped({"game.toml": f"is_public = true\n{TESTER}", **files})
    world.upload_game(data, name)
    world.organizer.do("/desk/new", game="tiles", slug="cup")
    (tmp_path / "tiles.zip").write_bytes(data)
    assert run_commands(world, tmp_path) == "bot.py"
