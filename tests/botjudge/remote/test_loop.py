"""An entrant's whole loop against a real server, with no other tool than judge."""

import hashlib
import json
import os
import re
import stat
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

import botjudge
from botjudge.cli.logins import logins_path
from judge.matches import replays
from tests.games.test_game_folders import HIGHER, folder_of
from tests.server import Server
from tests.support import judge, judge_json, start_judge
from tests.world import always

LIVE = 'publish = "live"\nstages = [{format = "league"}]\n'
CHARGER = """
def think(hp, mp, you_hp, you_mp, history, old_games):
    print("moves so far:", len(history))
    return "charge"
"""


def open_contest(site, slug, game, keys=LIVE, rival=None):
    """Returns the contest's address, and a token of a new account."""
    path = site.data.with_name(f"{slug}.toml")
    path.write_text(f'slug = "{slug}"\ntitle = "The {slug}"\ngame = "{game}"\n{keys}')
    judge("contest", "add", path, "--data", site.data)
    if rival:
        assert site.upload(slug, site.add_user(f"rival-{slug}")["token"], *rival)[0] == 201
    return f"{site.url}/contests/{slug}", site.add_user(f"ann-{slug}")["token"]


def test_from_the_rules_to_a_loss_in_a_debugger(site, monkeypatch):
    keys = f"submissions_per_day = 7\nsettings = {{rounds = 3}}\n{LIVE}"
    address, token = open_contest(site, "cup", "duragonball", keys, ("bot.js", always("attack").encode()))
    assert "logged in to The cup as ann-cup" in judge("login", address, "--token", token).stdout
    assert stat.S_IMODE(logins_path().stat().st_mode) == 0o600
    rules = judge("rules").stdout
    assert "You may submit 7 times a day" in rules and "$" not in rules
    assert judge_json("rules", address)["text"].strip() in rules

    judge("new", address)
    monkeypatch.chdir("cup")
    assert Path("RULES.md").read_text() == rules
    assert all(each in Path("AGENTS.md").read_text() for each in ("7 times a day", "`rounds`: 3"))
    assert not any(token in path.read_text() for path in Path().rglob("*") if path.is_file())
    played = judge("play", "duragonball", "bot.py", "house:random", "--replay", "home.replay")
    assert "These settings are from judge-project.toml: rounds." in played.stderr
    assert botjudge.read_replay("home.replay").settings["rounds"] == 3
    first = judge_json("submit", "--note", "The starter", "--wait")
    assert (first["progress"]["state"], first["progress"]["standing"]["version"]) == ("ready", 1)

    Path("bot.py").write_text(CHARGER)
    assert "Your bot lost." in judge("submit", "--against", "house:charger").stdout
    assert "has this version's matches" in judge("submit", "bot.py", "--note", "Charges", "--wait").stdout
    standings = judge_json("standings")
    assert standings == site.standings("cup") and standings["complete"]
    own = standings["standings"][1]
    assert (own["name"], own["version"], own["pending"], own["losses"]) == ("ann-cup", 2, 0, 2)
    assert re.search(r"2 +ann-cup +2 ", judge("standings").stdout)
    old, new = judge_json("versions")["versions"]
    assert [old["note"], new["note"], new["file"]] == ["The starter", "Charges", "bot.py"]
    assert new["digest"] == hashlib.sha256(CHARGER.encode()).hexdigest()
    assert new["record"] == {"matches": 2, "wins": 0, "draws": 0, "losses": 2, "faults": 0}
    assert re.search(
        rf"2 +in play +bot.py +{new['digest'][:8]} +2 +0-0-2 +0 +Charges", judge("versions").stdout
    )

    loss, _ = judge_json("matches", "--lost", "--out", "losses")["matches"]
    assert loss["replay"] == f"losses/{loss['name']}.replay"
    assert "[move 2] moves so far: 1" in Path(loss["log"]).read_text()
    assert loss["address"] in judge("matches").stdout
    text = judge("view", loss["replay"], "--format", "text").stdout
    assert f'Seat {loss["seat"]} (ann-cup), move 2: "charge"\n    | moves so far: 1\n' in text
    assert judge("view", loss["address"], "--format", "text").stdout == text
    assert judge_json("view", loss["address"]) == {"path": f"{loss['name']}.html"}
    assert judge_json("verify", loss["address"])["ok"]
    assert judge_json("reproduce", loss["address"], new["address"])["same_program"]
    Path("fixed.py").write_text(CHARGER.replace('"charge"', '"block"'))
    assert "Move 1 differs" in judge("reproduce", loss["replay"], "fixed.py", status=1).stdout
    debugging = ["reproduce", loss["replay"], "bot.py", "--debug", 2, "--no-sandbox"]
    assert "(Pdb) ('seen', 1)" in judge(*debugging, input="p 'seen', len(history)\nq\n").stdout

    assert judge_json("submit", old["address"])["digest"] == old["digest"]
    judge("logout")
    assert token not in logins_path().read_text()
    assert "not logged in" in judge("versions", status=2).stderr
    assert site.request("/api/v1/account", token)[0] == 200  # its owner made it, and may use it elsewhere


