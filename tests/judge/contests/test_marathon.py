import io
import re
import zipfile

from games import load_game
from games.snake.cases import case_for
from judge.formats import Fixture, Score
from judge.formats.marathon import Marathon
from judge.matches import replays
from judge.scheduler.kinds.matches import Matches
from judge.store import results
from tests.judge.formats.test_formats import field_of
from tests.submissions.test_uploads import zipped
from tests.world import house

STAGE = {"format": "marathon", "examples": 2, "provisional": 3, "system": 4}
TELLS = ("a.py", b"import sys\nsys.stderr.write('LOGGED ' + sys.stdin.read())\nprint('1\\nL')")


def test_a_marathon_from_examples_to_the_system_test(world):
    world.add_contest(game="snake", publish="live", replays="public", stages=[STAGE])
    ids = world.enter(spiral=house("spiral", "snake"), short=TELLS)
    world.settle()
    provisional = world.standings()
    assert [(row["name"], row["bests"]) for row in provisional] == [("spiral", 3), ("short", 0)]
    assert provisional[0]["score"] == 100
    assert "By N" in world.stranger.text("/contests/cup/leaderboard")

    owner = world.person("short")
    examples = re.findall(
        r'href="(/contests/cup/matches/\d+)"', owner.get(f"/submissions/{ids['short']}").text
    )
    page = owner.text(examples[0])
    assert len(examples) == 2
    assert all(
        words in page
        for words in ("Example 1", f"The input 7 3 {case_for(1).digits}", "The output 1 L", "LOGGED 7")
    )
    assert world.person("spiral").get(examples[0]).status_code == 404

    world.close()
    matches = results.of_player(world.db, 2)
    seeds = {
        each.label: replays.unpack(results.recording(world.db, each).replay).match.seed for each in matches
    }
    assert len(set(seeds.values())) == 2 + 3 + 4
    hidden = [each for each in matches if not each.label.startswith("Example")]
    assert {owner.get(f"/contests/cup/matches/{each.key}").status_code for each in hidden} == {404}
    assert world.standings() == provisional
    while world.step()["kind"] != "podium":
        pass
    assert [(row["name"], row["bests"]) for row in world.standings()] == [("spiral", 4), ("short", 0)]


def test_only_the_newest_waiting_submission_is_run_and_each_sees_their_place(world, monkeypatch):
    world.add_contest(game="snake", stages=[STAGE])
    world.enter(first=house("spiral", "snake"), second=house("spiral", "snake"))
    world.enter(first=TELLS)
    with monkeypatch.context() as patch:
        patch.setattr(Matches, "wanted", lambda self: [])  # as if the workers were busy with another contest
        world.settle()
    assert "being run on the cases now" in world.person("second").text("/contests/cup/submit")
    assert "number 2 in the queue" in world.person("first").text("/contests/cup/submit")
    world.restart()
    world.settle()
    assert world.count_results() == 2 * 5
    assert "queue" not in world.person("first").text("/contests/cup/submit")


def test_output_only_keeps_the_best_answer_to_each_case(world):
    world.add_contest(
        game="snake", publish="live", stages=[{"format": "marathon", "examples": 2, "output_only": True}]
    )
    cases = zipfile.ZipFile(io.BytesIO(world.stranger.get("/contests/cup/cases.zip").data))
    assert cases.read("0002.in").decode() == case_for(2).text
    a, b = world.person("a"), world.person("b")
    a.submit(("seed1.txt", b"2\nL\nU\n"))
    id = a.submit(
        (
            "all.zip",
            zipped(
                {
                    "out/0001.out": "1\nL",
                    "out/0002.out": "0".encode("utf-16"),
                    "out/0002.in": "x",
                    "out/7.out": "0",
                }
            ),
        )
    )
    assert all(
        words in a.submission(id)["message"]
        for words in ("Your earlier 35 stands", "Case 2: 2, your best", "from 1 to 2")
    )
    assert "self_collision" in b.submission(b.submit(("1.out", b"2\nL\nR")))["message"]
    b.submit(("1.out", b"1\nL"))
    assert "number of its case" in b.upload(("solver.py", b"print(0)")).json["error"]
    world.settle()
    assert [(row["name"], row["score"], row["invalid"]) for row in world.standings()] == [
        ("a", 100, 0),
        ("b", 10, 1),
    ]
    assert "Download the 2 cases" in a.text("/contests/cup/submit")
    assert "Example 1" in a.text(f"/submissions/{id}")


ANSWERS = [{"format": "marathon", "examples": 2, "output_only": True}]


