"""Games whose referee is a program: at the command line, and uploaded at the desk."""

import io
import json
import re
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from judge.archive import packing
from judge.errors import InputError, RefereeFault
from judge.matches import replays
from judge.matches.folders.bundles import read_path, read_zip
from judge.matches.folders.game import game_of
from judge.matches.values import RUNNABLE
from judge.plugins import conformance, scaffold
from judge.work.remote.client import RemoteExecutor
from judge.workbench.lineup import open_game
from tests.submissions.test_uploads import zipped
from tests.support import judge, judge_json, play_folder, verdicts
from tests.world import World, text_of

HEAD = 'name = "duel"\nseats = 2\n[referee]\nsource = "referee.py"\n'
START = (
    "import json, sys\ndef say(**line): print(json.dumps(line), flush=True)\ntable = json.loads(input())\n"
)
HIGHER = (
    START
    + """say(ask=[{"seat": seat, "args": []} for seat in (0, 1)])
moves = [json.loads(input()).get("move", 0) for seat in (0, 1)]
say(show={"caption": f"They say {moves}."})
say(scores=moves)
"""
)


def says(value):
    return f"function think() {{ return {json.dumps(value)}; }}"


def folder_of(tmp_path, **files):
    folder = tmp_path / "duel"
    for name, text in {"game.toml": HEAD, "rules.md": "Say a number.", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def zip_of(folder):
    return Path(shutil.make_archive(folder.parent / "upload", "zip", folder.parent, folder.name)).read_bytes()


def upload(world, folder):
    return world.upload_game(zip_of(folder))


def create(world, game="duel", **keys):
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"slug": "cup", "game": game, **keys}.items()]
    world.organizer.do("/desk/import", file=(io.BytesIO("\n".join(lines).encode()), "cup.toml"))


@pytest.mark.parametrize("language", ["python", "cpp"])
def test_a_new_game_folder_plays_and_replays_by_its_path(language, tmp_path):
    judge("new-game", "dice", "--language", language, cwd=tmp_path)
    written = judge_json("new", "dice", "--language", "js", cwd=tmp_path)
    played = judge_json(
        *written["play"].split()[1:], "--set", "turns=3", "--replay", "a.replay", cwd=tmp_path
    )
    assert [seat["faults"] for seat in played["seats"]] == [[], []]
    assert judge_json("reproduce", "a.replay", "bot.js", "--seat", 1, "--game", "dice", cwd=tmp_path)["moves"]
    assert "--game" not in judge("view", "a.replay", "--game", "dice", cwd=tmp_path).stderr
    assert "add --game" in judge("view", "a.replay", cwd=tmp_path).stderr
    assert (tmp_path / "a.html").read_text().count(", and has ") == 6

    replay = replays.unpack((tmp_path / "a.replay").read_bytes())
    (tmp_path / "forged.replay").write_bytes(replace(replay, scores=(500, 0), ranks=(1, 2)).sealed().pack())
    assert "--game" in judge_json("verify", "forged.replay", cwd=tmp_path)["unproved"][0]
    assert "scores" in judge("verify", "forged.replay", "--game", "dice", cwd=tmp_path, status=1).stdout
    assert "--game" not in str(judge_json("verify", "a.replay", "--game", "dice", cwd=tmp_path)["unproved"])
    (tmp_path / "dice" / "notes.txt").write_text("Another version.")
    refusal = judge("verify", "a.replay", "--game", "dice", cwd=tmp_path, status=2).stderr
    assert f"the version that played has {replay.match.referee[:8]}." in refusal


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("export const frameMs=;", "line 2: SyntaxError: Unexpected token ';'"),
        ("let a; let a;", "already been declared"),
        ("throw new Error('It was run.'); export function mount() {}", None),
    ],
)
def test_the_kit_parses_a_viewer_without_running_it(script, words, tmp_path, arena, monkeypatch):
    scaffold.write_folder("dice", tmp_path / "dice", "python")
    (tmp_path / "dice" / "viewer.js").write_text(f"// A viewer\n{script}")
    monkeypatch.setattr(conformance, "CHECKS", [conformance.has_no_syntax_error_in_its_viewer])
    ((_, problem),) = conformance.run(open_game(str(tmp_path / "dice")), arena)
    if words:
        assert "viewer.js" in problem and words in problem
    else:
        assert problem is None


