"""judge export and judge verify, and the proof that a contest shows."""

import gzip
import hashlib
import io
import json
import zipfile

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from judge.archive import checking, packing
from judge.archive.collecting import collect
from judge.errors import InputError
from judge.matches import replays
from judge.work import cores
from tests.support import judge, judge_json, play
from tests.world import World, always, charges_to, house
from web.archive.writing import write_archive

LOGS = 'function think(hp, mp) { console.log("a private " + "remark"); return mp > 1 ? "attack" : "charge"; }'
NAME = "<b>이름</b>"


@pytest.fixture(scope="module")
def finished(tmp_path_factory, executor):
    """With a resubmission, a withdrawal before the draw and a disqualification after it."""
    world = World(tmp_path_factory.mktemp("archive") / "data", executor)
    world.set_time("2026-01-10 10:00")  # in the past, since the command goes by the real clock
    stages = [{"format": "league", "advance": 4}, {"format": "knockout"}]
    world.add_contest(stages=stages, settings={"rounds": 3}, publish="live")
    world.enter(ann=always("block"), bob=LOGS, cy=house("predictor"), di=house("random"), ed=charges_to(3))
    world.enter(**{NAME: always("attack")}, ann=charges_to(1))
    world.close()
    leader, second = (world.person(row["name"]) for row in world.hidden_standings()[:2])
    leader.do("/contests/cup/withdraw")
    world.now += 1
    world.settle()
    world.organizer.do("/contests/cup/desk/stages/1/start")
    world.now += 1
    world.organizer.do(
        f"/contests/cup/desk/entrants/{second.entrant().id}/disqualify", reason="a private reason"
    )
    world.settle()
    world.before_the_end = world.stranger.api("/contests/cup").json
    world.refusal = judge("export", "cup", "--data", world.folder, status=2).stderr
    world.organizer.do("/contests/cup/desk/stages/1/reveal")
    world.archive_file = world.folder.with_name("cup.zip")
    judge("export", "cup", world.archive_file, "--sources", "--data", world.folder)
    return world


def files_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def flaw_of(path, secret_hash=None, digest=None):
    with packing.Reader(path) as archive:
        return checking.first_flaw(archive, secret_hash, digest)


def test_the_secret_is_promised_first_and_shown_last(finished):
    before, after = finished.before_the_end, finished.stranger.api("/contests/cup").json
    assert (before["secret"], before["digest"]) == (None, None)
    assert "is not over" in finished.refusal
    assert hashlib.sha256(after["secret"].encode()).hexdigest() == before["secret_hash"]
    assert after["digest"] in finished.stranger.text("/contests/cup")
    found = judge_json(
        "verify", finished.archive_file, "--secret-hash", before["secret_hash"], "--digest", after["digest"]
    )
    assert (found["ok"], found["matches"] > 30) == (True, True)
    assert "cannot prove" in judge("verify", finished.archive_file).stdout
    assert "that you gave" in judge("verify", finished.archive_file, "--digest", "0" * 64, status=1).stdout
    assert "that you gave" in flaw_of(finished.archive_file, secret_hash="0" * 64)


def test_nothing_private_is_in_it(finished):
    files = files_of(finished.archive())
    text = b"".join(
        gzip.decompress(data) if name.endswith(".replay") else data for name, data in files.items()
    )
    assert b"bob" in text
    for private in (b"@example.org", b"a private", b'console.log("a'):
        assert private not in text
    assert not [name for name in files if name.startswith("sources/")]
    with_sources = files_of(finished.archive_file.read_bytes())
    sources = [files_of(data) for name, data in with_sources.items() if name.startswith("sources/")]
    assert {"main.js": LOGS.encode()} in sources


def change_replay(change, reseal=True):
    def forge(manifest, files):
        name = f"replays/{manifest['stages'][0]['matches'][0]['key']}.replay"
        replay = change(replays.unpack(files[name]))
        files[name] = (replay.sealed() if reseal else replay).pack()

    return forge


def harmlessly_other(replay):
    """A legal move that leaves the result as it was."""
    for index, move in reversed(list(enumerate(replay.moves))):
        for other in {"attack", "block", "charge"} - {move}:
            forged = replace(replay, moves=[*replay.moves[:index], other, *replay.moves[index + 1 :]])
            if not replays.first_flaw(forged.sealed()):
                return forged
    raise AssertionError("every move matters")