def test_answer_files_from_seed_0_rank_by_their_total(world):
    world.add_contest(
        game="snake", publish="live", stages=[ANSWERS[0] | {"first_seed": 0, "rank_by": "score"}]
    )
    cases = zipfile.ZipFile(io.BytesIO(world.stranger.get("/contests/cup/cases.zip").data))
    assert cases.namelist() == ["0000.in", "0001.in"]
    assert cases.read("0000.in").decode() == case_for(0).text
    world.enter(both=("out.zip", zipped({"0000.txt": "0", "0001.txt": "1\nL"})), one=("0001.txt", b"2\nL\nU"))
    assert "from 0 to 1" in world.person("one").upload(("2.out", b"0")).json["error"]
    world.settle()
    total = int(case_for(0).digits[0]) + 7
    assert [(row["name"], row["score"]) for row in world.standings()] == [("one", 35), ("both", total)]
    assert "Total score" in world.stranger.text("/contests/cup/leaderboard")
    assert "The highest total score wins" in world.stranger.text("/contests/cup/rules")


def test_an_upload_of_answers_that_improves_nothing_changes_nothing(world):
    world.add_contest(game="snake", publish="live", stages=ANSWERS)
    best = world.enter(first=("1.out", b"2\nL\nU\n"), second=("1.out", b"2\nL\nU\n"))["first"]
    first = world.person("first")
    for answer in (b"1\nL", b"2\nL\nU"):
        first.submit(("1.out", answer))
    world.settle()
    assert (world.names(), first.submission(best)["active"]) == (["first", "second"], True)
    first.do("/contests/cup/withdraw")
    world.now += 1
    first.submit(("1.out", b"1\nL"))
    world.settle()
    assert [(row["name"], row["bests"]) for row in world.standings()] == [("second", 1), ("first", 1)]
    refusal = world.organizer.press("/contests/cup/desk/edit", **{"stages.0.options": "examples = 2"})
    assert "too late to switch" in refusal.text


def test_an_answer_that_a_rejudge_made_invalid_does_not_stand_in_the_way(world):
    world.add_contest(game="snake", publish="live", stages=ANSWERS)
    world.enter(ann=("1.out", b"2\nl\nu\n"))
    world.settle()
    world.organizer.press("/contests/cup/desk/edit", **{"settings.strict": "true"})
    world.settle()
    world.organizer.do("/contests/cup/desk/rejudge/apply")
    world.enter(ann=("1.out", b"2\nL\nU\n"))
    world.settle()
    assert world.standings()[0]["bests"] == 1


def test_the_pages_of_an_output_only_contest_speak_of_answers(world):
    world.add_contest(game="snake", publish="live", stages=ANSWERS)
    ann = world.person("ann")
    good, bad = ann.submit(("1.out", b"1\nL")), ann.submit(("1.txt", b"2\nL\nR"))
    practice = ann.submit(("1.out", b"2\nL\nU"), practice="1")
    world.settle()
    paths = ["", "/leaderboard", "/submit", f"/bots/{ann.entrant().id}"]
    paths += [f"/matches/{key}" for (key,) in world.db.rows("SELECT key FROM results")]
    pages = [ann.text(f"/contests/cup{path}") for path in paths]
    pages += [
        ann.text(f"/submissions/{id}{page}") for id in (good, bad, practice) for page in ("", "/report")
    ]
    pages.append(ann.text("/contests/cup/rules").partition("This contest ")[2])
    for page in pages:
        assert not re.search(r"fresh seeds|trial game|CPU time|gcc|Languages|Invalid|-1\b", page), page
    assert "Unanswered in 1 case" in ann.text(f"/submissions/{good}")
    assert "1.txt 5 Bytes 2 L R" in ann.text(f"/submissions/{bad}")
    assert "would be your best if you submitted it. Practice is not kept" in ann.text(
        f"/submissions/{practice}"
    )


def test_a_minimising_game_and_a_best_that_leaves_with_its_submission():
    format = Marathon(provisional=2)
    scores = {1: (10, 0), 2: (20, 5), 3: (5, -1)}
    played = {
        Fixture((player,), f"Provisional {case}"): Score((score,), (1,))
        for player, own in scores.items()
        for case, score in enumerate(own, 1)
    }

    def standing(count):
        return [
            (row.player, row.figures["score"])
            for row in format.standings(field_of(count, locked=False, lower_is_better=True), played)
        ]

    assert standing(3) == [(1, 75), (3, 50), (2, 12.5)]
    assert standing(2) == [(1, 100), (2, 25)]


def test_answer_files_wait_while_the_contest_rests_and_count_from_their_receipt(world, monkeypatch):
    world.add_contest(game="snake", publish="live", stages=ANSWERS)
    early, late = world.person("early"), world.person("late")
    with monkeypatch.context() as upgraded:
        upgraded.setitem(vars(load_game("snake")), "rules_version", 99)
        world.restart()
        sent = [("1.out", b"2\nL\nU\n"), ("2.out", b"0"), ("notes.out", b"0")]
        ids = [early.submit(each) for each in sent]
        world.settle()
        assert {early.submission(id)["status"] for id in ids} == {"queued"}
        assert "once the organizer has mended" in early.text(f"/submissions/{ids[0]}")
    world.restart()
    late.submit(("both.zip", zipped(dict(sent[:2]))))
    world.settle()
    assert [early.submission(id)["status"] for id in ids] == ["accepted", "accepted", "rejected"]
    assert "number of its case" in early.text(f"/submissions/{ids[2]}")
    assert world.names() == ["early", "late"]
