"""What the studio's pages say, and challenges."""

import gzip
import io
import re
import time
import zipfile

import pytest

from judge.matches import replays
from judge.matches.bots.admitting import read_upload
from judge.store import uploads
from judge.workbench.source_diff import differences
from tests.world import always, charges_to, form_in, text_of

STUDIO = "/contests/cup/submit"
CRASHES_LATE = (
    'function think(hp, mp, a, b, history) {\n  if (history.length == 7) throw "oops";\n  return "charge";\n}'
)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return "project.zip", packed.getvalue()


def replay_of(world, id):
    return replays.unpack(uploads.trial(world.db, id).result.replay)


def test_each_version_opens_from_its_own_page_and_is_named_alike_everywhere(world):
    world.add_contest()
    ann = world.person("ann")
    first, practice, _ = (
        ann.submit(always("block")),
        ann.submit("oops(", practice="1"),
        ann.submit(always("attack")),
    )
    world.settle()
    for id, label, title, text in (
        (first, "Edit and", "version 1", always("block")),
        (practice, "Mend it", "practice 1", "oops("),
    ):
        page = ann.get(re.search(rf'href="([^"]+)">\s*{label}', ann.get(f"/submissions/{id}").text)[1])
        assert (form_in(page)["source"], f"Open: {title}" in text_of(page)) == ([text], True)
    assert re.findall(r"(?i)(?:version|practice) \d", ann.text(STUDIO).partition("Your versions")[2])[:3] == [
        "Version 2",
        "Version 1",
        "Practice 1",
    ]
    assert world.person("bob").get(f"{STUDIO}?open={first}").status_code == 404


def test_a_run_states_its_result_and_can_keep_its_seed(world):
    world.add_contest()
    ann = world.person("ann")
    first = ann.submit(charges_to(3), practice="1", against="gambler")
    world.settle()
    own, other = map(int, replay_of(world, first).scores)
    assert f"{own}–{other} against the house bot gambler" in ann.text(STUDIO)
    ann.press(STUDIO, practice="1", seed_of=first)
    ann.press(STUDIO, practice="1")  # the box stays ticked
    ann.submit(charges_to(3), practice="1", against="gambler")
    world.settle()
    checksums = [replay_of(world, first + later).checksum for later in range(4)]
    assert checksums[0] == checksums[1] == checksums[2] != checksums[3]
    refused = world.person("bob").upload(always("block"), practice="1", seed_of=first)
    assert "your own practice games" in refused.json["error"]


@pytest.mark.parametrize(
    ("stateful", "name", "text", "line"),
    [
        (False, "bot.js", CRASHES_LATE, 2),
        (False, "bot.js", "function think() {\n\n  return 1 +;\n}", 3),
        (False, "bot.py", "import math\n\ndef think(hp):\n    return 'block'", 3),
        (False, "bot.ts", "function think(): string {\n  return missing;\n}", 2),
        (True, "bot.py", "def helper():\n    return 1 / 0\ndef think(*a):\n    return helper()", 2),
        (True, "bot.py", "x = 1\ndef think(*a)\n    pass", 2),
        (True, "bot.js", "function think() {\n  return missing;\n}", 2),
        (True, "bot.c", "#warning first\nint main() {\n  return missing;\n}", 3),
        (True, "bot.cpp", "#include <vector>\nint main() {\n  std::vector<int> v = 3;\n}", 3),
        (True, "bot.rs", 'fn main() {\n    let x: i32 = "";\n}', 2),
        (True, "bot.go", "package main\n\nfunc main() {\n\tmissing()\n}", 4),
        (
            True,
            "Bot.java",
            "public class Bot {\n  public static void main(String[] a) {\n    int x = a[3].length();\n  }\n}",
            3,
        ),
        (True, "bot.cs", "class Bot {\n  static void Main() {\n    missing();\n  }\n}", 3),
    ],
)
def test_an_error_names_its_line(world, stateful, name, text, line):
    world.add_contest(settings={"stateful": stateful})
    world.person("ann").submit((name, text.encode()), practice="1")
    world.settle()
    page = world.person("ann").text(STUDIO)
    assert f"Go to line {line} " in page
    assert "Did not build at" not in page
    assert text != CRASHES_LATE or "Check the first move" not in page


