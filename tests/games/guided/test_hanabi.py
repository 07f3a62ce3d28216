import re

import pytest

from games import load_game
from tests.games.guided.positions import positions, watched

SMALL = {"colors": 2, "ranks": 3, "hand_size": 2, "max_information_tokens": 2, "max_life_tokens": 5}
every_form = pytest.mark.parametrize(
    ("parameters", "seats"),
    [({}, 2), ({}, 4), (SMALL, 3), ({"ranks": 1, "hand_size": 2}, 2), ({"max_information_tokens": 0}, 2)],
)


def mostly_careful(turn, chance):
    """Random play would lose all lives in a few turns."""
    moves = turn["state"]["moves"]
    careful = [move for move in moves if move["safe"]] or [move for move in moves if not move["risky"]]
    return chance.choice(careful if careful and chance.random() < 0.9 else moves)["action"]


def letter(color):
    return color[0].upper()


def text_of(card):
    return f"{letter(card['color'])}{card['rank']}" if card["color"] else "XX"


def line(engine, start):
    return re.search(f"^{start}:(.*)", str(engine), re.MULTILINE)[1].strip()


def hands_in(text):
    """Each card, what hints have touched it, and what it may still be."""
    return [re.findall(r"(\w\w) \|\| (\w\w)\|(\w+)", hand) for hand in text.split("-----")]


def fits(card, engine):
    return f"{card[0]}{int(card[1]) - 1}" in line(engine, "Fireworks")


@every_form
def test_the_state_agrees_with_the_engine(parameters, seats):
    for engine, seat, state in positions("hanabi", parameters, seats, games=4, choose=mostly_careful):
        counters = [int(line(engine, start)) for start in ("Life tokens", "Info tokens", "Deck size")]
        assert [state["lives"], state["hint_tokens"], state["deck_size"]] == counters
        fireworks = [f"{letter(color)}{rank}" for color, rank in state["fireworks"].items()]
        assert fireworks == line(engine, "Fireworks").split()
        assert state["top_rank"] * len(fireworks) == engine.get_game().max_utility()
        assert [text_of(card) for card in state["discards"]] == line(engine, "Discards").split()
        assert (state["seat"], state["score"]) == (seat, engine.returns()[seat])
        assert state["to_move"] == (None if engine.is_terminal() else seat)
        own_first = state["hands"][seat:] + state["hands"][:seat]
        for hand, truth in zip(own_first, hands_in(engine.observation_string(seat)), strict=True):
            for card, (face, hints, possible) in zip(hand, truth, strict=True):
                assert (text_of(card), card["hinted"]) == (face, hints != "XX")
                assert "".join([*map(letter, card["colors"]), *map(str, card["ranks"])]) == possible
        for move in state["moves"]:
            check_move(engine, seat, move)


def check_move(engine, seat, move):
    hands, name = hands_in(str(engine)), engine.action_to_string(seat, move["action"])
    if move["kind"] != "hint":
        assert name == f"({move['kind'].title()} {move['position']})"
        possible = hands[seat][move["position"]][2]
        cards = [
            color + rank for color in re.findall(r"\D", possible) for rank in re.findall(r"\d", possible)
        ]
        is_safe = all(fits(card, engine) for card in cards)
        expected = (int(is_safe), int(not is_safe)) if move["kind"] == "play" else (0, 0)
        assert (move["safe"], move["risky"], move["helps"], move["touched"]) == (*expected, 0, [])
        return
    about, sign = ("color", letter(move["color"])) if move["color"] else ("rank", str(move["rank"]))
    assert name == f"(Reveal player +{(move['target'] - seat) % len(hands)} {about} {sign})"
    before, after = hands[move["target"]], hands_in(str(engine.child(move["action"])))[move["target"]]
    assert move["touched"] == [position for position, card in enumerate(before) if sign in card[0]]
    helped = [at for at in move["touched"] if fits(before[at][0], engine) and before[at][2] != after[at][2]]
    assert (move["safe"], move["risky"], move["helps"]) == (0, 0, len(helped))


@every_form
def test_the_history_has_each_move_with_what_it_showed(parameters, seats):
    asked = list(positions("hanabi", parameters, seats, games=1, choose=mostly_careful))
    last = asked[-1]
    steps = [step for step in last.engine.full_history() if step.player >= 0]
    assert len(last.state["history"]) == len(steps)
    for number, (step, told) in enumerate(zip(steps, last.state["history"], strict=True)):
        engine, seat, state = asked[number]
        assert state["history"] == last.state["history"][:number]
        move = next(move for move in state["moves"] if move["action"] == step.action)
        expected = {key: move[key] for key in ("kind", "position", "target", "color", "rank", "touched")}
        if move["kind"] != "hint":
            assert text_of(told) == hands_in(str(engine))[seat][move["position"]][0]
            expected |= {"color": told["color"], "rank": told["rank"]}
        has_failed = line(engine.child(step.action), "Life tokens") != line(engine, "Life tokens")
        assert told == {**expected, "seat": step.player, "failed": has_failed}


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_everyone_has_one_more_turn_after_the_last_card(seats):
    def never_playing(turn, chance):
        return next(move["action"] for move in turn["state"]["moves"] if move["kind"] != "play")

    counts = [state["turns_left"] for _, _, state in positions("hanabi", {}, seats, 1, never_playing)]
    assert [count for count in counts if count is not None] == [*range(seats, 0, -1), *[0] * seats]


def test_the_page_has_the_true_numbers_where_the_engine_has_zeros():
    game = load_game("openspiel.hanabi")
    assert all(words in game.rule_page() for words in ("**50 cards**", "**8 hint tokens**", "`colors` = `5`"))
    assert "**0 hint tokens**" in game.rule_page({"parameters": {"max_information_tokens": 0}})


@pytest.mark.parametrize(("kind", "sees_own"), [("minimal", False), ("seer", True)])
def test_only_a_seer_sees_its_own_cards_and_the_public_sees_none(kind, sees_own):
    parameters = {"observation_type": kind}
    for engine, seat, state in positions("hanabi", parameters, games=2):
        own = [face for face, _, _ in hands_in(str(engine))[seat]]
        assert [text_of(card) for card in state["hands"][seat]] == (own if sees_own else ["XX"] * len(own))
    hands = watched("hanabi", parameters)[None][0]["table"][1]
    assert [card["face"] for hand in hands for card in hand["cards"]] == [None] * 10
