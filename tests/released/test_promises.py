"""What every later version owes to a released one. Add to these, and never change them."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from html import unescape

import pytest

import botjudge
import games
from judge.matches import replays
from judge.store import Database, entrants, uploads
from tests.released.make import FOLDER
from tests.support import judge_json
from tests.world import PASSWORD, World

FORMATS = sorted(FOLDER.glob("format-*"))
every_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


def has_all_of(now, then):
    """Keys may have been added since, and so may languages to a contest that allows them all."""
    if isinstance(then, dict):
        if "languages" in then:
            added = {"typescript"} - set(then["languages"])
            now = {**now, "languages": [each for each in now["languages"] if each not in added]}
        return all(key in now and has_all_of(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(has_all_of, now, then))
    return now == then


@every_format
def test_its_data_folder_opens_whole_and_goes_on(folder, tmp_path, executor):
    facts = json.loads((folder / "facts.json").read_text())
    shutil.copytree(folder / "data", tmp_path / "data")
    assert Database(tmp_path / "data").value("PRAGMA integrity_check") == "ok"
    world = World(tmp_path / "data", executor, is_new=False)
    world.settle()
    ann = world.stranger
    ann.token = facts["token"]
    assert has_all_of(ann.api("/contests/spring").json, facts["contest"])
    for name, rows in facts["boards"].items():
        assert has_all_of(world.standings("spring", name), rows)
    assert sorted(world.names("snakes")) == ["ann", "bob"]  # bob's upload was still waiting

    ann.do("/signin", email=facts["email"], password=PASSWORD)
    pages, seen = (
        [
            "/contests/spring/submit",
            "/contests/snakes/submit",
            "/contests/spring/leaderboard",
            "/labs/reversi",
        ],
        set(),
    )
    while pages:
        if (path := pages.pop()) not in seen:
            seen.add(path)
            response = ann.get(path)
            assert response.status_code == 200, path
            text = response.text if response.mimetype == "text/html" else ""
            pages += re.findall(
                r'(?:href|data-replay)="(/(?:submissions|comparisons|contests/\w+/(?:bots|matches))[^"#]*)',
                unescape(text),
            )
    assert {"/comparisons/1", "/submissions/1/replay.json", "/submissions/1/original"} < seen
    assert any("/matches/" in path and path.endswith("replay.json") for path in seen)


@pytest.mark.parametrize("folder", FORMATS[1:], ids=lambda folder: folder.name)
def test_its_course_on_an_uploaded_game_is_whole(folder, tmp_path, executor):
    facts = json.loads((folder / "facts.json").read_text())["organizer"]
    shutil.copytree(folder / "data", tmp_path / "data")
    world = World(tmp_path / "data", executor, is_new=False)
    world.settle()
    (desk := world.stranger).do("/signin", email=facts["email"], password=PASSWORD)
    for path, answer in facts["answers"].items():
        assert answer and has_all_of(desk.get(path).json, answer), path
    for path, words in facts["pages"].items():
        text = desk.text(path)
        assert [each for each in words if each not in text] == [], path
    assert desk.get("/contests/cup/pictures/plan.png").mimetype == "image/png"
    (again := tmp_path / "again.zip").write_bytes(world.archive(organizer=desk))
    digest = facts["answers"]["/api/v1/contests/cup"]["digest"]
    for archive in (folder / "course.zip", again):
        assert judge_json("verify", archive, "--digest", digest)["ok"]


@every_format
def test_its_archive_holds(folder):
    contest = json.loads((folder / "facts.json").read_text())["contest"]
    options = ("--secret-hash", contest["secret_hash"], "--digest", contest["digest"])
    assert judge_json("verify", folder / "archive.zip", *options)["ok"]


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.replay")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_its_replays_hold_and_can_be_watched(path):
    replay = replays.unpack(path.read_bytes())
    assert replays.first_flaw(replay) is None
    assert len(replays.watch(replay).frames) > 10
    assert replay.reports[0].moves > 0


def test_its_public_names_can_be_imported():
    for_games = """FROM_JSON_FILE Ask Call Fault Game InvalidMove Memory Move Outcome Prompt Referee Reply Seconds
        Settings Style Table UnknownGame about game_names load_game"""
    for_scripts = """Choice Client Finding InputError MatchReplay MatchResult Question SeatResult TournamentResult
        compare play read_replay tournament"""
    assert [name for name in for_games.split() if not hasattr(games, name)] == []
    assert [name for name in f"{for_games} {for_scripts}".split() if not hasattr(botjudge, name)] == []


def test_the_first_entrants_become_teams_of_one_and_their_cookies_last(tmp_path, executor):
    shutil.copytree(FOLDER / "format-1/data", tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data/judge.db")) as old:
        owners = old.execute("SELECT id, user_id FROM entrants WHERE user_id NOT NULL").fetchall()
        (cookie,) = old.execute(
            "SELECT id || ':' || session_stamp FROM users WHERE password_hash != ''"
        ).fetchone()
    world = World(tmp_path / "data", executor, is_new=False)
    for entrant, user in owners:
        assert [each.id for each in entrants.members(world.db, entrant)] == [user]
        assert {each.sent_by for each in uploads.of_entrant(world.db, entrant)} == {user}
    with world.stranger.client.session_transaction() as session:
        session["_user_id"] = cookie
    assert owners and "from before the upgrade" in world.stranger.text("/account")