def test_a_login_is_approved_in_a_browser_on_a_private_site(tmp_path, new_page):
    with Server(tmp_path / "data", "--private") as site:
        site.add_contest(f'slug = "cup"\ngame = "duragonball"\nagents_md = false\n{LIVE}')
        account = site.add_user("boss", is_organizer=True)
        address = f"{site.url}/contests/cup"
        assert "judge login" in judge("rules", address, status=2).stderr
        with start_judge("login", address, stdout=subprocess.PIPE, text=True) as process:
            try:
                code = re.search(r"code (\S+):", process.stdout.readline())[1]
                link = (process.stdout.readline() + process.stdout.readline()).strip()
                page = new_page()
                page.goto(link)
                page.get_by_label("E-mail address").fill(account["email"])
                page.get_by_label("Password").fill(account["password"])
                page.get_by_role("button", name="Sign in").click()
                assert page.locator("#user-code").inner_text() == code
                page.get_by_role("button", name="Approve").click()
                assert process.wait(60) == 0
            finally:
                process.kill()
        page.reload()
        assert f"login {code}" in page.inner_text("main")
        files = judge_json("new", address, "--language", "js")["files"]
        assert "bot.js" in files and "AGENTS.md" not in files
        token = json.loads(logins_path().read_text())["servers"][site.url]["token"]
        wheel = site.request("/api/v1/requirements.txt", token)[1].decode().strip()
        assert site.request(wheel.removeprefix(site.url))[1].startswith(b"PK")
        judge("logout")
        assert site.request("/api/v1/account", token)[0] == 401


def test_a_game_that_hides_cards_gives_each_bot_its_own_part(site):
    game = "openspiel.kuhn_poker"
    starter = judge_json("new", game)["path"]
    address, token = open_contest(site, "poker", game, rival=("bot.py", Path(starter).read_bytes()))
    judge("login", address, "--token", "-", input=f"{token}\n")
    judge("submit", starter, "--wait")
    match = judge_json("matches", "--limit", 1, "--out", ".")["matches"][0]
    replay = replays.unpack(Path(match["replay"]).read_bytes())
    assert (replay.only_seat, replay.match.seed, replay.moves) == (match["seat"] - 1, 0, [])
    steps = judge_json("view", match["replay"], "--format", "text")["steps"]
    assert {each["seat"] for each in steps if "seat" in each} == {match["seat"]}
    assert any("ann-poker" in each.get("caption", "") for each in steps)
    assert "as recorded" in judge("reproduce", match["address"], starter).stdout
    judge("view", match["replay"])


def test_waiting_covers_the_baselines_and_an_illegal_move_in_a_hidden_game_is_reproduced(site):
    keys = f'baselines = ["house:random", "house:honest"]\nsettings = {{games = 5}}\n{LIVE}'
    address, token = open_contest(site, "slip", "openspiel.kuhn_poker", keys)
    judge("login", address, "--token", token)
    slips = (
        "sum(range(20_000_000))\ndef think(turn):\n    return 99 if turn['game'] == 4 else turn['actions'][0]"
    )
    Path("slips.py").write_text(slips)
    assert "Matches in which it failed: 4." in judge("submit", "slips.py", "--wait").stdout
    assert "change no rank" in judge("rules").stdout
    replay = judge_json("matches", "--limit", 1, "--out", ".")["matches"][0]["replay"]
    assert "as recorded" in judge("reproduce", replay, "slips.py").stdout
    Path("fixed.py").write_text(slips.replace("99", "0"))
    assert judge_json("reproduce", replay, "fixed.py", status=1)["first_difference"]["now"] == 0
    assert "fixed.py: This is not a replay" in judge("reproduce", "fixed.py", replay, status=2).stderr


def test_a_project_of_an_uploaded_game_has_its_files(site, tmp_path, monkeypatch):
    judge("game", "add", folder_of(tmp_path, **{"referee.py": HIGHER}), "--data", site.data)
    address, token = open_contest(site, "duel", "duel", rival=("bot.py", b"def think(*_):\n    return 1"))
    monkeypatch.setenv("JUDGE_CONTEST", address)
    monkeypatch.setenv("JUDGE_TOKEN", token)
    assert "duel-for-bots.zip" in judge_json("new", address, "--out", ".")["files"]
    assert "judge play" not in Path("AGENTS.md").read_text()
    Path("bot.py").write_text("def think(*_):\n    return 0")
    judge("submit", "bot.py", "--wait")
    loss = judge_json("matches", "--lost")["matches"][0]
    assert "move 1: 0" in judge("view", loss["address"], "--format", "text").stdout.lower()
    assert "as recorded" in judge("reproduce", loss["address"], "bot.py", "--game", address).stdout


