"""A game's views are honoured whether or not it declares hidden information, which it may do midway."""

import io
import json

import pytest

from tests.games.test_game_folders import HEAD, HIGHER, create, folder_of, says, upload
from tests.server import Server
from tests.support import judge, judge_json
from tests.web.replay.test_hidden_information import crawl, stored
from tests.web.studio.test_playing import Seat
from tests.world import text_of

SHOW = 'say(show={"caption": f"They say {moves}."})'
WITH_VIEWS = HIGHER.replace(
    SHOW, 'say(show="ALL CARDS", views=["first hand", "second hand"], public="backs")'
)
WITHOUT_VIEWS = HIGHER.replace(SHOW, 'say(show="ALL CARDS")')
QUESTION = '[question]\narguments = {}\nanswer = "a number"\nchoices = [1, 2]\n'
DECLARED = "has_hidden_information = true\n" + HEAD


def contest_with_matches(world, tmp_path, referee):
    files = {"referee.py": referee, "game.toml": HEAD + QUESTION, "house/random.js": says(1)}
    upload(world, folder_of(tmp_path, **files))
    create(world, publish="live", replays="public")
    id = world.enter(ann=says(1), bob=says(2))["ann"]
    world.settle()
    return [f"/submissions/{id}", *(f"/contests/cup/matches/{key}" for key in stored(world))]


def paths_with_all_cards(world, visitor, homes):
    starts = [
        "/contests/cup",
        "/api/v1/contests/cup/wall",
        *homes,
        *(f"/api/v1{home}/replay" for home in homes),
        *(f"{home}/replay.{suffix}" for home in homes for suffix in ("gz", "json")),
        *(f"/contests/cup/wall/{key}.json" for key in stored(world)),
    ]
    return [path for path, (_, body) in crawl(visitor, starts).items() if "ALL CARDS" in body]


def test_a_folders_views_are_honoured_without_the_declaration(world, tmp_path):
    homes = contest_with_matches(world, tmp_path, WITH_VIEWS)
    trial, match, *_ = homes
    ann = world.person("ann")
    assert paths_with_all_cards(world, ann, homes) == []
    assert paths_with_all_cards(world, world.stranger, homes) == []
    assert paths_with_all_cards(world, world.organizer, homes)
    assert ann.get(f"{trial}/replay.json").json["frames"] == ["first hand"]
    assert "what your bot saw" in ann.text(trial)
    assert world.stranger.get(f"{match}/replay.json").json["frames"] == ["backs"]
    assert world.stranger.get(f"{match}/replay.gz").status_code == 403
    by_hand = json.dumps(Seat(ann, seat=1).play_out())
    assert "hand" in by_hand and "ALL CARDS" not in by_hand
    world.finish()
    assert world.stranger.get(f"{match}/replay.json").json["frames"] == ["ALL CARDS"]


@pytest.mark.parametrize(("referee", "frames"), [(WITH_VIEWS, ["backs"]), (WITHOUT_VIEWS, ["ALL CARDS"])])
def test_the_show_has_the_publics_view(world, tmp_path, referee, frames):
    upload(world, folder_of(tmp_path, **{"referee.py": referee}))
    text = b'slug = "cup"\ngame = "duel"\n[[stages]]\nformat = "knockout"'
    world.organizer.do("/desk/import", file=(io.BytesIO(text), "cup.toml"))
    world.enter(ann=says(1), bob=says(2))
    world.close()
    while (view := world.step())["kind"] != "play":
        pass
    assert view["replay"]["frames"] == frames


def test_secrecy_can_be_turned_on_midway_and_covers_the_matches_so_far(world, tmp_path):
    homes = contest_with_matches(world, tmp_path, WITHOUT_VIEWS)
    assert paths_with_all_cards(world, world.stranger, homes)
    answer = upload(world, folder_of(tmp_path, **{"game.toml": DECLARED, "referee.py": WITH_VIEWS}))
    assert "being rejudged" in text_of(answer)
    for visitor in (world.person("ann"), world.stranger):
        assert paths_with_all_cards(world, visitor, homes) == []
    world.settle()
    world.organizer.do("/contests/cup/desk/rejudge/apply")
    world.finish()
    judge("export", "cup", tmp_path / "cup.zip", "--data", world.folder)
    assert judge_json("verify", tmp_path / "cup.zip")["ok"]


def test_a_plug_ins_views_are_honoured_and_its_later_declaration_leaves_the_archive_sound(plugin, tmp_path):
    shows = "table.show('ALL CARDS', lambda seat: 'backs' if seat is None else 'own hand')"
    plugin.install(quirk=shows)
    with Server(tmp_path / "data") as site:
        (tmp_path / "a.toml").write_text('slug = "cup"\ngame = "dice"\npublish = "live"\nreplays = "public"')
        judge("contest", "add", tmp_path / "a.toml", "--data", site.data)
        for name, number in (("low", 1), ("high", 5)):
            token = site.add_user(name)["token"]
            id = site.upload("cup", token, "a.js", says(number).encode())[1]["id"]
        site.complete_standings("cup", 2)
        key = site.request(f"/api/v1/submissions/{id}/matches", token)[1]["matches"][0]["key"]
        match = f"/contests/cup/matches/{key}"
        assert site.request(f"{match}/replay.json")[1]["frames"] == ["backs", "backs"]
        assert site.request(f"/api/v1{match}/replay", token)[0] == 403
        assert site.request(f"/api/v1/submissions/{id}/replay", token)[0] == 403
        desk = site.desk()
        assert "ALL CARDS" in json.loads(desk.get(f"{match}/replay.json"))["frames"]
        desk.post("/contests/cup/desk/close")
        desk.wait_for_words("/contests/cup/desk", "Present the finals")
        declares = "import dataclasses\nGAME = dataclasses.replace(GAME, has_hidden_information=True)"
        plugin.install(quirk=shows, epilogue=declares)
        site.restart()
        site.desk().post("/contests/cup/desk/stages/0/reveal")
    judge("export", "cup", tmp_path / "cup.zip", "--data", site.data)
    assert judge_json("verify", tmp_path / "cup.zip")["ok"]
