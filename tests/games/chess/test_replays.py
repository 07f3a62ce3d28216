"""A game once it is over: its PGN, and its board in a browser."""

import re

import pytest
from playwright.sync_api import expect

from games.openspiel import import_pyspiel
from judge.matches import replays
from tests.drawing import seek, viewer_of
from tests.games.chess.test_game import FOOLS_MATE, engine, frames_of, playing
from tests.support import judge, play
from tests.world import house


def saved(result, folder, names=("Ann", "Bob")):
    (path := folder / "match.replay").write_bytes(replays.unpack(result.replay).copy_for(names, {}).pack())
    return path


def sans_in(pgn):
    return re.sub(r"\{.*?\}|\d+\.+", "", pgn.partition("\n\n")[2], flags=re.S).split()[:-1]


def test_a_name_stays_inside_its_tag(arena, tmp_path):
    result = play(arena, "chess", FOOLS_MATE, FOOLS_MATE, openings=False, increment_s=0.5)
    judge("view", saved(result, tmp_path, ['"]\n[Result "1-0', "하늘\\"]), "--format", "pgn")
    pgn = (tmp_path / "match.pgn").read_text()
    assert '[White "\\"] [Result \\"1-0"]\n[Black "하늘\\\\"]\n[Result "0-1"]\n' in pgn
    assert '[TimeControl "10+0.5"]' in pgn and pgn.split()[-3:] == ["{Black", "mates}", "0-1"]
    assert sans_in(pgn) == ["f3", "e5", "g4", "Qh4#"]


def test_a_long_game_can_be_played_from_its_pgn(arena, tmp_path):
    result = play(arena, "chess", "house:random", "house:random")
    judge("view", saved(result, tmp_path), "--out", tmp_path / "game.pgn")
    pgn, state = (tmp_path / "game.pgn").read_text(), import_pyspiel().load_game("chess").new_initial_state()
    for san in sans_in(pgn):
        state.apply_action(state.parse_move_to_action(san))
    assert state.is_terminal() and len(sans_in(pgn)) == len(frames_of(result)) - 1
    assert max(map(len, pgn.splitlines())) < 80 and "[Opening " in pgn


@pytest.mark.parametrize(
    ("bot", "termination"),
    [
        (engine("print('bestmove a1a8', flush=True)"), "rules infraction"),
        (("engine.py", "1 / 0"), "abandoned"),
    ],
)
def test_a_forfeit_is_named_in_the_pgn(arena, tmp_path, bot, termination):
    judge("view", saved(play(arena, "chess", "house:random", bot), tmp_path), "--format", "PGN")
    pgn = (tmp_path / "match.pgn").read_text()
    assert f'[Termination "{termination}"]' in pgn and pgn.endswith("1-0\n\n")


def test_another_format_is_refused(arena, tmp_path):
    path = saved(play(arena, "chess", FOOLS_MATE, FOOLS_MATE, openings=False), tmp_path)
    assert "pgn" in judge("view", path, "--format", "sgf", status=2).stderr


@pytest.mark.parametrize(("who", "status"), [("public", 200), ("own", 403)])
def test_a_league_pairs_its_openings_and_offers_pgn_to_those_who_may_watch(world, who, status):
    world.add_contest(
        game="chess", publish="live", replays=who, stages=[{"format": "league"}], settings={"nodes": 300}
    )
    world.enter(ann=house("search", "chess"), bob=house("random", "chess"))
    world.settle()
    ann = world.person("ann")
    page = ann.get(f"/contests/cup/bots/{ann.entrant().id}").text
    paths = set(re.findall(r'href="(/contests/cup/matches/\d+)"', page))
    games = []
    for path in paths:
        assert f'href="{path}/replay.pgn"' in ann.get(path).text
        response = ann.get(f"{path}/replay.pgn")
        assert response.mimetype == "text/plain" and "attachment" in response.headers["Content-Disposition"]
        games.append(response.text)
        assert world.person("eve").get(f"{path}/replay.pgn").status_code == status
        assert ann.get(f"{path}/replay.sgf").status_code == 404
    assert sorted(re.search(r'White "(.*)"', each)[1] for each in games) == ["ann", "bob"]
    assert sans_in(games[0])[:8] == sans_in(games[1])[:8]


@pytest.mark.parametrize("width", [360, 1280])
def test_the_board_follows_the_game(arena, tmp_path, new_page, width):
    bot = playing("e2e4 a7a6 e4e5 d7d5 e5d6 a6a5 g1f3 a5a4 f1e2 a4a3 e1g1 a3b2 d6c7 b2a1n c7d8q e8e1")
    judge("view", saved(play(arena, "chess", bot, bot, openings=False), tmp_path, ["Ann" * 20, "<i>Bob"]))
    page = new_page(viewport={"width": width, "height": 800})
    page.goto((tmp_path / "match.html").as_uri())

    def pieces_after(plies, *squares):
        seek(page, plies)
        found = (viewer_of(page).get_by_title(each, exact=True).get_by_role("img").all() for each in squares)
        return [each[0].get_attribute("aria-label") if each else None for each in found]

    assert pieces_after(0, "e1", "d8", "e4") == ["white king", "black queen", None]
    assert pieces_after(5, "d6", "d5") == ["white pawn", None]
    expect(viewer_of(page).get_by_label("Moves", exact=True)).to_have_text(
        "1. e4 a6 2. e5 d5 3. exd6", use_inner_text=True
    )
    assert pieces_after(11, "g1", "f1", "h1") == ["white king", "white rook", None]
    assert pieces_after(15, "a1", "d8") == ["black knight", "white queen"]
    expect(viewer_of(page).locator(".chess-board .check")).to_have_attribute("title", "e8")
    page.get_by_label("Position").press("End")
    expect(page.locator(".player-caption")).to_have_text("<i>Bob made an illegal move, and loses.")
    board = viewer_of(page).locator(".chess-board").bounding_box()
    assert abs(board["width"] - board["height"]) < 1 and board["width"] >= 280
    assert page.evaluate("document.documentElement.scrollWidth") <= width
