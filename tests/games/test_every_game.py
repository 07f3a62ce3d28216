"""The conformance kit, and the commands that are the same for every game."""

import pytest

from games import load_game
from judge.matches import replays
from judge.matches.bots.admitting import languages_of
from judge.matches.bots.starters import starters_of
from judge.plugins import conformance
from tests.drawing import viewer_of, wait_until_drawn
from tests.support import OWN_GAMES, judge, judge_json, play

GAMES = [load_game(name) for name in OWN_GAMES]
every_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)


def short_match(arena, game, bot="house:random", seed=5):
    rivals = ["house:random"] * (game.usual_seats - 1)
    return play(arena, game.name, *rivals, bot, seed=seed, **game.trial_settings)


def short_settings(game):
    return [word for key, value in game.trial_settings.items() for word in ("--set", f"{key}={value}")]


@every_game
def test_it_passes_the_conformance_kit(arena, game):
    assert [problem for _, problem in conformance.run(game, arena)] == [None] * len(conformance.CHECKS)


@every_game
def test_another_seed_plays_another_match(arena, game):
    first, second = (replays.unpack(short_match(arena, game, seed=seed).replay).moves for seed in (5, 6))
    assert first != second


@every_game
def test_new_writes_a_starter_that_plays_at_once(game, tmp_path):
    assert set(starters_of(game, languages_of(game))) == set(languages_of(game))  # the kit plays them all
    written = judge_json("new", game.name, "--language", "JS", cwd=tmp_path)
    seat = judge_json(*written["play"].split()[1:], *short_settings(game), cwd=tmp_path)["seats"][0]
    assert (seat["bot"], seat["faults"]) == ("bot", [])
    assert seat["legal_moves"] > 0


@every_game
def test_a_replay_is_reproduced_and_verified(arena, game, tmp_path):
    """house:random draws on its seed at every move, so it agrees only if it is given that very seed."""
    path, seat = tmp_path / "match.replay", game.usual_seats
    result = short_match(arena, game)
    path.write_bytes(result.replay)
    same = judge_json("reproduce", path, "house:random", "--seat", seat)
    assert (same["first_difference"], same["moves"]) == (None, result.seats[-1].moves)
    (starter := tmp_path / "bot.py").write_text(starters_of(game, ["python"])["python"].text)
    other = judge_json("reproduce", path, starter, "--seat", seat, status=1)
    difference = other["first_difference"]
    assert difference["recorded"] != difference["now"]
    assert 1 <= difference["move"] == other["moves"] <= same["moves"]
    assert judge_json("verify", path)["ok"]


@pytest.mark.parametrize(
    ("name", "better", "options"),
    [
        ("chess", "search", ["--set", "nodes=500"]),
        ("duragonball", "predictor", ["--against", "house:turtle", "--against", "house:charger"]),
        ("monopoly", "eager", []),
        ("paperio", "nibbler", ["--set", "ticks=150"]),
        ("reversi", "search", ["--set", "size=4"]),
        ("snake", "spiral", []),
    ],
)
def test_compare_finds_the_better_bot(name, better, options):
    worse = "house:miser" if name == "monopoly" else "house:random"
    options = [*short_settings(load_game(name)), *options]
    found = judge_json("compare", name, worse, f"house:{better}", "--seed", 1, *options)
    assert (found["verdict"], found["deterministic"]) == ("worse", False)
    assert found["low"] <= found["effect"] < found["high"] <= 0
    assert found["games"] < 200


@every_game
def test_a_replay_can_be_watched_from_one_file(arena, game, tmp_path, new_page):
    result = short_match(arena, game)
    names = ["</script><b>이름</b>"] * game.usual_seats
    replay = replays.unpack(result.replay).copy_for(names, dict(enumerate(result.seats)))
    (tmp_path / "match.replay").write_bytes(replay.pack())
    judge("view", tmp_path / "match.replay")
    page = new_page(viewport={"width": 375, "height": 700})
    page.goto((tmp_path / "match.html").as_uri())
    page.get_by_label("Position").press("Home")
    wait_until_drawn(page)
    first = page.locator(".player-stage").screenshot()
    page.get_by_label("Position").press("End")
    wait_until_drawn(page)
    assert page.locator(".player-stage").screenshot() != first
    for part in (page, viewer_of(page)):
        assert part.locator("b", has_text="이름").filter(has_not_text="<b>").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
