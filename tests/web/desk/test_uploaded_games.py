"""An uploaded game is checked before it takes effect, has numbered versions, and can be removed."""

import io
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock
from msgspec.structs import replace

from judge.contests.setup import game_checks
from judge.matches.folders.bundles import read_path, read_zip
from judge.plugins import conformance
from judge.store import contests, uploads, users
from judge.work.tasks import CheckGame, Computed, HostFault
from submissions import Source
from tests.botjudge.test_game_command import stored
from tests.drawing import PHONE
from tests.games.test_game_folders import HEAD, HIGHER, START, create, folder_of, says, upload, zip_of
from tests.server import Server
from tests.submissions.test_uploads import zipped
from tests.support import judge
from tests.world import World, is_preview, text_of

GAME = "/desk/uploaded-games/duel"
LOWER = HIGHER.replace("scores=moves", "scores=[-each for each in moves]")
RANDOM = {"house/random.py": "def think(): return 1"}
TOOLS = """name = "duel"
seats = 1
[generator]
source = "generate.py"
arguments = ["{seed}"]
[scorer]
source = "score.py"
arguments = ["{input}", "{output}"]
score = 'Score = (.+)'
"""


def send(world, folder):
    """Uploads a game, and does not wait for its check."""
    return world.organizer.do("/desk/games", file=(io.BytesIO(zip_of(folder)), "duel.zip")).location


def version(world, number):
    return world.organizer.api(f"/games/duel/versions/{number}").json


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"referee.py": "def ("}, "The game's referee did not build.*SyntaxError"),
        ({"referee.py": START + "1 / 0"}, "ZeroDivisionError"),
        ({"referee.py": HIGHER.replace("scores=moves", "scores=movs"), **RANDOM}, "NameError"),
        ({"game.toml": TOOLS, "generate.py": "print(1)", "score.py": "def ("}, "scorer did not build"),
        (
            {
                "game.toml": HEAD + '[programs.dealer]\nsource = "deal.py"',
                "referee.py": HIGHER,
                "deal.py": "(",
            },
            "program dealer did not build",
        ),
        (
            {
                "game.toml": HEAD + '[bots.python]\ndriver = "driver.py"',
                "referee.py": HIGHER,
                "driver.py": "import nothing_here",
                **RANDOM,
            },
            "With the game's driver.*nothing_here",
        ),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_in_its_own_words(world, tmp_path, files, words):
    page = text_of(upload(world, folder_of(tmp_path, **files)))
    assert "The check Refused" in page and re.search(words, page)
    assert "game=duel" not in world.organizer.get("/desk").text
    assert "no version of it has passed" in text_of(world.organizer.get("/desk/new?game=duel"))
    assert "has not passed its check" in text_of(world.organizer.post(f"{GAME}/1/use"))


def test_a_game_that_plays_with_good_bots_is_taken_with_warnings(world, tmp_path):
    trusting = HIGHER.replace('.get("move", 0)', '["move"]')
    (folder_of(tmp_path, **{"referee.py": trusting}) / "rules.md").unlink()
    page = text_of(upload(world, tmp_path / "duel"))
    assert "Version 1 is in use" in page and "It has no rules.md" in page and "KeyError" in page
    create(world)
    id = world.enter(ann=says(1))["ann"]
    world.settle()
    assert world.person("ann").submission(id)["status"] == "accepted"


def test_what_check_game_finds_besides_is_a_warning(world, tmp_path, monkeypatch):
    monkeypatch.setattr(game_checks, "ADVICE_S", 10**6)
    upload(
        world,
        folder_of(tmp_path, **{"referee.py": HIGHER, "starters/a.py": "def think(): return 1", **RANDOM}),
    )
    checked = version(world, 1)
    others = [(each["check"], each["outcome"]) for each in checked["findings"] if each["outcome"] != "ok"]
    assert others == [("It refuses forged moves.", "warning")]
    assert checked["in_use"] and len(checked["findings"]) > len(conformance.CHECKS)


def test_a_check_can_be_stopped_and_outlasts_a_restart(world, tmp_path):
    page = send(world, folder_of(tmp_path, **{"referee.py": HIGHER}))
    assert "Being checked" in world.organizer.text(page)
    world.organizer.press(page, f"{page}/stop")
    world.settle()
    assert "was stopped" in world.organizer.text(page) and not uploads.game_names(world.db)
    world.organizer.press(page, f"{page}/check")
    world.scheduler.step(0)
    world.restart()
    world.settle()
    world.restart()
    assert "Version 1 is in use" in world.organizer.text(page)
    assert 'href="/desk/new?game=duel"' in world.organizer.get("/desk/uploaded-games").text


