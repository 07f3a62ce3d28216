"""`judge view --format text`"""

import json

import pytest
from msgspec.structs import replace

from botjudge.cli.home.frame_text import frame_as_text
from botjudge.cli.home.replay_text import MoveStep, text_of_replay
from games import load_game
from judge.matches.frames import KeptFrame, KeptFrames
from judge.matches.replays import Replay, unpack
from judge.matches.values import Match
from tests.support import OWN_GAMES, judge, play


@pytest.mark.parametrize("name", [*OWN_GAMES, "openspiel.tic_tac_toe"])
def test_every_move_of_every_game_is_there_in_order(arena, name):
    game = load_game(name)
    result = play(arena, name, *["house:random"] * game.usual_seats, **game.trial_settings)
    replay = unpack(result.replay)
    text = text_of_replay(replay)
    moves = [each for each in text.steps if isinstance(each, MoveStep)]
    assert [each.move for each in moves] == replay.moves
    assert sum(each.seat == 1 for each in moves) == result.seats[0].moves
    assert (len(text.steps) > len(moves)) == name.startswith("openspiel")  # only those have captions
    assert f"move 1: {json.dumps(replay.moves[0])}" in "\n".join(text.lines())


def with_frames(*frames):
    match = Match("duel", 1, {}, ("a", "b"), 1, referee="c")
    shown = KeptFrames(False, [KeptFrame(each, [0, 0]) for each in frames])
    facts = {"moves": [7, None], "faults": {1: "crash"}, "clocks_ms": [], "scores": (1, 0), "ranks": (1, 2)}
    return Replay(match=match, names=("Ann", "{0}"), shown=shown, **facts)


def test_a_frame_gives_its_caption_its_grid_and_its_text():
    frame = {
        "caption": "{1} beats {0}, not {2}.",
        "grid": [["x", None], [10, ""]],
        "rows": "21",
        "columns": "ab",
    }
    lines = list(text_of_replay(with_frames(frame | {"text": "Score: 3"})).lines())
    assert lines[1:3] == ["{0} beats Ann, not {2}.", "   a  b\n2  x  .\n1 10  .\nScore: 3\n"]


def test_frames_that_cannot_be_read_give_way_to_the_moves():
    lines = list(text_of_replay(with_frames({"cards": [1]}, {"grid": 3, "caption": 4}, None)).lines())
    assert lines[1:3] == ["Move 1: 7", "Move 2: fault (crash)"]


def test_a_name_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "a.replay").write_bytes(replace(with_frames("a frame"), names=("\x1b[2J", "b")).pack())
    printed = judge("view", "a.replay", "--format", "text", cwd=tmp_path).stdout
    assert "a frame" in printed and "\x1b" not in printed
    judge("view", "a.replay", "--out", "a.txt", cwd=tmp_path)
    assert (tmp_path / "a.txt").read_text() == printed


def test_cards_tracks_and_lines_are_drawn_as_text():
    def picture(**frame):
        return frame_as_text(frame, ["Ann", "Bob"])[1].splitlines()

    hands = [{"seat": 0, "cards": ["K♠", None], "note": "Paid 3"}, {"label": "Go", "controls": True}]
    assert picture(table=[hands], notes=[None, "Folded"]) == ["Ann: [K♠] [?] (Paid 3)", "Bob: Folded"]
    places = [{"count": 2, "seat": 1, "label": 12}, {"label": 13}]
    assert picture(track=[places], dice=[3, 5]) == ["12", "2o", " .", "13", "Dice: 3 5"]
    lines = [{"from": [0, 0], "to": [0, 1], "seat": 0}, {"from": [1, 1], "to": [0, 1], "seat": 1}]
    assert picture(grid=["."], kind="dots", lines=lines) == ["+ - +", "  . |", "+   +"]
    assert picture(table="north", track=3) == []