def test_one_file_of_a_project_is_edited_and_the_others_are_kept(world):
    world.add_contest(settings={"stateful": True})
    ann = world.person("ann")
    files = {
        "top/main.py": "from lib.plan import *\ndef think(*a): return choose()",
        "top/lib/plan.py": "\ndef choose(): return oops",
        "top/model.bin": b"\0\xff",
    }
    first = ann.submit(zipped(files))
    world.settle()
    page = ann.get(
        re.search(r'href="([^"]+)">\s*Mend it', ann.get(f"/submissions/{first}").text)[1].replace(
            "&amp;", "&"
        )
    )
    assert form_in(page)["path"] == ["lib/plan.py"] and "model.bin" not in text_of(page)
    ann.send(page, source="def choose():\r\n    return 'block'\r\n")
    world.settle()
    second = uploads.by_id(world.db, first + 1)
    assert (second.status, uploads.source(world.db, second.program).files["model.bin"]) == (
        "accepted",
        b"\0\xff",
    )
    changes = ann.text(f"/submissions/changes?old={first}&new={second.id}")
    assert "− def choose(): return oops" in changes and "main.py" not in changes
    bob = world.person("bob")
    own = bob.submit(always("block"))
    assert bob.post(STUDIO, open=first, path="main.py", source="x").status_code == 400
    assert bob.get(f"/submissions/changes?old={first}&new={own}").status_code == 404


def test_a_comparison_of_sources_stops_searching_in_time(world, monkeypatch):
    game = world.add_contest().game
    old, new = (read_upload(game, "bot.js", "\n".join(lines).encode()) for lines in ("abc", "axc"))
    assert [row.kind for row in differences(old, new)[0].rows] == ["same", "removed", "added", "same"]
    monkeypatch.setattr(time, "monotonic", iter(range(0, 1000, 10)).__next__)
    assert [row.kind for row in differences(old, new)[0].rows] == ["removed"] * 3 + ["added"] * 3


def test_a_crashing_version_says_what_it_replaced_and_going_back_is_free_once(world):
    world.add_contest(submissions_per_day=2)
    ann = world.person("ann")
    good = ann.submit(always("charge"))
    world.settle()
    bad = ann.submit(CRASHES_LATE)
    world.settle()
    page = ann.get(f"/submissions/{bad}")
    assert "It replaces a version that had no warning" in page.text
    assert "no submissions left today" in ann.text(STUDIO)
    ann.send(page, f"/submissions/{good}/again")
    world.settle()
    assert ann.submission(bad + 1)["active"]
    assert ann.api(f"/submissions/{good}/again", method="POST").status_code == 429


@pytest.mark.parametrize("publish", ["live", "daily"])
def test_a_version_counts_the_matches_that_the_board_does(world, publish):
    world.add_contest(publish=publish, baselines=["house:turtle"])
    old = world.enter(ann=charges_to(2), bob=always("charge"))["ann"]
    assert "Enter a bot" in world.person("ann").text("/contests/cup/leaderboard")
    world.settle()
    assert "Enter a bot" not in world.person("ann").text("/contests/cup/leaderboard")
    world.settle("2027-04-14 10:00")
    world.enter(bob=always("block"))
    world.settle("2027-04-15 10:00")
    row = next(each for each in world.standings() if each["name"] == "ann")
    expected = {
        title: row[key] for title, key in (("Win", "wins"), ("Draw", "draws"), ("Loss", "losses")) if row[key]
    }
    for _ in ("in play", "replaced"):
        page = world.person("ann").text(f"/submissions/{old}")
        assert {title: int(count) for title, count in re.findall(r"(Win|Draw|Loss): (\d+)", page)} == expected
        report = world.person("ann").api(f"/submissions/{old}/report").json
        assert [
            sum(each[key] for key in ("ahead", "level", "behind"))
            for each in report["opponents"]
            if each["opponent"] == "bob"
        ] == [2]
        world.enter(ann=charges_to(5))
        world.now += 86_400
        world.settle()