def test_an_earlier_upload_never_replaces_a_later_one(world, tmp_path):
    send(world, folder_of(tmp_path, **{"referee.py": HIGHER}))
    world.scheduler.step(0)
    send(world, folder_of(tmp_path, **{"referee.py": LOWER}))
    world.settle()
    assert [(version(world, each)["check"], version(world, each)["in_use"]) for each in (1, 2)] == [
        ("stopped", False),
        ("passed", True),
    ]


@pytest.mark.parametrize(("has_played", "state"), [(False, "failed"), (True, "passed")])
def test_workers_that_die_are_not_held_against_the_game(quick, tmp_path, has_played, state):
    def collect(timeout_s):
        (task, ticket), *_ = quick.executor._tasks or [(None, None)]
        quick.executor._tasks.clear()
        if not isinstance(task, CheckGame):
            return []
        if has_played and not task.so_far.match_s:
            return [(ticket, Computed({"match_s": 1.0}, 0.2))]
        return [(ticket, HostFault("A worker died."))]

    quick.executor.collect = collect
    page = upload(quick, folder_of(tmp_path, **{"referee.py": HIGHER}))
    assert "A worker died." in page.text
    assert (version(quick, 1)["check"], version(quick, 1)["in_use"]) == (state, has_played)


def test_a_contest_under_way_changes_only_by_a_good_version_that_is_confirmed(world, tmp_path):
    desk = world.organizer
    upload(world, folder_of(tmp_path, **{"referee.py": HIGHER}))
    create(world, publish="live", title="Spring Cup")
    world.enter(low=says(1), high=says(2))
    world.settle()
    before = world.contest()

    upload(world, folder_of(tmp_path, **{"referee.py": "def (", "rules.md": "New words."}))
    third = send(world, folder_of(tmp_path, **{"referee.py": LOWER, "notes.txt": "Lower wins."}))
    world.settle()
    preview = desk.press(third, f"{third}/use")
    assert is_preview(preview) and "Spring Cup: A rejudge with version 3 begins." in text_of(preview)
    assert world.contest().record == before.record and version(world, 1)["in_use"]
    assert "New words." not in world.stranger.text("/contests/cup/rules")
    desk.confirm(preview)
    world.settle()
    assert "the game's version from 1 to 3" in desk.text("/contests/cup/desk")
    listed = desk.text(GAME)
    assert "From version 1: notes.txt, referee.py It can alter results. Spring Cup will play it" in listed
    assert f"By {desk.user.email}, 1 kB Refused" in listed and "Spring Cup plays it" in listed

    back = desk.press(GAME, f"{GAME}/1/use")
    assert "The rejudge that is under way is dropped." in text_of(back)
    desk.confirm(back)
    assert not world.contest().stage.rejudge_epoch and world.names() == ["high", "low"]
    assert read_zip(io.BytesIO(desk.get(f"{GAME}/3/game.zip").data)) == read_path(tmp_path / "duel")
    assert "Put version 1 of the game duel in use." in desk.text("/desk/audit")

    refusal = desk.attempt(f"{GAME}/remove")
    assert "since these contests use it: Spring Cup." in text_of(refusal)
    assert "Spring Cup" in text_of(desk.attempt(f"{GAME}/1/remove"))
    desk.do(f"{GAME}/2/remove")
    assert [each.number for each in uploads.game_versions(world.db, "duel")] == [3, 1]


def test_the_api_uploads_previews_and_removes(world, tmp_path):
    def post(path, **fields):
        return world.organizer.api(path, method="POST", data=fields)

    def add(**files):
        added = post("/games", file=(io.BytesIO(zip_of(folder_of(tmp_path, **files))), "duel.zip"))
        assert (added.status_code, added.json["check"]) == (201, "checking")
        world.settle()
        return version(world, added.json["number"])

    assert add(**{"referee.py": HIGHER})["in_use"]
    assert "SyntaxError" in add(**{"referee.py": "def ("})["problem"]
    token = post("/games/duel/versions/2/remove").json["token"]
    assert post("/games/duel/versions/2/remove", token=token).json["state"] == "done"
    create(world)
    third = add(**{"referee.py": LOWER})
    assert (third["number"], third["in_use"], third["can_be_used"]) == (3, False, True)
    assert third["changes"] == {
        "since": 1,
        "files": {"referee.py": "changed"},
        "count": 1,
        "alters_results": True,
    }
    token = post("/games/duel/versions/3/use").json["token"]
    assert post("/games/duel/versions/3/use", token="old").status_code == 409
    assert post("/games/duel/versions/3/use", token=token).json["state"] == "done"
    (listed,) = world.organizer.api("/games").json["games"]
    assert (listed["version"], listed["contests"]) == (3, ["cup"])
    assert "use it: cup" in post("/games/duel/remove").json["error"]
    assert world.person("ann").api("/games", method="POST").status_code == 403
    assert "post" in world.stranger.api("/openapi.json").json["paths"]["/api/v1/games"]


