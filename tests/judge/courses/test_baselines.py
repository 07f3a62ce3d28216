import zipfile

import pytest
from msgspec.structs import replace

from judge.archive import checking, packing
from judge.formats import Fixture, Roll, Score
from judge.formats.league import League
from tests.judge.courses.helpers import DESK, grades
from tests.stand_ins import GAME, QuickWorld, says
from tests.world import text_of

BOTS = {"low": says(0), "mid": says(10), "top": says(30)}
STAGES = {
    "league": ({"format": "league"}, 2),
    "by score": ({"format": "league", "legs": 4, "rank_by": "score"}, 4),
    "tables": ({"format": "tables", "games": 3, "open_games": 2}, 3),
    "marathon": ({"format": "marathon", "examples": 1, "provisional": 2, "system": 5}, 5),
}


def add_baseline(world, name, number):
    id = world.organizer.submit(says(number, "THE STAFF'S SOLUTION"))
    world.settle()
    world.organizer.do(f"{DESK}/uploads/{id}/baseline", name=name)
    world.settle()


def answer(world):
    return world.stranger.api("/contests/cup/standings").json


@pytest.mark.parametrize("kind", STAGES)
def test_baselines_meet_everyone_and_change_nothing(quick, tmp_path, kind):
    (stage, games), plain = STAGES[kind], QuickWorld(tmp_path / "plain")
    for world in (quick, plain):
        world.add_contest(stages=[stage], publish="live")
        world.enter(**BOTS)
        world.settle()
    add_baseline(quick, "mid", 20)
    assert answer(quick)["standings"] == answer(plain)["standings"]
    quick.finish()
    plain.finish()
    assert answer(quick)["standings"] == answer(plain)["standings"]
    (line,) = answer(quick)["baselines"]
    assert (line["name"], line["baseline"], line["rank"], line["below"], line["pending"]) == (
        "mid",
        True,
        None,
        1,
        0,
    )
    assert [tuple(each["baselines"]["mid"].values()) for each in grades(quick).values()] == [
        (0, 0, games),
        (0, 0, games),
        (games, 0, 0),
    ]
    assert type(line["invalid" if kind == "marathon" else "wins"]) is int
    page = quick.stranger.text("/contests/cup/leaderboard")
    assert page.index("1 top") < page.index("mid Baseline") < page.index("2 mid")
    assert f"mid : {games} won" in quick.stranger.text(
        f"/contests/cup/bots/{quick.person('top').entrant().id}"
    )

    (archive := tmp_path / "cup.zip").write_bytes(quick.archive(sources="on"))
    with packing.Reader(archive) as reader:
        assert checking.first_flaw(reader, None, None) is None
        (row,) = (standings := reader.manifest.stages[0].standings).baselines
        assert not any(
            name.endswith(f"sources/{row.player}.zip") for name in zipfile.ZipFile(archive).namelist()
        )
        standings.baselines[0] = replace(row, below=0)
        assert "baselines' records" in checking.first_flaw(reader, None, None)


def test_baselines_can_change_until_the_results_are_out(quick):
    quick.add_contest(baselines=["house:random"], stages=[{"format": "league"}])
    quick.enter(**BOTS)
    quick.settle("2027-04-14 10:00")
    assert [each["name"] for each in answer(quick)["baselines"]] == ["random"]
    low = quick.person("low").api(f"/contests/cup/bots/{quick.person('low').entrant().id}").json
    assert [each["can_watch"] for each in low["matches"] if each["opponents"] == ["random"]] == [True, True]
    quick.close()
    add_baseline(quick, "hard", 5)
    add_baseline(quick, "hard", 99)
    quick.organizer.confirm(quick.organizer.press(f"{DESK}/edit", baselines=["house:turtle"]))
    quick.settle()
    top = grades(quick)[quick.person("top").user.email]
    assert (top["final"], {name: each["wins"] for name, each in top["baselines"].items()}) == (
        True,
        {"hard": 0, "turtle": 2},
    )
    assert [each["name"] for each in answer(quick)["baselines"]] == ["random"]
    assert "Only an upload by" in text_of(quick.organizer.post(f"{DESK}/uploads/1/baseline", name="x"))
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    assert "results are out" in text_of(quick.organizer.press(f"{DESK}/edit", baselines=[]))


@pytest.mark.parametrize(("lower_is_better", "order"), [(False, [2, 1, 0]), (True, [0, 1, 2])])
def test_a_league_by_score_counts_the_margins(lower_is_better, order):
    results = {
        Fixture((0, 1), "1"): Score((1, -1), (1, 2)),
        Fixture((0, 2), "1"): Score((-50, 50), (2, 1)),
        Fixture((1, 2), "1"): Score((2, -2), (1, 2)),
    }
    league = League(legs=1, rank_by="score")
    field = replace(league.field(GAME, Roll.of_size(3), lambda *_: 0), lower_is_better=lower_is_better)
    rows = league.standings(field, results)
    assert [(row.player, row.figures["points"]) for row in rows] == [
        (each, [-49, 1, 48][each]) for each in order
    ]
    assert league.noise(field, results) is None


def test_a_league_by_score_knows_how_sure_it_is():
    league = League(legs=4, rank_by="score")
    field = league.field(GAME, Roll.of_size(3), lambda *_: 0)

    def certainty(swing):
        results = {}
        for each in league.fixtures(field, {}):
            lead = each.players[1] - each.players[0] + swing
            results[each] = Score((lead, -lead), (1, 2))
        return league.noise(field, results).certainties([0, 1, 2])[0]

    assert (certainty(0.1).worst, certainty(50).worst) == (1, 3)
