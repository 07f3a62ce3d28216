"""The ready kinds of contest, from the desk's front page to a contest that exists."""

import re
from html import unescape

import pytest

from games import load_game
from judge.contests.contest import listed
from judge.contests.contest_file import read_config
from judge.contests.setup.presets import presets_for
from tests.support import OWN_GAMES
from tests.web.desk.test_contest_form import despite
from tests.world import form_in, text_of


def create(world, game, kind, **typed):
    form = form_in(world.organizer.get(f"/desk/new?game={game}&kind={kind}"))
    return world.organizer.do(
        "/desk/new", **{key: value for key, value in form.items() if key != "csrf_token"} | typed
    )


@pytest.mark.parametrize(
    "game", [*OWN_GAMES, "openspiel.connect_four", "openspiel.kuhn_poker", "openspiel.2048"]
)
def test_each_kind_needs_only_a_title(world, game):
    kinds = presets_for(load_game(game))
    for kind in kinds:
        assert create(world, game, kind, title=kind).location == f"/contests/{kind}/desk"
    course, hackathon = world.contest("course").config, world.contest("hackathon").config
    assert (course.access, course.hidden, len(course.stages)) == ("roster", True, 1)
    baselines = load_game(game).house_bots_by_strength if "." in game else [load_game(game).sparring_partner]
    assert list(course.baselines) == [f"house:{name}" for name in baselines]
    assert (hackathon.access, hackathon.publish, hackathon.replays) == ("open", "live", "public")
    assert (hackathon.stages[-1].format == "double_elimination") == (load_game(game).usual_seats == 2)
    if load_game(game).usual_seats == 1:
        assert list(kinds) == ["course", "hackathon", "marathon"]
    else:
        assert list(kinds) == ["course", "hackathon", "ladder", "gauntlet", "cup"]
        assert not world.contest("ladder").config.closes and world.contest("gauntlet").config.baselines


@pytest.mark.parametrize("game", ["openspiel.hanabi", "openspiel.tiny_hanabi"])
def test_players_who_co_operate_are_ranked_by_score_in_every_kind(world, game):
    kinds = list(presets_for(load_game(game)))
    assert kinds == ["course", "hackathon", "cup"]
    for kind in kinds:
        create(world, game, kind, title=kind)
        assert [(each.name, each.rank_by) for each in world.contest(kind).formats] == [("league", "score")]
    assert game not in world.organizer.get("/desk/games?kind=ladder").text


def test_the_cup_is_the_contest_that_a_bare_file_makes(world):
    create(world, "duragonball", "cup", title="cup")
    assert world.contest().config == read_config({"slug": "cup", "game": "duragonball"})


def test_a_marathon_offers_only_games_for_one(world):
    page = world.organizer.get("/desk/games?kind=marathon").text
    links = [unescape(each) for each in re.findall(r'href="(/desk/new[^"]+)', page)]
    assert "/desk/new?game=snake&kind=marathon" in links
    assert not any("duragonball" in each for each in links)


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Frühling '27: <b>Bots</b>!", "fruhling-27-b-bots-b"),
        ("여름 2027", "reversi"),
        ("", "reversi"),
        ("x" * 200, "x" * 50),
    ],
)
def test_a_slug_is_made_from_the_title(world, title, slug):
    create(world, "reversi", "cup", title=title)
    asked = create(world, "reversi", "cup", title=title)
    world.organizer.send(asked, despite=despite(asked))
    assert {each.slug for each in listed(world.db)} == {slug, f"{slug}-2"}


def test_a_refused_form_keeps_its_kind_and_shows_every_field(world):
    page = world.organizer.get("/desk/new?game=duragonball&kind=course")
    assert '<details class="card" open>' not in page.text
    refused = world.organizer.send(page, **{"settings.rounds": "many"})
    assert refused.status_code == 400 and "'rounds' must be a whole number" in text_of(refused)
    assert refused.text.count('<details class="card" open>') == 5
    assert form_in(refused)["access"] == ["roster"]