def test_the_kit_passes_the_example_and_finds_a_referee_that_trusts_moves(tmp_path):
    folder = tmp_path / "dice"
    scaffold.write_folder("dice", folder, "python")
    assert judge_json("check-game", folder)["ok"]
    (referee := folder / "referee.py").write_text(
        referee.read_text().replace('["move"] ==', '["move"].lower() ==')
    )
    failed = [each for each in judge_json("check-game", folder, status=1)["checks"] if not each["ok"]]
    assert [each["check"] for each in failed] == ["It refuses forged moves."]
    assert "has no attribute 'lower'" in failed[0]["problem"]


def test_a_text_protocol_with_a_refused_answer(arena, tmp_path):
    referee = (
        START
        + """say(tell=0, text="hello")
say(ask=[{"seat": 0, "text": "two lines", "lines": 2}, {"seat": 1, "text": "one"}])
first, second = json.loads(input()), json.loads(input())
say(invalid=1, reason=f"{second['move']} is no move.")
say(scores=[int(first == {"move": "hello\\ntwo lines"}), 0])
"""
    )
    folder = folder_of(tmp_path, **{"game.toml": 'style = "program"\n' + HEAD, "referee.py": referee})
    echo = ("bot.py", "while True: print(input(), end='\\r\\n')")
    result = play_folder(arena, folder, echo, echo)
    assert (result.scores, verdicts(result, 0), verdicts(result, 1)) == ((1, 0), [], ["invalid_move"])
    assert (result.seats[1].faults[0].detail, result.seats[1].legal_moves) == ("one is no move.", 0)


@pytest.mark.parametrize(
    ("referee", "words"),
    [
        ("def (", "did not build"),
        (START + "1 / 0", "ZeroDivisionError"),
        (START + "print('thinking...')", r"wrote 'thinking\.\.\.'.*stderr"),
        (START + "say(scores=[1])", "There are 2 seats"),
        (START + "say(score=[1, 2])", "unknown field `score`"),
        (START + "say(ask=[{'seat': 2, 'args': []}])", "Seats count from 0"),
        (START + "say(ask=[{'seat': 0, 'args': []}] * 2)", "each once"),
        (START + "say(ask=[{'seat': 0, 'text': 'x'}])", 'needs "args"'),
        (START + "while True: pass", "cpu_s"),
        (START + "x = bytearray(200 << 20)\ninput()", "memory"),
        (START + "import socket; socket.socket()", "tried to"),
    ],
)
def test_a_referees_failure_is_no_bots_fault(arena, tmp_path, referee, words):
    folder = folder_of(tmp_path, **{"game.toml": HEAD + "cpu_s = 1\nmemory_mb = 100", "referee.py": referee})
    with pytest.raises(RefereeFault, match=re.compile(words, re.S)):
        play_folder(arena, folder, ("a.js", says(1)), ("b.js", says(2)))


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        (HEAD.replace("seats", "seat"), "Did you mean 'seats'"),
        (HEAD.replace("2", "[3, 2]"), "fewest and the most"),
        (HEAD.replace('"duel"', '"My Game"'), "will not do"),
        (HEAD.replace("referee.py", "../x.py"), "not in the folder"),
        (HEAD.replace("[referee]", "[scorer]") + "score = 'Score (.*)'", "It needs a"),
        (HEAD + "arguments = ['{size}']", "They may have"),
        (HEAD + "[settings]\nsize = { default = 9, max = 5 }", "size"),
        (HEAD + "[question]\narguments = {}\nanswer = 'x'\nchoices = 'moves'", "none of its arguments"),
    ],
)
def test_a_manifest_that_cannot_be_played_says_why(tmp_path, manifest, words):
    with pytest.raises(InputError, match=words):
        read_path(folder_of(tmp_path, **{"game.toml": manifest, "referee.py": HIGHER}))


