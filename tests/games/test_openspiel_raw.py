"""OpenSpiel's games that have no guide: their pages, what their bots are told, and their captions."""

import random
import re

import pytest

from games import Fault, load_game
from games.openspiel.catalogue import catalogue, is_raw
from games.openspiel.guided import guide_of
from games.openspiel.parameters import is_perfect, load, type_of
from tests.games.guided.positions import as_sent, watched

RAW = [name for name in catalogue().games if not guide_of(name)]
# Shorter games, and no solver of bridge, which takes seconds for each deal.
QUICK = {
    "bridge": {"use_double_dummy_result": False},
    "capture_the_flag": {"horizon": 30},
    "chinese_checkers": {"max_moves": 30},
    "laser_tag": {"horizon": 30},
    "pathfinding": {"horizon": 30},
}


def page_of(name, **parameters):
    return load_game(f"openspiel.{name}").rule_page({"parameters": parameters})


def played(name, parameters=None, seed=1, **options):
    """The turns that are sent in a random match, the actions that answer them, and the frames by viewer."""
    turns, actions = [], []

    def choose(turn, chance):
        turns.append(as_sent(turn))
        actions.append(chance.choice(turn["actions"]))
        return actions[-1]

    frames = watched(name, parameters or QUICK.get(name), seed=seed, choose=choose, **options)
    return turns, actions, frames


@pytest.mark.parametrize("name", RAW)
def test_a_raw_game_has_a_page_a_view_and_captions_in_words(name):
    page = page_of(name)
    assert is_raw(load_game(f"openspiel.{name}")) and "the engine's raw text" in page
    assert set(re.findall(r"\$(\w+)", page)) == {"games", "think_s", "memory_mb"}
    assert not re.search(r"\| `(-1|\"\")`", page)
    hidden = catalogue().games[name].hidden
    assert is_perfect(type_of(name)) or (hidden and hidden in page)
    turns, _, frames = played(name)
    assert all(turn["view"].strip() and "\x1b" not in turn["view"] for turn in turns)
    for shown in frames.values():
        captions = [frame["caption"] for frame in shown]
        assert not re.search(r"\d+ - |action \d|outcome|Player: |player=|\[P\d", " ".join(captions))
        assert re.match(r"\{\d\} wins\.|It is a draw\.|The score is |.* share first place\.", captions[-1])


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("phantom_go", {"board_size": 5}, "| `max_game_length` | `100` |"),
        ("phantom_go", {"board_size": 5}, "| `board_size` | `5` (changed) |"),
        ("phantom_go", {"board_size": 5}, "   ABCDE\n"),
        ("dark_hex", {"board_size": 4}, "| `num_rows` | `4` |"),
        ("go_fish", {}, "| `initial_cards` | 7 with two players, and 5 with more |"),
        ("go_fish", {"initial_cards": 3}, "| `initial_cards` | `3` (changed) |"),
        ("nim", {}, "A win scores 1, a draw 0 and a loss -1."),
        ("nim", {"is_misere": False}, "In the usual game: Take any number"),
        ("gin_rummy", {"gin_bonus": 40}, "40 more for gin"),
        ("cliff_walking", {"width": 5}, "The best possible score is -6."),
        ("universal_poker", {"stack": "500 500"}, "between -500 and 500"),
        ("chinese_checkers", {}, "With 4 players: You then score -1 at most"),
        ("goofspiel", {}, "You see the whole position"),
        ("goofspiel", {"imp_info": True}, "but not the other players' bids"),
    ],
)
def test_a_page_follows_the_contests_parameters(name, parameters, words):
    assert words in page_of(name, **parameters)


