"""OpenSpiel's games. `make test-openspiel` plays all of them, and otherwise a seeded sample does."""

import json
import os
import random
import re
import subprocess
import sys

import pyspiel
import pytest

from games import Fault, UnknownGame, game_names, load_game
from games.openspiel.catalogue import catalogue
from games.openspiel.frames import BOARDS
from judge.errors import InputError
from judge.matches import replays
from judge.matches.live_match import LiveMatch
from judge.matches.values import Match
from judge.plugins import conformance
from judge.text.validation import game_settings
from tests.support import judge, judge_json, play, verdicts

ALL = [name for name in game_names() if name.startswith("openspiel.")]
PLAYED = ALL if os.environ.get("ALL_OPENSPIEL") else random.Random(1).sample(ALL, 8)
ECHO = (
    "bot.py",
    "import json\ndef think(turn):\n    print(json.dumps(turn))\n    return turn['actions'][-1]",
)


def played_without_bots(name, seats=0, seed=1, fails=(), **settings):
    """A replay of random moves, in which the seats in `fails` only fail, and each turn that was sent."""
    game, chance, turns = load_game(name), random.Random(seed), []
    match = Match.of(game, game_settings(game, settings), [""] * (seats or game.usual_seats), seed)
    live = LiveMatch(match, lambda seat: 0.0, None)
    asks = live.advance()
    while asks:
        turns += [ask.args[0] for ask in asks]
        asks = live.advance(
            [Fault("crash") if ask.seat in fails else chance.choice(ask.args[0]["actions"]) for ask in asks]
        )
    return replays.unpack(live.result([0.0] * live.seats).replay), turns


def test_every_game_that_loads_is_offered_or_left_out_for_a_reason():
    loadable = {each.short_name for each in pyspiel.registered_games() if each.default_loadable}
    assert loadable | {"repeated_rps"} == {*catalogue().games, *catalogue().left_out}
    listed = {each["name"]: each for each in judge_json("games")["games"]}
    assert len(ALL) >= 100 and {*ALL, "duragonball"} <= listed.keys()
    assert (listed["openspiel.hearts"]["title"], listed["openspiel.hearts"]["seats"]) == ("Hearts", 4)
    guided = {name for name, each in listed.items() if each["guided"]}
    assert len(guided) >= 20 and "openspiel.hearts" in guided and not guided & {"openspiel.skat", "chess"}
    own, with_guides, raw = re.split("Guided games|Games with the engine's raw text", judge("games").stdout)
    assert "duragonball" in own and "openspiel" not in own
    assert set(re.findall(r"openspiel\.\w+", with_guides)) == guided
    assert set(re.findall(r"openspiel\.\w+", raw)) == set(ALL) - guided
    with pytest.raises(UnknownGame, match="samples chance by itself"):
        load_game("openspiel.negotiation")


def test_every_game_ends_and_replays_with_each_number_of_seats():
    for name in ALL:
        game = load_game(name)
        assert "think(turn)" in game.rule_page() and "$SUMMARY" not in game.rule_page()
        assert ("```json" if game.is_guided else "    view:") in game.rule_page(), name
        assert game.seat_seconds(game.settings())[1] > 0, name
        for seats in game.seats:
            replay, turns = played_without_bots(name, seats, games=1)
            assert replays.first_flaw(replay) is None, name
            assert all(len(turn["names"]) == len(turn["actions"]) > 0 for turn in turns), name
            assert game.has_signed_scores or seats > 1 or replay.scores[0] >= 0, name
            forfeited, _ = played_without_bots(name, seats, fails=[0], games=1)
            assert not forfeited.faults or forfeited.ranks[0] == seats, name


@pytest.mark.parametrize("name", PLAYED)
def test_a_game_is_played_by_its_house_bots_and_verified_elsewhere(arena, name, tmp_path):
    game = load_game(name)
    first = "house:search" if "search" in game.house_bots() else "house:random"
    result = play(arena, name, first, *["house:random"] * (game.usual_seats - 1), think_s=0.25, games=1)
    assert [seat.faults for seat in result.seats] == [[]] * game.usual_seats
    (path := tmp_path / "match.replay").write_bytes(result.replay)
    assert judge_json("verify", path)["ok"]
    for viewpoint in ("all", "public", 0):
        frames = replays.watch(replays.unpack(result.replay), viewpoint).frames
        assert re.search(r"wins|draw|score|share|make", frames[-1]["caption"], re.IGNORECASE)
        assert viewpoint == "public" or any(frame.keys() - {"caption"} for frame in frames)


def test_the_adapter_passes_the_conformance_kit(arena):
    assert [
        problem for _, problem in conformance.run(load_game("openspiel.kuhn_poker"), arena) if problem
    ] == []


def test_a_bot_gets_its_own_view_and_the_ends_of_earlier_games(arena):
    result = play(arena, "openspiel.kuhn_poker", "house:random", ECHO, games=3)
    turns = list(map(json.loads, result.seats[1].log.splitlines()))
    assert [(turn["seat"], turn["game"], len(turn["ended"])) for turn in turns] == [
        (1, 0, 0),
        (1, 1, 1),
        (1, 2, 1),
    ]
    assert turns[0].keys() == {"seat", "observation", "state", "actions", "names", "game", "ended"}
    assert (turns[0]["actions"], turns[0]["names"]) == ([0, 1], ["Pass", "Bet"])
    assert turns[1]["ended"][0].keys() == {"observation", "state", "score"}
    assert sum(result.scores) == 0


