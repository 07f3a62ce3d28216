"""A game that does not come with judge is seen only through a contest that plays it."""

import re
import subprocess
import sys

from judge.courses import enrolment
from judge.store import Database, uploads
from tests.games.test_game_folders import HEAD, HIGHER, create, folder_of, says, upload
from tests.judge.courses.helpers import import_list
from tests.server import Browser, Server
from tests.support import judge

FILES = (
    "viewer.js",
    "viewer.css",
    "pictures.json",
    "page.json",
    "pictures/board.svg",
    "starters/bot.js",
    "game.zip",
)


def answers(visitor, address):
    found = [visitor.get(f"/games/{address}/{name}") for name in FILES]
    return [
        (each.status_code, each.headers["Cache-Control"], each.text if each.status_code != 200 else "")
        for each in found
    ]


def test_an_uploaded_game_is_unknown_to_those_who_see_no_contest_of_it(world, tmp_path):
    files = {
        "game.toml": f"is_public = true\n{HEAD}",
        "referee.py": HIGHER,
        "viewer.js": "// secret",
        "pictures/board.svg": "<svg/>",
        "starters/bot.js": says(1),
    }
    upload(world, folder_of(tmp_path, **files))
    addresses = ("duel", uploads.find_game(world.db, "duel").address)
    student, outsider = world.person("student"), world.person("outsider")

    def who_sees():
        people = {
            "organizer": world.organizer,
            "student": student,
            "outsider": outsider,
            "stranger": world.stranger,
        }
        seeing = []
        for name, visitor in people.items():
            newest, by_version = (answers(visitor, address) for address in addresses)
            assert newest == by_version
            if newest != answers(visitor, "unknown"):
                assert all(
                    status == 200 and re.search("private|no-store", caching) for status, caching, _ in newest
                )
                seeing.append(name)
        return seeing

    assert who_sees() == ["organizer"]
    create(world, hidden=True, access="roster")
    import_list(world, student.user.email)
    assert who_sees() == ["organizer", "student"]
    create(world, slug="open")
    assert who_sees() == ["organizer", "student", "outsider", "stranger"]


def test_the_games_that_come_with_judge_are_no_secret(world):
    world.add_contest(hidden=True, access="roster")
    for name in ("duragonball", "reversi", "openspiel.connect_four"):
        assert world.stranger.get(f"/games/{name}/viewer.js").status_code == 200


def test_a_hidden_contests_plugin_is_handed_only_to_its_people_and_their_pip(tmp_path, plugin):
    with Server(tmp_path / "data", "--share-game", "dice") as server:
        (file := tmp_path / "cup.toml").write_text(
            'slug = "cup"\ngame = "dice"\nhidden = true\naccess = "roster"'
        )
        judge("contest", "add", file, "--data", server.data)
        desk = server.desk()
        account = {"email": "helper@example.org", "password": "long enough", "token": ""}
        enrolment.add_account(Database(server.data), account["email"], "Helper", account["password"], False)
        desk.post("/contests/cup/desk/assistants", email=account["email"])
        helper = Browser(server, account)
        path = re.search(r"/wheels/(\S+)/(judge_dice\S+whl)", helper.text("/contests/cup/install"))
        refusal = server.request("/wheels/judge_other-1-py3-none-any.whl")
        assert refusal[0] == 404
        assert (
            server.request(f"/wheels/{path[2]}") == server.request(f"/wheels/A{path[1]}/{path[2]}") == refusal
        )
        assert server.request("/games/dice/viewer.js") == server.request("/games/unknown/viewer.js")
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--no-deps", "--no-index", server.url + path[0]],
            cwd=tmp_path,
            check=True,
        )
        assert (tmp_path / path[2]).exists()
        assert server.request(path[0])[0] == 200 and "private" in server.last_headers["Cache-Control"]
        Database(server.data).write("DELETE FROM assistants")
        assert server.request(path[0]) == refusal
