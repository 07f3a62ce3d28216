"""The page that tells an entrant how to install judge and a game, and the wheels that it names."""

import json
import re
import subprocess
from html import unescape
from importlib.metadata import PathDistribution

import pytest

from judge.plugins import packages
from tests.server import Server
from tests.support import install, judge, judge_json


def add_contest(server):
    """By a command, since only new processes find the plug-in."""
    (file := server.data.with_name("cup.toml")).write_text('slug = "cup"\ngame = "dice"')
    judge("contest", "add", file, "--data", server.data)


def page_and_urls(server):
    page = unescape(server.request("/contests/cup/install")[1].decode())
    (command,) = set(re.findall(r"^pip install .*", page, re.M))
    return page, re.findall(r'"(\S+)"', command)


def test_the_pages_command_installs_judge_and_a_shared_game(tmp_path, plugin, monkeypatch):
    plugin.install(epilogue="object.__setattr__(GAME, 'private_house_bots', ['boss'])")
    (plugin.folder / "judge_dice/house/boss.js").write_text("function think() { return 6; }")
    (plugin.folder / "judge_dice/.env").write_text("a secret")
    (plugin.folder / "judge_dice/linked.txt").symlink_to(plugin.folder / "judge_dice/.env")
    with Server(tmp_path / "data", "--share-game", "dice") as server:
        add_contest(server)
        page, urls = page_and_urls(server)
        monkeypatch.delenv("PYTHONPATH")
        programs = install(tmp_path / "env", *urls)
    assert "Ask the organizer" not in page and "JUDGE_NO_SANDBOX=1" in page
    own = {"program": [programs / "judge"], "cwd": tmp_path}
    assert judge_json("play", "dice", "house:random", "house:random", "--no-sandbox", **own)["moves"] == 4
    script = "import games, judge, sandbox, submissions, web; print(*(each.__file__ for each in (games, judge, sandbox, submissions, web)))"
    places = subprocess.check_output([programs / "python", "-c", script], cwd=tmp_path, text=True).split()
    assert all(place.startswith(str(tmp_path)) for place in places)
    installed = next(tmp_path.glob("env/lib/*/site-packages"))
    assert not {".env", "linked.txt"} & {path.name for path in (installed / "judge_dice").iterdir()}
    assert [path.name for path in (installed / "judge_dice/house").iterdir()] == ["random.js"]
    assert list(installed.glob("botjudge-*/licenses/LICENSE"))


def test_a_plugin_is_named_but_not_handed_out_unless_it_is_shared(tmp_path, plugin):
    with Server(tmp_path / "data", "--share-game", "dice") as server:
        add_contest(server)
        paths = [url.removeprefix(server.url) for url in page_and_urls(server)[1]]
    with Server(tmp_path / "data") as server:
        page, urls = page_and_urls(server)
        assert [server.request(path)[0] for path in paths] == [200, 404]
    assert urls == [server.url + paths[0]]
    assert "<code>judge-dice</code>, version 1" in page and "Ask the organizer" in page


@pytest.mark.parametrize("private", [[], ["boss"]])
def test_a_plugins_address_is_not_published_if_it_leads_to_private_house_bots(tmp_path, plugin, private):
    address = "https://example.org/unlisted/dice-1.whl"
    plugin.install(epilogue=f"object.__setattr__(GAME, 'private_house_bots', {private})")
    (plugin.folder / "judge_dice/house/boss.js").write_text("function think() { return 6; }")
    (plugin.folder / "judge_dice-1.dist-info/direct_url.json").write_text(json.dumps({"url": address}))
    with Server(tmp_path / "data") as server:
        add_contest(server)
        page, _ = page_and_urls(server)
    assert (address in page, "Ask the organizer" in page) == (not private, bool(private))


def test_only_an_installed_game_of_pure_python_can_be_shared(tmp_path, plugin):
    (plugin.folder / "judge_dice/fast.so").write_bytes(b"")
    for name, words in (("dice", "pure Python"), ("dicey", "dice")):
        assert words in judge("serve", "--share-game", name, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("url", "more", "published"),
    [
        ("https://example.org/dice-1.whl", {}, "https://example.org/dice-1.whl"),
        (
            "https://example.org/dice",
            {"vcs_info": {"vcs": "git", "commit_id": "abc"}, "subdirectory": "game"},
            "git+https://example.org/dice@abc#subdirectory=game",
        ),
        ("file:///home/ann/dice", {}, None),
        ("https://ann:secret@example.org/dice.whl", {}, None),
        ("https://example.org/dice.whl?token=secret", {}, None),
        ("ssh://git@example.org/dice", {}, None),
        ("http://127.0.0.1:8000/dice.whl", {}, None),
        ("https://example.org/$(reboot)", {}, None),
    ],
)
def test_only_a_public_address_is_published(tmp_path, url, more, published):
    (tmp_path / "direct_url.json").write_text(json.dumps({"url": url, **more}))
    (tmp_path / "METADATA").write_text(f"Name: dice\nVersion: 1\nProject-URL: Source, {url}\n")
    package = PathDistribution(tmp_path)
    assert (packages.install_url(package), packages.home_page(package)) == (published, published and url)