@pytest.mark.parametrize("name", ["pyproject.toml", "dice-1.0.dist-info/WHEEL"])
def test_a_plug_in_is_told_how_it_is_installed(quick, name):
    data = zipped({name: b"", "dice/__init__.py": b""})
    assert "pip install" in text_of(quick.organizer.post("/desk/games", file=(io.BytesIO(data), "dice.zip")))


def test_the_rules_list_what_bots_get_and_nothing_of_the_referees(world, tmp_path):
    terms = 'libraries = "own"\n[bots.python]\nlibraries = "given"\ndriver = "driver.py"\nmain = "agent.py"'
    files = {
        "game.toml": "is_public = true\n" + HEAD + terms,
        "referee.py": HIGHER,
        "driver.py": "def think(): return 1",
        "own/dealer-1.0.dist-info/METADATA": "",
        "given/cards-2.5.dist-info/METADATA": "",
        "given/numpy-1.1.dist-info/METADATA": "",
    }
    upload(world, folder_of(tmp_path, **files))
    create(world)
    rules = world.stranger.api("/contests/cup/rules").json
    (python,) = (each["libraries"] for each in rules["languages"] if each["name"] == "python")
    assert python[:2] == ["cards 2.5", "numpy 1.1"] and str(python).count("numpy") == 1
    for text in (world.stranger.text("/contests/cup/rules"), str(rules)):
        assert "cards 2.5" in text and "driver starts your bot" in text and "from agent.py" in text
        assert "dealer" not in text


def test_pages_read_a_game_once_however_many_there_are(quick, tmp_path, monkeypatch):
    for number in range(20):
        manifest = "is_public = true\n" + HEAD.replace("duel", f"duel{number}")
        send(quick, folder_of(tmp_path, **{"game.toml": manifest, "referee.py": HIGHER}))
        uploads.put_in_use(quick.db, uploads.game_versions(quick.db, f"duel{number}")[0])
    paths = ("/desk", "/desk/uploaded-games", f"{GAME}0", f"{GAME}0/1/game.zip", "/games/duel0/game.zip")
    first = [quick.organizer.get(path).status_code for path in paths]
    monkeypatch.delattr(uploads, "source")
    monkeypatch.delattr("judge.matches.folders.game.as_zip")
    assert first == [quick.organizer.get(path).status_code for path in paths] == [200] * len(paths)


