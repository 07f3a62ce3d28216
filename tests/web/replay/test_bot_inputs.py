"""An owner downloads what their bot read, and anyone a marathon's example cases."""

import io
import json
import re
import sys
import zipfile
from subprocess import check_output

from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.matches import replays
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import game_of
from judge.practice import bot_inputs
from judge.store import Database, jobs, results, uploads
from tests.crawling import unpacked
from tests.drawing import wait_until_drawn
from tests.games.folders import private_games as games
from tests.server import Server, wait_for
from tests.support import judge, judge_json
from tests.world import always

BROWSER = {"Accept": "text/html"}
MARATHON = [{"format": "marathon", "examples": 2, "provisional": 1, "system": 1}]


def add_contest(db, folder, **keys):
    """The game is put in use without its check, which takes long."""
    game = game_of(read_path(folder), db.folder / "cache")
    uploads.put_in_use(db, uploads.add_game_version(db, game, "a test", None))
    config = read_config({"slug": "cup", "game": "small", "publish": "live", **keys}, game=game)
    creating.create(db, config, "a test")


def python(text):
    return "main.py", text.encode()


def made(world, ask):
    """The answer to a request that a worker has to serve."""
    waiting = ask()
    assert (waiting.status_code, waiting.headers["Retry-After"]) == (202, "2")
    world.settle()
    return ask()


def key_of(world, label):
    return world.db.value("SELECT key FROM results WHERE label = ?", label)


def a_league_of_cards(world, tmp_path, is_hidden):
    """Returns the address of a match, and the logs of Ann and Bob, which have all that they read."""
    add_contest(world.db, games.talking_game(tmp_path, is_hidden), replays="public")
    world.enter(ann=python(games.LOGS_ITS_CARDS), bob=python(games.LOGS_ITS_CARDS + "#"))
    world.settle()
    home = f"/contests/cup/matches/{world.db.value('SELECT key FROM results')}"
    seats = world.organizer.api(home).json["seats"]
    return home, {each["name"]: each["report"]["log"] for each in seats}


def test_an_owner_gets_their_own_input_from_a_private_referee_and_reproduces_it(world, tmp_path):
    home, logs = a_league_of_cards(world, tmp_path, is_hidden=False)
    ann = world.person("ann")
    assert "judge reproduce" in ann.text(home) and f'href="{home}/input"' in ann.get(home).text
    assert (
        "judge reproduce" not in world.stranger.text(home) and "/input" not in world.stranger.get(home).text
    )

    assert not replays.unpack(
        ann.api(f"{home}/replay").data
    ).inputs  # a program is never kept from its replay
    replay = made(world, lambda: ann.get(f"{home}/replay.gz", headers=BROWSER)).data
    text = ann.get(f"{home}/input")
    assert text.text == ann.api(f"{home}/input").text == logs["ann"] != logs["bob"]
    (tmp_path / "a.replay").write_bytes(replay)
    (tmp_path / "main.py").write_text(games.LOGS_ITS_CARDS)
    found = judge_json("reproduce", "a.replay", "main.py", cwd=tmp_path)
    assert (found["moves"], found["first_difference"], found["same_program"]) == (3, None, True)
    assert "It holds" in judge("verify", "a.replay", cwd=tmp_path).stdout
    seed = {"JUDGE_SEED": text.headers["Judge-Seed"]}
    piped = check_output([sys.executable, tmp_path / "main.py"], input=text.text, text=True, env=seed)
    assert piped.split("go\n")[0] + "go" in replays.unpack(replay).moves

    (own_seat,) = replays.unpack(replay).inputs
    other = f"{home}/input?seat={2 - own_seat}"
    assert [ann.api(other).status_code, world.person("cy").api(other).status_code] == [403, 403]
    assert world.stranger.api(other).status_code == 401
    assert not replays.unpack(world.stranger.get(f"{home}/replay.gz").data).inputs
    assert made(world, lambda: world.organizer.api(other)).text == logs["bob"]
    assert "one of: 1, 2" in world.organizer.api(f"{home}/input").json["error"]

    world.now += 3601
    bot_inputs.drop_old(world.db)
    jobs.drop_outdated(world.db)
    assert list((world.folder / "jobs").iterdir()) == []


def test_with_hidden_information_an_owner_gets_only_their_own_part(world, tmp_path):
    home, logs = a_league_of_cards(world, tmp_path, is_hidden=True)
    ann = world.person("ann")
    assert ann.get(f"{home}/replay.gz").status_code == 403
    assert f'href="{home}/input?format=replay"' in ann.get(home).text
    own = made(world, lambda: ann.api(f"{home}/input?format=replay")).data
    whole = replays.unpack(world.organizer.get(f"{home}/replay.gz").data)
    (tmp_path / "a.replay").write_bytes(own)
    (tmp_path / "main.py").write_text(games.LOGS_ITS_CARDS)
    dumped = judge("reproduce", "a.replay", "--dump", "all", cwd=tmp_path).stdout
    assert dumped == logs["ann"]
    secrets = [str(whole.match.seed), *(line[5:] for line in logs["bob"].splitlines() if "card" in line)]
    assert len(secrets) == 4 and not any(each in unpacked(own).decode() for each in secrets)
    assert judge_json("reproduce", "a.replay", "main.py", cwd=tmp_path)["first_difference"] is None
    judge("view", "a.replay", cwd=tmp_path)
    assert "Yours " in (tmp_path / "a.html").read_text()
    assert "only what one bot saw" in judge("verify", "a.replay", cwd=tmp_path, status=2).stderr