def test_a_contest_of_answer_files_comes_with_its_cases(site):
    keys = 'publish = "live"\nstages = [{format = "marathon", examples = 2, output_only = true}]'
    address, token = open_contest(site, "answers", "snake", keys)
    judge("login", address, "--token", token)
    assert "Put your entry in answers." in judge("new", address, "--out", ".").stdout
    Path("answers").mkdir()
    with zipfile.ZipFile("cases.zip") as cases:
        case = cases.read("0001.in")
    Path("answers/1.out").write_bytes(subprocess.check_output([sys.executable, "bot.py"], input=case))
    assert judge_json("submit", "--wait")["progress"]["state"] == "ready"
    worst, best = judge_json("matches", "--lost")["matches"]
    assert (worst["verdict"] != "ok", best["scores"]) == (True, [1179])


def test_a_token_goes_only_to_its_own_server(site, monkeypatch):
    address, token = open_contest(site, "home", "duragonball")
    judge("login", address, "--token", token)
    assert judge_json("versions") == {"versions": []}
    # The same server under another name stands for a stranger's, and would accept the token.
    other = address.replace("127.0.0.1", "localhost")
    Path("judge-project.toml").write_text(f'contest = "{other}"\ngame = "duragonball"\nbot = "../secret"')
    monkeypatch.setenv("JUDGE_TOKEN", token)
    assert "not logged in" in judge("versions", status=2).stderr
    assert "is not sent" in judge("versions", "--token", token, status=2).stderr
    assert judge_json("versions", "--to", other) == {"versions": []}  # as typed, with the variable
    monkeypatch.setenv("JUDGE_CONTEST", address)
    assert "not logged in" in judge("versions", "--to", other, status=2).stderr
    upload = other.replace("contests/home", "submissions/1")
    assert "Send your API token" in judge("view", upload, status=2).stderr
    assert "inside the project's folder" in judge("submit", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["standings"], "No contest is chosen"),
        (["login", "cup"], "Give a contest's page"),
        (["login", "SITE/contests/cup", "--token", "wrong"], "That API token is wrong"),
        (["rules", "SITE/contests/missing"], "There is no such contest"),
        (["view", "SITE/contests/cup"], "is not the address of a replay"),
        (["play", "duragonball", "SITE/bot.py", "house:random"], "is not the address of a bot"),
        (["verify", "missing.replay"], "missing.replay"),
    ],
)
def test_a_wrong_call_names_its_cause(site, arguments, words):
    assert words in judge(*(each.replace("SITE", site.url) for each in arguments), status=2).stderr
    assert not logins_path().exists()


@pytest.mark.parametrize("game", ["monopoly", "snake"])
def test_a_new_project_plays_at_home_and_replaces_no_file(site, game, monkeypatch):
    address, _ = open_contest(site, game, game, keys="settings = {memory_mb = 700}\n")
    command = judge_json("new", address)["play"]
    monkeypatch.chdir(game)
    assert tomllib.loads(Path("judge-project.toml").read_text())["settings"]["memory_mb"] == 700
    short = ["--set", "deals=1"] if game == "monopoly" else []
    assert "judge-project.toml: memory_mb." in judge(*command.split()[1:], *short).stderr
    Path("bot.py").write_text("mine")
    assert "is there already" in judge("new", address, "--out", ".", status=2).stderr
    assert Path("bot.py").read_text() == "mine"


def test_the_workflows_script_submits_with_the_servers_own_judge(site, tmp_path):
    address, token = open_contest(site, "pushed", "duragonball")
    judge("new", address, "--out", ".")
    step = yaml.safe_load(Path(".github/workflows/submit.yml").read_text())["jobs"]["submit"]["steps"][-1]
    job = yaml.safe_load(Path(".gitlab-ci.yml").read_text())["submit"]
    assert job["script"] == [step["run"]]
    assert step["env"]["JUDGE_CONTEST"] == job["variables"]["JUDGE_CONTEST"] == address
    subject = '--Fix "$(echo quoting)"'
    subprocess.run(["git", "init", "--quiet"], check=True)
    author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    subprocess.run(["git", *author, "commit", "--quiet", "--allow-empty", "-m", subject], check=True)
    tools = borrowing_environment(tmp_path / "runner")
    env = {"PATH": f"{tools}:{os.defpath}", "JUDGE_CONTEST": address, "JUDGE_TOKEN": token}
    env |= {"PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1", "HOME": str(tmp_path)}
    subprocess.run(["bash", "-e", "-c", step["run"]], env=env, check=True)
    (version,) = judge_json("versions", "--to", address, "--token", token)["versions"]
    assert version["active"] and version["note"].endswith(subject)


def borrowing_environment(folder):
    """A Python without judge, which borrows the dependencies of this one."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"