def test_the_upgrade_numbers_the_versions_of_the_release(tmp_path, executor):
    shutil.copytree(Path(__file__).parents[2] / "released" / "format-2" / "data", tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data" / "judge.db")) as released, released:
        ((name, digest, referee, at),) = released.execute(
            "SELECT name, bundle, referee, uploaded_at FROM uploaded_games"
        )
        (packed,) = released.execute("SELECT data FROM blobs WHERE digest = ?", [digest]).fetchone()
        first = Source.unpack(packed)
        second = replace(first, files=first.files | {"rules.md": b"New words."})
        released.execute("INSERT INTO blobs VALUES (?, ?)", [second.digest(), second.pack()])
        released.execute(
            "INSERT INTO uploaded_games VALUES (2, ?, ?, ?, ?)", [name, second.digest(), referee, at + 9]
        )
    world = World(tmp_path / "data", executor, is_new=False)
    desk = world.visitor(world, next(each for each in users.everyone(world.db) if each.is_organizer))
    new, old = desk.api("/games/dice").json["versions"]
    assert (old["number"], old["uploaded_by"], old["check"], old["changes"]) == (
        1,
        desk.user.email,
        "unchecked",
        None,
    )
    assert old["size"] == sum(map(len, first.files.values())) and old["title"] == "Dice"
    assert new["changes"] == {
        "since": 1,
        "files": {"rules.md": "changed"},
        "count": 1,
        "alters_results": False,
    }
    assert new["in_use"] and new["contests"] and uploads.find_game(world.db, "dice").bundle == second

    desk.press("/desk/uploaded-games/dice", "/desk/uploaded-games/dice/1/check")
    world.check_games()
    assert uploads.find_game(world.db, "dice").bundle == first


def test_a_file_that_is_no_game_folder_is_named_with_the_way_to_import_it(world):
    jar = zipped({"Tester.class": b"code"})
    refusal = text_of(world.organizer.attempt("/desk/games", file=(io.BytesIO(jar), "mm141.jar")))
    assert "mm141.jar: There is no game.toml at its top." in refusal and "new-game NAME --from" in refusal


@pytest.mark.parametrize("has_failed", [False, True])
def test_a_game_that_is_removed_while_a_worker_checks_it_leaves_no_fault_and_no_files(
    quick, tmp_path, caplog, has_failed
):
    page = send(quick, folder_of(tmp_path, **{"referee.py": HIGHER}))
    referee = uploads.load_version(quick.db, uploads.game_versions(quick.db, "duel")[0]).program_sources()[0]
    build = quick.folder / "cache" / "builds" / f"{referee.digest()[:16]}-toolchain"

    def collect(timeout_s):
        if not quick.executor._tasks:
            return []
        _, ticket = quick.executor._tasks.pop()
        build.mkdir(parents=True)
        with FileLock(build / "lock"):
            (build / "first file").touch()
            quick.organizer.press(page, f"{page}/stop")
            quick.organizer.do(f"{GAME}/remove")
            found.append((build / "first file").exists())
        return [(ticket, HostFault("No such file.") if has_failed else Computed({}, 0.2))]

    found = []
    quick.executor.collect = collect
    quick.settle()
    assert found == [True] and not stored(quick.folder) and "fault" not in caplog.text


def test_a_second_contest_of_the_same_title_is_asked_about_and_told_apart(world, tmp_path):
    def create_cx(title):
        return world.organizer.press("/desk/new?game=duel", title=title)

    upload(world, folder_of(tmp_path, **{"referee.py": HIGHER}))
    assert create_cx("Cx").status_code == 302
    caution = create_cx("cx ")
    assert "There is already a contest called Cx" in text_of(caution) and "Create it anyway" in caution.text
    assert 'href="/contests/cx/desk"' in caution.text and len(contests.listed(world.db)) == 1
    token = re.search(r'name="despite" value="(\w+)"', caution.text)[1]
    for _ in range(2):  # the second time there is one more to ask about
        world.organizer.press("/desk/new?game=duel", title="Cx", despite=token)
    assert "use it: Cx (cx), Cx (cx-2)." in text_of(world.organizer.attempt(f"{GAME}/remove"))
    assert world.contest("cx").game.digest[:8] in world.organizer.text(GAME)


def test_with_a_driver_the_games_own_starter_comes_first_and_nothing_is_said_of_think(world, tmp_path):
    files = {
        "game.toml": HEAD
        + '[bots.python]\ndriver = "driver.py"\n[question]\narguments = {}\nanswer = "A number"',
        "referee.py": HIGHER,
        "driver.py": "from main import agent as think",
        "starters/main.py": "def agent(): return 7",
    }
    upload(world, folder_of(tmp_path, **files))
    create(world)
    rules = world.stranger.text("/contests/cup/rules")
    assert "Start from a working bot: main.py" in rules and "think" not in rules
    editor = re.search(
        r'(?s)<textarea[^>]*name="source"[^>]*>(.*?)</textarea>',
        world.person("ann").get("/contests/cup/submit").text,
    )
    assert editor[1].strip() == files["starters/main.py"]

    sent = world.enter(ann=("broken.py", b"def agent():\n    return bord"))["ann"]
    world.settle()
    assert "main.py is your broken.py" in world.person("ann").submission(sent)["message"]
    (tmp_path / "broken.py").write_text("def agent(): return bord")
    printed = judge("play", "duel", "broken.py", "duel/starters/main.py", cwd=tmp_path).stdout
    assert "main.py is your broken.py" in printed


def test_on_a_phone_no_name_is_broken_and_no_action_is_hidden(tmp_path, new_page):
    folder = folder_of(tmp_path, **{"game.toml": f'title = "ConnectX"\n{HEAD}', "referee.py": "def ("})
    judge("game", "add", folder, "--data", tmp_path / "data", status=2)
    with Server(tmp_path / "data") as server:
        ann = server.add_user("ann", is_organizer=True)
        page = new_page(viewport=PHONE)
        server.sign_in(page, ann["email"], ann["password"])
        page.goto(f"{server.url}/desk/uploaded-games")
        assert page.get_by_role("link", name="ConnectX").evaluate("link => link.getClientRects().length") == 1
        page.goto(server.url + GAME)
        assert page.locator("#versions .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