def test_a_raw_games_bot_gets_a_view_and_the_public_moves_beside_the_engines_text(arena):
    result = play(arena, "openspiel.sheriff", ECHO, ECHO, games=2)
    first, *_, last = map(json.loads, result.seats[1].log.splitlines())
    assert first.keys() == {"seat", "observation", "view", "moves", "actions", "names", "game", "ended"}
    assert first["observation"] == "T=2 /bribe:3"
    assert first["moves"] == [{"seat": 0, "action": 9, "name": "Bribe(amount=3)"}]
    assert [move["seat"] for move in last["moves"]] == [1, 0]


def test_a_variant_that_a_guide_does_not_cover_is_played_as_a_raw_game():
    parameters = {"dims": 3, "size": 4, "connect": 3}
    replay, turns = played_without_bots("openspiel.gomoku", parameters=parameters, games=1)
    assert "state" not in turns[1] and turns[1]["view"] and len(turns[1]["moves"]) == 1
    assert re.fullmatch(r"\{\d\} wins\.", replays.watch(replay).frames[-1]["caption"])
    assert "raw text" in load_game("openspiel.gomoku").rule_page({"parameters": parameters})


def test_dice_keep_the_seed_secret_but_hide_nothing():
    games = [load_game(f"openspiel.{name}") for name in ("othello", "pig", "dark_hex", "skat")]
    kinds = [(game.has_hidden_information, game.has_secret_seed) for game in games]
    assert kinds == [(False, False), (False, True), (True, False), (True, True)]


def test_with_nothing_hidden_a_python_bot_rebuilds_the_state(arena):
    bot = """import pyspiel
def think(turn):
    state = pyspiel.load_game(turn["spec"]).new_initial_state()
    for action in turn["history"]:
        state.apply_action(action)
    assert (state.observation_string(0), state.legal_actions()) == (turn["observation"], turn["actions"])
    return turn["actions"][0]"""
    result = play(arena, "openspiel.pig", ("bot.py", bot), "house:random", parameters={"winscore": 20})
    assert result.seats[0].faults == [] and result.seats[0].legal_moves > 2


def test_search_beats_chance_and_a_competition_bot_finds_a_habit(arena):
    assert play(arena, "openspiel.connect_four", "house:random", "house:search", games=4).scores == (-4, 4)
    assert len(load_game("openspiel.repeated_rps").house_bots()) == 44
    assert play(arena, "openspiel.repeated_rps", "house:rockbot", "house:iocainebot").scores[1] > 950


@pytest.mark.parametrize("answer", ["True", "'0'", "0.0", "99", "[0]"])
def test_only_a_listed_id_is_a_move_and_a_fault_forfeits_one_game(arena, answer):
    bot = f"def think(turn):\n    return turn['actions'][0] if turn['game'] else {answer}"
    result = play(arena, "openspiel.tic_tac_toe", ("bot.py", bot), ECHO, games=3)
    assert (verdicts(result), result.scores) == (["invalid_move"], (1, -1))


def test_chance_follows_the_seed_and_its_odds():
    replay, turns = played_without_bots("openspiel.kuhn_poker", games=900)
    cards = [turn["observation"][0] for turn in turns if turn["seat"] == 1]
    assert all(250 < cards.count(card) < 350 for card in "012")
    assert played_without_bots("openspiel.kuhn_poker", games=900)[0] == replay
    deals = {played_without_bots("openspiel.tarok", seed=seed)[1][0]["observation"] for seed in (1, 1, 2)}
    assert len(deals) == 2


@pytest.mark.parametrize("name", BOARDS)
def test_a_board_holds_each_seats_pieces(name):
    replay, _ = played_without_bots(f"openspiel.{name}")
    first, *later = replays.watch(replay).frames
    assert len({len(row) for frame in (first, *later) for row in frame["grid"]}) == 1
    assert {cell for frame in later for row in frame["grid"] for cell in row} == {".", *first["seats"]}
    if name != "clobber":  # there, a move fills no empty cell
        ((row, column),) = later[0]["last"]
        assert later[0]["grid"][row][column] == first["seats"][int(later[0]["caption"][1])]


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("go", {"size": 9}, "This game has: board_size"),
        ("go", {"board_size": "9"}, "same kind"),
        ("go", {"board_size": 99}, "up to 19"),
        ("hex", {"board_size": 40_000}, "cannot play with these"),
        ("kuhn_poker", {"players": 3}, "no parameter 'players'"),
        ("bargaining", {"instances_file": "/etc/passwd"}, "no parameter"),
    ],
)
def test_parameters_that_cannot_be_played_are_refused(name, parameters, words):
    with pytest.raises(InputError, match=words):
        game_settings(load_game(f"openspiel.{name}"), {"parameters": parameters})


def test_a_marathon_of_negative_scores_ranks_the_less_bad_first(tmp_path):
    (walker := tmp_path / "walker.py").write_text(
        "steps = iter(['UP', *['RIGHT'] * 7, 'DOWN'])\n"
        "def think(turn):\n    return turn['actions'][turn['names'].index(next(steps))]"
    )
    found = judge_json("marathon", "openspiel.cliff_walking", "house:random", walker, "--seeds", "1-2")
    assert [(row["bot"], row["score"], row["invalid"]) for row in found["standings"]] == [
        ("walker", 100, 0),
        ("random", 0, 0),
    ]


def test_without_openspiel_one_message_says_what_to_install():
    without = "import sys; sys.modules['pyspiel'] = None; from botjudge.cli import main; main()"
    program = [sys.executable, "-c", without]
    assert "pip install open-spiel" in judge("new", "openspiel.hex", program=program, status=2).stderr
    listed = subprocess.run([*program, "games"], capture_output=True, text=True, check=True).stdout
    assert "duragonball" in listed and "openspiel" not in listed