def test_a_rival_is_challenged_only_by_consent_and_shows_no_source_or_log(world):
    world.add_contest(challenges=True)
    world.add_contest(slug="plain")
    ann, bob = world.person("ann"), world.person("bob")
    world.enter(
        ann=always("block"),
        bob='function think(hp, mp) { console.log("PRIVATE"); return mp < 3 ? "charge" : PRIVATE; }',
    )
    world.enter("plain", bob=always("block"))
    world.settle()
    assert bob.post("/contests/plain/challenges", open="1").status_code == 403

    def challenge():
        return ann.upload(always("block"), practice="1", against=f"rival:{bob.entrant().id}")

    assert challenge().status_code == 403 and "bob" not in ann.text(STUDIO)
    bob.press(STUDIO, "/contests/cup/challenges", open="1")
    assert "bob" in ann.api("/contests/cup/entry").json["opponents"].values()
    id, results = challenge().json["id"], world.count_results()
    world.settle()
    here = f"/submissions/{id}"
    seen = [
        ann.get(path).text
        for path in (here, STUDIO, f"{here}/replay.json", f"{here}/report", f"/api/v1{here}/trial")
    ]
    seen.append(gzip.decompress(ann.get(f"{here}/replay.gz").data).decode())
    assert "It won" in seen[0] and "against bob" in ann.text(here)
    assert not any("PRIVATE" in each for each in seen)
    assert world.count_results() == results
    assert ann.post("/contests/cup/play", against=f"rival:{bob.entrant().id}").status_code == 403

    assert bob.api("/contests/cup/challenges", method="POST", data={"open": "0"}).status_code == 201
    assert challenge().status_code == 403
    bob.do("/contests/cup/challenges", open="1")
    world.close()
    assert "Challenges are paused" in challenge().json["error"]


def test_a_run_against_an_own_version_plays_that_version(world):
    world.add_contest()
    ann = world.person("ann")
    version = ann.submit(always("charge"))
    world.settle()
    id = ann.submit(always("attack"), practice="1", against=f"version:{version}")
    world.settle()
    assert "It won 6–0 against version 1" in ann.text(f"/submissions/{id}")
    assert (
        world.person("bob").upload(always("attack"), practice="1", against=f"version:{version}").status_code
        == 400
    )


def test_what_a_program_printed_is_filed_under_the_move_that_printed_it(world):
    world.add_contest(settings={"stateful": True, "rounds": 1})
    bot = "def think(hp, mp, a, b, history, old):\n    if len(history) % 2: print('saw', len(history))\n    return 'block'"
    id = world.person("ann").submit(("bot.py", bot.encode()), practice="1", against="turtle")
    world.settle()
    report = world.person("ann").get(f"/submissions/{id}/replay.json").json["reports"]["0"]
    assert list(report["printed"].items())[:2] == [("2", "saw 1\n"), ("4", "saw 3\n")]
    assert report["asked"][0]["args"] == [25, 0, 25, 0]


def test_a_comparison_starts_with_the_newest_code_and_the_latest_other_version(world):
    world.add_contest()
    ann = world.person("ann")

    def chosen():
        world.settle()
        page = ann.get(STUDIO)
        forms = [form_in(page, action) for action in ("/contests/cup/comparisons", "/submissions/changes")]
        (pair,) = {(int(form["new"][0]), int(form["old"][0])) for form in forms}
        return pair

    first = ann.submit(always("block"))
    ann.submit(always("charge"), practice="1")
    tried = ann.submit(always("attack"), practice="1")
    assert chosen() == (tried, first)
    second = ann.submit(always("attack"))
    ann.submit(always("attack"), practice="1")
    assert chosen() == (second, first)


def test_a_version_says_why_its_file_has_another_name(world):
    world.add_contest()
    ann = world.person("ann")
    renamed, kept = (ann.submit((name, always("block").encode())) for name in ("mine.js", "main.js"))
    assert "You sent it as mine.js" in ann.text(f"/submissions/{renamed}")
    assert "You sent it as" not in ann.text(f"/submissions/{kept}")
