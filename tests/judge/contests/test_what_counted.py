"""After a ruling, pages and archives have the matches that counted, and a bot is told what will happen to it."""

import json
import re
import zipfile

from msgspec.structs import replace

from judge.archive.manifest import digest_of
from judge.formats.double_elimination import DoubleElimination
from judge.store import results
from tests.judge.contests.test_finalists import CORRECTED, THROUGH, notices_of
from tests.judge.contests.test_rulings import (
    DESK,
    KNOCKOUT,
    LEAGUE,
    closed,
    finish_show,
    flaw_of_archive,
    places,
    rule,
)
from tests.judge.formats.test_formats import field_of, lower_wins, order, play_out
from tests.world import text_of

DOUBLE = {"format": "double_elimination", "draw": "seeded", "best_of": [1]}


def archive_of(world, tmp_path):
    """Its manifest and its pages, once it is verified."""
    assert flaw_of_archive(world, tmp_path) is None
    with zipfile.ZipFile(tmp_path / "cup.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(files["contest.json"]), files


def linked_matches(world, path, visitor=None):
    return set(re.findall(r"/matches/(\d+)", (visitor or world.stranger).get(path).text))


def bot_page(world, name):
    return f"/contests/cup/bots/{world.person(name).entrant().id}"


def step_to_result(world, tie):
    while (view := world.step())["kind"] != "result" or view["bracket"][view["tie"]]["name"] != tie:
        pass
    return view["bracket"][view["tie"]]


def test_after_a_ruling_in_the_show_only_the_matches_that_counted_are_left(quick, tmp_path):
    closed(quick, 4, DOUBLE)
    step_to_result(quick, "Winners' round 1, tie 1")
    rule(quick, "bot1", "disqualify")
    finish_show(quick)
    pool = results.Pool(quick.contest().stage.epoch, 0, True)
    played = {str(each.key) for each in results.of_pool(quick.db, pool)}
    manifest, files = archive_of(quick, tmp_path)
    (stage,) = manifest["stages"]
    counted = {each["key"] for each in stage["matches"]}
    assert sorted(each["label"].partition("/")[0] for each in stage["matches"]) == [
        "Grand final",
        "Losers' round 1",
        "Winners' round 1, tie 1",
        "Winners' round 1, tie 2",
    ]
    assert len(played) == len(counted) + len(stage["void_checksums"]) > len(counted)
    for folder in ("replays", "matches"):
        assert {re.search(r"\d+", name)[0] for name in files if name.startswith(folder)} == counted
    assert files[f"bots/{quick.person('bot2').entrant().id}.html"].count(b"Grand final") == 1
    assert all(b", game 1" in files[f"matches/{key}.html"] for key in counted)
    assert manifest["digest"] == digest_of(results.checksums(quick.db, pool))

    listed = set().union(*(linked_matches(quick, bot_page(quick, f"bot{rank}")) for rank in (2, 3, 4)))
    assert listed == counted
    assert "Grand final, game 1" in quick.stranger.text(bot_page(quick, "bot2"))
    cheat = quick.person("bot1")
    version = cheat.api("/contests/cup/entry").json["submissions"][0]["id"]
    assert len(linked_matches(quick, f"/submissions/{version}", cheat)) == 1
    wall = quick.stranger.api("/contests/cup/wall").text
    for key in played:
        page = quick.stranger.get(f"/contests/cup/matches/{key}")
        assert page.status_code == (200 if key in counted else 404)
        assert (", game 1" in page.text) if key in counted else (key not in wall)


def test_matches_that_chose_the_finalists_stay_in_the_archive_and_say_so(quick, tmp_path):
    closed(quick, 4, LEAGUE | {"advance": 3}, KNOCKOUT, baselines=["house:random"])
    quick.organizer.do(f"{DESK}/stages/1/start")
    rule(quick, "bot1", "disqualify")
    finish_show(quick)
    manifest, files = archive_of(quick, tmp_path)
    superseded = [each for each in manifest["stages"][0]["matches"] if each["is_superseded"]]
    assert len(superseded) >= 3
    assert all(b"counted for who went on" in files[f"matches/{each['key']}.html"] for each in superseded)


def test_a_swiss_record_has_the_match_against_a_disqualified_bot(quick, tmp_path):
    closed(quick, 6, {"format": "swiss", "rounds": 3})
    rule(quick, "bot1", "disqualify")
    finish_show(quick)
    rows = quick.standings()
    assert sum(row["losses"] - row["wins"] for row in rows) == 3
    for row in rows:
        listed = linked_matches(quick, f"/contests/cup/bots/{row['id']}")
        assert len(listed) == row["wins"] + row["draws"] + row["losses"] == 3
    board = quick.stranger.text("/contests/cup/leaderboard")
    assert board.count("0 v DQ") == 3 and re.search(r"DQ bot1( 1 v \d){3}", board)
    assert b"v DQ" in archive_of(quick, tmp_path)[1]["index.html"]


def test_a_disqualified_finalist_gets_no_reset_of_the_grand_final(quick, tmp_path):
    closed(quick, 4, DOUBLE)
    step_to_result(quick, "Losers' final")
    rule(quick, "bot1", "disqualify")
    assert step_to_result(quick, "Grand final")["decided_by"] == "Walkover"
    assert "reset" not in json.dumps(quick.show())
    assert places(quick.step())[0] == (1, "bot2")
    assert flaw_of_archive(quick, tmp_path) is None


def test_a_bracket_that_was_drawn_under_version_2_keeps_its_reset():
    format, field = DoubleElimination(draw="seeded", best_of=(1,)), field_of(2, walkovers={1: 1})
    for version, last in ((2, "Grand final, reset"), (3, "Grand final")):
        drawn = replace(field, version=version)
        played = play_out(format, drawn, lower_wins)
        assert (format.bracket(drawn, played)[-1].name, order(format, drawn, played)) == (last, [2, 1])


def finalists_told(world, last_stage):
    closed(world, 5, LEAGUE | {"advance": 4}, last_stage)
    world.organizer.do(f"{DESK}/tell")
    world.organizer.do(f"{DESK}/stages/1/start")
    world.settle()


def reinstate(world, name):
    """Returns the organizer's preview."""
    page = f"{DESK}/entrants/{world.person(name).entrant().id}"
    world.now += 1
    preview = world.organizer.press(page, f"{page}/reinstate", reason="A mistake.")
    world.organizer.confirm(preview)
    world.settle()
    return text_of(preview)


def why_not_playing(world, name):
    return world.person(name).api("/contests/cup/entry").json["why_not_playing"]


def test_a_bot_that_is_reinstated_after_its_forfeit_was_shown_is_told_that_it_plays_no_more(quick):
    finalists_told(quick, DOUBLE)
    rule(quick, "bot1", "disqualify")
    assert step_to_result(quick, "Winners' round 1, tie 1")["decided_by"] == "Walkover"
    preview = reinstate(quick, "bot1")
    assert "play no further part" in preview and "told that they are through" not in preview
    assert notices_of(quick)["bot1"] == CORRECTED
    assert "plays no further part" in why_not_playing(quick, "bot1")
    page = quick.person("bot1").text("/contests/cup/submit")
    assert "plays no further part" in page and "is in play" not in page
    assert step_to_result(quick, "Losers' round 1")["decided_by"] == "Walkover"


def test_a_bot_that_is_reinstated_before_its_forfeit_is_shown_is_through_and_plays(quick):
    finalists_told(quick, DOUBLE)
    quick.step()
    rule(quick, "bot1", "disqualify")
    assert "told that they are through" in reinstate(quick, "bot1")
    assert notices_of(quick)["bot1"][0] == THROUGH[0] and why_not_playing(quick, "bot1") is None
    assert places(finish_show(quick))[0] == (1, "bot1")


def test_a_finalist_left_out_of_a_league_that_is_being_shown_is_not_told_that_it_is_through(quick):
    finalists_told(quick, LEAGUE)
    rule(quick, "bot1", "disqualify")
    quick.step()
    assert "play no further part" in reinstate(quick, "bot1")
    assert notices_of(quick)["bot1"] == CORRECTED
    assert "bot1" not in [name for _, name in places(finish_show(quick))]