def test_an_installed_games_input_comes_at_once_but_not_before_the_match_is_public(world):
    world.add_contest(publish="live", settings={"rounds": 1})
    id = world.enter(ann=always("charge"), bob=always("block"))["ann"]
    world.settle()
    ann = world.person("ann")
    calls = [json.loads(line) for line in ann.get(f"/submissions/{id}/input").text.splitlines()]
    assert len(calls) == ann.api(f"/submissions/{id}/trial").json["report"]["moves"]
    assert [len(call[4]) for call in calls[:3]] == [0, 1, 2]
    assert f'href="/submissions/{id}/input"' in ann.get(f"/submissions/{id}").text
    assert world.person("bob").get(f"/submissions/{id}/input").status_code == 404

    public = world.db.value("SELECT max(id) FROM results")
    world.organizer.do("/contests/cup/desk/wall/freeze")
    world.enter(cy=always("attack"))
    world.settle()
    answers = {
        (id <= public, ann.api(f"/contests/cup/matches/{key}/input").status_code)
        for id, key in world.db.rows("SELECT id, key FROM results").fetchall()
    }
    assert answers == {(True, 200), (False, 404)}


def test_a_testers_talk_is_kept_for_examples_and_played_again_for_secret_cases(world, tmp_path):
    add_contest(world.db, games.game_with_tester(tmp_path), stages=MARATHON)
    lucky = "import os\nwhile True: print(int(input()) + int.from_bytes(os.urandom(6)), flush=True)"
    id = world.enter(ann=python(games.DOUBLES), bob=python(lucky))["ann"]
    world.settle()
    ann, bob = world.person("ann"), world.person("bob")

    def home(visitor, label):
        player = world.db.value("SELECT id FROM players WHERE entrant_id = ?", visitor.entrant().id)
        (match,) = (each for each in results.of_player(world.db, player) if each.label == label)
        return match, f"/contests/cup/matches/{match.key}"

    assert ann.api(f"{home(ann, 'Example 2')[1]}/input").text == "2\n4\n8\n"
    assert len(ann.api(f"/submissions/{id}/input").text.split()) == 3
    assert "input" not in ann.api(f"/submissions/{id}/trial").json["report"]
    assert bob.api(f"{home(ann, 'Example 2')[1]}/input").status_code == 404
    secret, address = home(ann, "Provisional 1")
    assert ann.api(f"{address}/input").status_code == 404
    assert results.recording(world.db, secret).reports[0].input == b""

    world.finish()
    secret, address = home(ann, "System 1")
    first = replays.unpack(results.recording(world.db, secret).replay).match.seed % 1000
    again = made(world, lambda: ann.api(f"{address}/input"))
    assert again.text.split() == [str(first), str(2 * first), str(4 * first)]
    assert "another-run" not in again.headers["Content-Disposition"]
    other = made(world, lambda: bob.api(f"{home(bob, 'System 1')[1]}/input"))
    assert "input-of-another-run" in other.headers["Content-Disposition"]
    assert b'"inputs"' not in unpacked(world.archive())

    example = home(ann, "Example 2")[0]
    world.organizer.do("/desk/erase", email=ann.user.email)
    assert jobs.of_kind(world.db, jobs.BOT_INPUT) == []
    assert results.recording(world.db, example).reports[0].input == b""
    assert "erased" in made(world, lambda: world.organizer.api(f"{address}/input")).json["error"]


def test_the_part_for_bots_is_linked_in_place_of_commands_that_need_the_referee(world, tmp_path):
    add_contest(world.db, games.driven_game(tmp_path), stages=MARATHON)
    id = world.enter(ann=python(games.AGENT))["ann"]
    world.settle()
    ann = world.person("ann")
    assert "/contests/cup/for-bots.zip" in ann.get("/contests/cup/rules").text
    for page in ("install", "submit"):
        text = ann.text(f"/contests/cup/{page}")
        assert "judge reproduce match.replay" in text and "--game small-for-bots.zip" in text
        assert not re.search("judge (play|compare|new (?!http))", text)  # a project needs no referee
    part = world.stranger.api("/contests/cup/for-bots.zip").data
    assert b"SECRET" not in unpacked(part)
    (tmp_path / "small-for-bots.zip").write_bytes(part)
    (tmp_path / "main.py").write_text(games.AGENT)
    replay = made(world, lambda: ann.get(f"/submissions/{id}/replay.gz", headers=BROWSER))
    (tmp_path / "match.replay").write_bytes(replay.data)
    done = judge("reproduce", "match.replay", "main.py", "--game", "small-for-bots.zip", cwd=tmp_path)
    assert "All 3 of its moves are as recorded" in done.stdout
    assert "cannot play a match" in world.organizer.post("/desk/games", file=(io.BytesIO(part), "a.zip")).text