def test_a_game_is_the_same_however_it_was_saved_and_packed(tmp_path):
    clean = read_path(folder_of(tmp_path, **{"referee.py": HIGHER}))
    windows = {
        f"my game/{name}": data.decode()
        .replace("\n", "\r\n")
        .encode("utf-8-sig" if "." in name else "utf-16")
        for name, data in clean.files.items()
    }
    windows |= {"__MACOSX/._game.toml": b"\0", "my game/.DS_Store": b"\0", "my game/try.replay": b"\0"}
    assert read_zip(io.BytesIO(zipped(windows))) == clean
    reworded = read_path(folder_of(tmp_path, **{"rules.md": "Say more.", "house/one.js": says(1)}))
    assert reworded != clean and game_of(reworded).digest == game_of(clean).digest


def test_a_cpp_referee_goes_from_upload_to_archive_on_redis_workers(cluster, tmp_path):
    cluster.start_redis()
    cluster.start_worker(with_compilers=True)
    scaffold.write_folder("dice", tmp_path / "dice", "cpp")
    with closing(RemoteExecutor(cluster.url)) as executor:
        world = World(tmp_path / "data", executor)
        assert "The check Passed Start a contest" in text_of(upload(world, tmp_path / "dice"))
        assert world.organizer.press("/desk/new?game=dice", slug="cup").status_code == 302
        starter = world.stranger.api("/contests/cup/rules").json["languages"][0]["starter"]
        holds = 'function think(pot) { return pot >= 20 ? "hold" : "roll"; }'
        ids = world.enter(
            ann=holds, bob=says("roll"), cy=(starter.rpartition("/")[2], world.stranger.get(starter).data)
        )
        refused = world.enter(dan=says("jump"))["dan"]
        world.settle()
        assert 'must return "roll" or "hold"' in world.person("dan").submission(refused)["message"]
        RUNNABLE.clear()
        frames = world.person("ann").get(f"/submissions/{ids['ann']}/replay.json").json["frames"]
        ends_of_turns = [frame for frame in frames if "and has" in frame["caption"]]
        assert len(ends_of_turns) == 20 and "{0}" in frames[0]["caption"]
        assert "1 s" in world.person("ann").text(f"/submissions/{ids['ann']}/report")
        world.finish()
        assert world.names()[-1] == "bob"
        (path := tmp_path / "cup.zip").write_bytes(world.archive(sources="1"))
    assert not RUNNABLE  # no page ran it
    assert "--game" in judge_json("verify", path)["unproved"][0]
    with zipfile.ZipFile(path) as archive, packing.Reader(path) as reader:
        game = archive.extract(f"sources/game-{reader.manifest.stages[0].game.digest[:7]}.zip", tmp_path)
    assert "--game" not in str(judge_json("verify", path, "--game", game)["unproved"])


def test_a_new_version_is_a_rejudge_and_old_replays_keep_their_viewer(world, tmp_path):
    folder = folder_of(tmp_path, **{"referee.py": HIGHER, "viewer.js": "// first"})
    upload(world, folder)
    create(world, publish="live")
    assert "here already, as version 1" in upload(world, folder).text
    ids = world.enter(low=says(1), high=says(2))
    world.settle()
    assert world.names() == ["high", "low"]
    assert "against itself" in world.person("low").text(f"/submissions/{ids['low']}")
    old = f"/contests/cup/matches/{world.db.value('SELECT key FROM results')}"

    assert "rejudged" not in upload(world, folder_of(tmp_path, **{"rules.md": "Be modest."})).text
    assert "Be modest." in world.stranger.text("/contests/cup/rules")
    lower = HIGHER.replace("scores=moves", "scores=[-each for each in moves]")
    changes = {"referee.py": lower, "viewer.js": "// second", "game.toml": HEAD + "[settings]\nsize = 3"}
    assert "being rejudged" in upload(world, folder_of(tmp_path, **changes)).text
    world.restart()
    world.enter(late=says(3))
    world.settle()
    assert world.names() == ["late", "high", "low"]
    assert "the game's version from 2 to 3" in world.organizer.text("/contests/cup/desk")
    world.organizer.do("/contests/cup/desk/rejudge/apply")
    world.settle()
    assert (world.names(), world.contest().config.settings["size"]) == (["low", "high", "late"], 3)

    viewer = re.search(r'data-viewer="([^"]+)"', world.organizer.get(old).text)[1]
    assert world.stranger.get(viewer).text == "// first"
    assert world.stranger.get("/games/duel/viewer.js").text == "// second"
    assert "They say" in world.organizer.get(f"{old}/replay.json").text
    three_seats = zip_of(folder_of(tmp_path, **{"game.toml": HEAD.replace("2", "3")}))
    refusal = world.organizer.post("/desk/games", file=(io.BytesIO(three_seats), "duel.zip"))
    assert "seats cannot change" in text_of(refusal)