def swap_first_rows(manifest, files):
    first, second = manifest["stages"][0]["standings"]["rows"][:2]
    first["player"], second["player"] = second["player"], first["player"]


def drop_a_knockout_match(manifest, files):
    del files[f"replays/{manifest['stages'][1]['matches'].pop()['key']}.replay"]


def drop_an_entrant(manifest, files):
    manifest["roster"] = [each for each in manifest["roster"] if each["kind"] != "disqualify"]


def swap_a_source(manifest, files):
    first, second = [name for name in files if name.startswith("sources/")][:2]
    files[first], manifest["files"][first] = files[second], manifest["files"][second]


FORGERIES = {
    "breaks the rules": change_replay(lambda replay: replace(replay, moves=["fly", *replay.moves[1:]])),
    "fit its checksum": change_replay(harmlessly_other, reseal=False),
    "do not have the digest": change_replay(harmlessly_other),
    "give the scores": change_replay(lambda replay: replace(replay, scores=(9, 0))),
    "has the seed 7": change_replay(lambda replay: replace(replay, match=replace(replay.match, seed=7))),
    "is missing: there is no": lambda manifest, files: files.pop(
        next(name for name in files if "replays/" in name)
    ),
    "knockout: The match": drop_a_knockout_match,
    "The matches rank": swap_first_rows,
    "points of": lambda manifest, files: manifest["stages"][0]["standings"]["rows"][0]["figures"].update(
        points=99
    ),
    "Its draw": lambda manifest, files: manifest["stages"][1]["standings"]["details"][0]["sides"].reverse(),
    "Those who went on": lambda manifest, files: manifest["stages"][1]["qualified"].reverse(),
    "had a bot in time": drop_an_entrant,
    "last version": lambda manifest, files: manifest["roster"][0].update(
        at=manifest["stages"][0]["deadline"] - 0.1
    ),
    "the hash that was published": lambda manifest, files: manifest.update(secret="0" * 64),
    "index.html was changed": lambda manifest, files: files.update({"index.html": b"ann won"}),
    "is not the program": swap_a_source,
}


@pytest.mark.parametrize("words", FORGERIES)
def test_a_forgery_is_named(finished, tmp_path, words):
    files = files_of(finished.archive_file.read_bytes())
    manifest = json.loads(files["contest.json"])
    FORGERIES[words](manifest, files)
    assert words in flaw_of(zipped(tmp_path / "forged.zip", files | {"contest.json": json.dumps(manifest)}))


def leaves(value, path=()):
    items = (
        value.items() if isinstance(value, dict) else enumerate(value[:2]) if isinstance(value, list) else ()
    )
    yield path
    for key, item in list(items)[:20]:
        yield from leaves(item, (*path, key))


def test_no_value_in_the_manifest_can_crash_the_check(finished, tmp_path):
    with zipfile.ZipFile(finished.archive_file) as archive:
        archive.extractall(tmp_path)
    original = (tmp_path / "contest.json").read_text()
    paths = [path for path in leaves(json.loads(original)) if path and path[0] != "files"]
    refused = 0
    for number, (*parents, last) in enumerate(paths):
        holder = manifest = json.loads(original)
        for key in parents:
            holder = holder[key]
        holder[last] = {int: 10**6 * (-1) ** number, str: "../x", list: [], dict: {}}.get(
            type(holder[last]), 0
        )
        (tmp_path / "contest.json").write_text(json.dumps(manifest))
        try:
            refused += bool(flaw_of(tmp_path))
        except InputError:
            refused += 1
    assert refused > 0.7 * len(paths)