def cases_in(response):
    with zipfile.ZipFile(io.BytesIO(response.data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_generators_cases_come_before_any_upload_and_follow_the_settings(world, tmp_path):
    stages = [MARATHON[0] | {"first_seed": 0}]
    add_contest(world.db, games.generated_game(tmp_path), stages=stages, opens="2027-04-14 10:00")
    stranger = world.stranger
    assert stranger.api("/contests/cup/cases.zip").status_code in (401, 403)
    world.set_time("2027-04-14 11:00")
    assert 'href="/contests/cup/cases/0.in"' in stranger.get("/contests/cup/rules").text
    assert "Each file" not in stranger.text("/contests/cup/rules")
    assert stranger.api("/contests/cup/cases").json == {"seeds": [0, 1]}
    for asked_from, way_back in [("", "/contests/cup/rules"), ("http://localhost/contests/cup/submit",) * 2]:
        waiting = stranger.get(
            "/contests/cup/cases.zip", headers={"Accept": "text/html", "Referer": asked_from}
        )
        assert f'href="{way_back}">Go back' in waiting.text
    packed = made(world, lambda: stranger.get("/contests/cup/cases.zip"))
    assert cases_in(packed) == {"0000.in": "case 0 3\n", "0001.in": "case 1 3\n"}
    assert stranger.get("/contests/cup/cases/1.in").text == "case 1 3\n"
    assert "seeds 0 to 1" in stranger.api("/contests/cup/cases/2").json["error"]

    assert world.organizer.press("/contests/cup/desk/edit", **{"settings.size": "4"}).status_code == 302
    world.settle()
    assert made(world, lambda: stranger.api("/contests/cup/cases/0")).text == "case 0 4\n"


def test_a_tester_that_sends_the_case_itself_gives_it_to_a_bot_that_only_listens(world, tmp_path):
    """Each takes over a second, so they come in several slices."""
    add_contest(world.db, games.game_with_tester(tmp_path), stages=[MARATHON[0] | {"examples": 3}])
    packed = made(world, lambda: world.stranger.api("/contests/cup/cases.zip"))
    assert cases_in(packed) == {"0001.in": "1\n", "0002.in": "2\n", "0003.in": "3\n"}
    assert "only what your program reads before its first answer" in world.stranger.text(
        "/contests/cup/rules"
    )


def test_a_failing_generator_is_quoted_only_at_the_desk(world, tmp_path):
    folder = games.generated_game(tmp_path)
    with (folder / "generator.py").open("a") as file:
        file.write("\nif sys.argv[1] == '11': sys.exit('GENERATOR-SECRET')")
    add_contest(world.db, folder, stages=[MARATHON[0] | {"first_seed": 10}])
    refusal = made(world, lambda: world.stranger.api("/contests/cup/cases.zip"))
    assert "the organizer is told" in refusal.json["error"] and "SECRET" not in refusal.text
    assert "GENERATOR-SECRET" in world.organizer.text("/contests/cup/desk")


def test_a_browser_and_a_program_both_get_a_file_that_a_worker_must_make_first(tmp_path, new_page):
    with Server(tmp_path / "data") as server:
        add_contest(Database(server.data), games.generated_game(tmp_path), stages=MARATHON)
        assert server.request("/api/v1/contests/cup/cases/2") == (200, b"case 2 3\n")
        ann = server.add_user("ann", is_organizer=True)
        id = server.upload("cup", ann["token"], *python("print(input())"))[1]["id"]
        wait_for(lambda: server.request(f"/api/v1/submissions/{id}", ann["token"])[1]["status"] == "accepted")
        page = new_page()
        server.sign_in(page, ann["email"], ann["password"])
        held = []
        page.route("**/replay.json", lambda route: held.append(route))
        with page.expect_request("**/replay.json"):
            page.goto(f"{server.url}/submissions/{id}")
        link = page.get_by_role("link", name="Download the replay")
        while_loading = link.bounding_box()
        wait_for(lambda: page.title() and held)
        held[0].continue_()
        wait_until_drawn(page)
        assert link.bounding_box() == while_loading
        with page.expect_download(timeout=120_000) as download:
            page.get_by_role("link", name="Download the bot's input").click()
        assert download.value.suggested_filename == f"trial-{id}-input.txt"
        assert re.fullmatch(r"case \d+ 3\n", download.value.path().read_text())
        assert "The file is ready" in page.get_by_role("status").inner_text()
        page.get_by_role("link", name="Go back").click()
        page.wait_for_url(f"**/submissions/{id}")