def test_what_the_pages_say_of_odd_defaults_and_scores_is_what_the_engine_does():
    def dealt(name, seats):
        state, chance = load(name, {}, seats, 1).new_initial_state(), random.Random(1)
        while state.is_chance_node():
            state.apply_action(chance.choice(state.legal_actions()))
        return state

    assert [dealt("go_fish", seats).player_counts(0) for seats in (2, 3)] == [7, 5]
    state = dealt("crazy_eights", 2)
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[0])
    loser = state.returns().index(min(state.returns()))
    rows = re.findall(r"Suit (.): (.*)", state.observation_string(loser))
    hand = [f"Play {suit}{rank}" for suit, ranks in rows for rank in ranks.replace(" ", "")]
    ids = {state.action_to_string(0, action): action for action in range(52)}
    costs = [50 if card[-1] == "8" else 10 if card[-1] in "JQKA" else ids[card] + 2 for card in hand]
    assert hand and state.returns()[loser] == -sum(costs)


@pytest.mark.parametrize("name", ["crazy_eights", "dou_dizhu", "gin_rummy", "othello"])
def test_a_bot_is_told_its_own_last_move_and_all_since(name):
    turns, actions, _ = played(name)
    made = [(turn["seat"], action) for turn, action in zip(turns, actions, strict=True)]
    latest = {}
    for at, turn in enumerate(turns):
        told = [(move["seat"], move["action"]) for move in turn["moves"]]
        assert told == made[latest.get(turn["seat"], 0) : at]
        latest[turn["seat"]] = at


def test_chance_and_moves_made_at_once_are_told_where_nothing_is_hidden():
    turns, _, _ = played("goofspiel", games=2)
    assert [move["seat"] for move in turns[2]["moves"]] == [0, 1, None]
    assert re.fullmatch(r"Bid: \d+", turns[2]["moves"][1]["name"])
    (ended,) = next(turn["ended"] for turn in turns if turn["game"] == 1)
    assert [move["seat"] for move in ended["moves"]] == [0, 1]
    secret, _, _ = played("goofspiel", {"imp_info": True})
    assert [move["seat"] for move in secret[2]["moves"]] == [0] and "P1 hand" not in secret[2]["view"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("blackjack", r"Cards: [CDHS]\w [CDHS]\w\nDealer: Cards: \?\? "),
        ("solitaire", r"\?\? +\w[♠♥♣♦]"),
        ("tarok", r"Your hand: .*\w+ of (Hearts|Spades|Clubs|Diamonds)"),
        ("skat", r"Hand: ([CDHS][789TJQKA] ?){10}\n"),
        ("chess", r"^ r n b q k b n r\n"),
    ],
)
def test_a_view_names_the_cards_and_pieces(name, words):
    turns, _, _ = played(name)
    assert re.search(words, turns[0]["view"])


def test_skats_cards_have_the_same_names_in_the_view_and_in_the_moves():
    turns, _, _ = played("skat")
    lead = next(turn for turn in turns if "Phase: playing" in turn["view"])
    assert sorted(re.search("Hand: (.*)", lead["view"])[1].split()) == sorted(lead["names"])


def test_dou_dizhu_tells_the_bids_and_the_play_to_beat():
    turns, actions, _ = played("dou_dizhu", seed=3)
    to_beat, must_beat = "", 0
    for turn, action in zip(turns, actions, strict=True):
        if to_beat:
            assert "Bids: Bid " in turn["view"]
            assert turn["view"].endswith(to_beat if "Pass" in turn["names"] else "To beat: nothing")
            must_beat += "Pass" in turn["names"]
        name = turn["names"][turn["actions"].index(action)]
        if not name.startswith(("Bid", "Pass")):
            to_beat = f"To beat: {name} by seat {turn['seat']}"
    assert must_beat > 5


def test_a_match_of_several_games_ends_with_its_result():
    captions = [frame["caption"] for frame in played("nim", games=3)[2]["all"]]
    winners = [each[1] for each in captions if re.fullmatch(r"\{\d\} wins\.", each)]
    assert len(winners) == 3 and "Game 2 of 3 begins." in captions
    assert captions[-1].startswith(f"The match is over. {{{sorted(winners)[1]}}} wins.")


def test_equal_scores_are_not_called_a_draw_where_a_forfeit_decides():
    def choose(turn, chance):
        return Fault("crash") if turn["seat"] == 0 else turn["actions"][0]

    endings = {watched("trade_comm", seed=seed, choose=choose)[None][-1]["caption"] for seed in range(3)}
    assert endings == {"The scores are equal, at 0."}