def test_a_broken_referee_is_named_at_the_desk_and_a_mended_one_takes_the_waiting_uploads(world, tmp_path):
    fails_on_one = HIGHER.replace("scores=moves", "scores=[1 / (each - 1) for each in moves]")
    upload(world, folder_of(tmp_path, **{"referee.py": fails_on_one}))
    create(world)
    id = world.enter(ann=says(1))["ann"]
    world.settle()
    assert world.person("ann").submission(id)["status"] in ("queued", "checking")
    assert "ZeroDivisionError" in world.organizer.text("/contests/cup/desk")
    assert "from now on" in upload(world, folder_of(tmp_path, **{"referee.py": HIGHER})).text
    world.settle()
    assert world.person("ann").submission(id)["status"] == "accepted"


def test_views_and_private_house_bots_are_kept_from_entrants(world, tmp_path):
    referee = HIGHER.replace(
        'say(show={"caption": f"They say {moves}."})', 'say(show="ALL", views=["A", "B"])'
    )
    top = 'has_hidden_information = true\nis_public = true\nprivate_house_bots = ["boss"]\n'
    files = {
        "game.toml": top + HEAD,
        "referee.py": referee,
        "house/boss/main.js": says(9),
        "house/random.js": says(1),
    }
    upload(world, folder_of(tmp_path, **files))
    create(world)
    id = world.person("ann").submit(says(2), practice="1", against="boss")
    world.settle()
    assert world.person("ann").get(f"/submissions/{id}/replay.json").json["frames"] == ["A"]
    assert world.organizer.get(f"/submissions/{id}/replay.json").json["frames"] == ["ALL"]
    assert world.person("ann").get(f"/submissions/{id}/replay.gz").status_code == 403
    link = re.search(r'href="([^"]+game\.zip)"', world.stranger.get("/contests/cup/install").text)[1]
    handed_out = read_zip(io.BytesIO(world.stranger.get(link).data))
    assert [name for name in handed_out.files if name.startswith("house")] == ["house/random.js"]
    upload(world, folder_of(tmp_path, **{"game.toml": "has_hidden_information = true\n" + HEAD}))
    assert (
        world.stranger.get(link).status_code == world.stranger.get("/games/duel/game.zip").status_code == 404
    )


def test_a_contest_file_may_name_its_game_by_a_path(tmp_path):
    folder_of(tmp_path, **{"referee.py": HIGHER})
    (file := tmp_path / "cup.toml").write_text('slug = "cup"\ngame = "./duel"\n[settings]\nthink_s = 0')
    assert "think_s" in judge("contest", "add", file, "--data", tmp_path / "data", status=2).stderr
    file.write_text('slug = "cup"\ngame = "./duel"')
    judge("contest", "add", file, "--data", tmp_path / "data")
    assert judge_json("contest", "list", "--data", tmp_path / "data")["contests"][0]["game"] == "duel"


@pytest.mark.parametrize("megabytes", [201, 210])
def test_a_game_past_the_limit_is_told_its_own(world, megabytes):
    refusal = world.organizer.post("/desk/games", file=(io.BytesIO(bytes(megabytes << 20)), "duel.zip"))
    assert "The game is too large: the limit is 200 MB." in text_of(refusal)