def test_a_damaged_or_oversized_file_is_one_clear_message(finished, tmp_path):
    data, files = finished.archive_file.read_bytes(), files_of(finished.archive_file.read_bytes())
    replay = next(name for name in files if name.endswith(".replay"))
    (tmp_path / "short.zip").write_bytes(data[: len(data) // 2])
    (tmp_path / "bomb.replay").write_bytes(gzip.compress(bytes(65 << 20), 1))
    cases = {
        "is damaged": tmp_path / "short.zip",
        "no contest.json": zipped(tmp_path / "other.zip", {"run.py": "open('ran', 'w')"}),
        "the limit is 20 MB": zipped(tmp_path / "big.zip", files | {replay: bytes(21 << 20)}),
        "newer version": zipped(tmp_path / "new.zip", {"contest.json": '{"format": 99}'}),
        "the limit is 64 MB": tmp_path / "bomb.replay",
    }
    for words, path in cases.items():
        assert words in judge("verify", path, status=2, cwd=tmp_path).stderr
    assert not (tmp_path / "ran").exists()


def test_a_single_replay_with_any_change_does_not_hold(arena, tmp_path):
    replay = replays.unpack(play(arena, "duragonball", "house:random", "house:predictor").replay)
    changed = [
        harmlessly_other(replay),
        replace(replay, match=replace(replay.match, seed=2)),
        replace(replay, scores=(6, 5)),
    ]
    assert all(map(replays.first_flaw, [*changed, replace(replay, moves=replay.moves[:-1])]))
    (tmp_path / "match.replay").write_bytes(changed[0].pack())
    assert judge_json("verify", tmp_path / "match.replay", status=1)["ok"] is False


def test_a_replay_holds_however_its_json_is_laid_out(arena):
    result = play(arena, "monopoly", *["house:random"] * 4, deals=1)
    text = json.dumps(json.loads(replays.gunzip(result.replay)), sort_keys=True, indent=2)
    assert replays.first_flaw(replays.unpack(text.encode())) is None


def test_unpacked_it_is_a_site_that_needs_no_server(finished, tmp_path, new_page):
    with zipfile.ZipFile(finished.archive_file) as archive:
        archive.extractall(tmp_path)
    assert flaw_of(tmp_path) is None
    page = new_page()
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_role("link", name=NAME).first.click()
    page.get_by_role("link", name=" v ").first.click()
    page.get_by_label("Position").press("End")
    expect(page.locator(".player-caption")).to_contain_text("match")


@pytest.mark.parametrize(
    ("game", "settings", "stages"),
    [
        (
            "monopoly",
            {"deals": 1},
            [
                {"format": "tables", "games": 2, "open_games": 1, "advance": 1},
                {"format": "tables", "games": 1},
            ],
        ),
        (
            "paperio",
            {"ticks": 30},
            [{"format": "tables", "games": 1, "open_games": 1}, {"format": "knockout", "best_of": [1]}],
        ),
        ("reversi", {"size": 4}, [{"format": "league"}, {"format": "knockout", "best_of": [2]}]),
        ("snake", {}, [{"format": "marathon", "examples": 0, "provisional": 1, "system": 5}]),
        (
            "snake",
            {},
            [
                {
                    "format": "marathon",
                    "examples": 1,
                    "first_seed": 0,
                    "provisional": 1,
                    "system": 2,
                    "rank_by": "score",
                }
            ],
        ),
    ],
)
def test_every_game_and_format_is_exported_and_verified(world, tmp_path, game, settings, stages):
    world.add_contest(game=game, settings=settings, stages=stages)
    world.enter(ann=house("random", game), bob=house("random", game))
    world.finish()
    (tmp_path / "cup.zip").write_bytes(world.archive())
    assert flaw_of(tmp_path / "cup.zip") is None


def test_all_cores_write_the_same_archive_and_name_the_same_first_flaw(finished, tmp_path, monkeypatch):
    for name, value in (("core_count", lambda: 2), ("_BATCH", 2), ("_FEW_BATCHES", 2)):
        monkeypatch.setattr(cores, name, value)
    db, contest, packed = finished.db, finished.contest(), io.BytesIO()
    write_archive(db, contest, collect(db, contest, True), packed, lambda: None, mapper=cores.map_on_cores)
    assert packed.getvalue() == finished.archive_file.read_bytes()
    files = files_of(packed.getvalue())
    names = [name for name in files if name.endswith(".replay")]
    for change, words in (
        (lambda: None, "None"),
        (lambda: files.pop(names[5]), "is missing"),
        (lambda: files.update({names[4]: files[names[0]]}), "but should have"),
    ):
        change()
        with packing.Reader(zipped(tmp_path / "cup.zip", files)) as archive:
            flaw = checking.first_flaw(archive, None, None, mapper=cores.map_on_cores)
        assert words in str(flaw) and flaw == flaw_of(tmp_path / "cup.zip")
