import json

import pytest

from games.openspiel.guided.hearts.house import careful
from games.openspiel.parameters import defaults_of
from tests.games.guided.positions import positions, watched

USUAL = defaults_of("hearts")
OPPOSITE = {key: not value for key, value in USUAL.items()}
STRICT = {"qs_breaks_hearts": False, "can_lead_hearts_instead_of_qs": True}
QUEEN = "QS"
every_form = pytest.mark.parametrize("parameters", [{}, OPPOSITE, STRICT])


def text_of(card):
    return "23456789TJQKA"[card["rank"] - 2] + card["suit"][0].upper()


def texts_of(cards):
    return sorted(text_of(card) for card in cards)


def greedy_first_seat(turn, chance):
    """Seat 0 takes all that it can, and the others avoid tricks, so that it sometimes shoots the moon."""
    if turn["seat"] == 0:
        return turn["actions"][0 if turn["state"]["to_pass"] else -1]
    return careful.think(turn)


@every_form
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("hearts", parameters, games=6):
        truth = json.loads(engine.to_json())
        assert [texts_of(hand) for hand in state["hands"] if hand is not None] == [truth["hands"][seat]]
        assert state["hand_sizes"] == [len(hand) for hand in truth["hands"]]
        assert ["No Pass", "Left", "Across", "Right"][state["pass_offset"]] == truth["pass_direction"]
        is_passing = truth["phase"] == "Pass"
        assert state["to_pass"] == (3 - len(truth["passed_cards"][seat]) if is_passing else 0)
        assert texts_of(state["passed"]) == truth["passed_cards"][seat]
        assert texts_of(state["received"]) == ([] if is_passing else truth["received_cards"][seat])
        played = [["NESW"[card["seat"]], text_of(card)] for card in state["played"]]
        assert played == [card for trick in truth["tricks"] for card in trick]
        assert state["trick"] == state["played"][len(played) // 4 * 4 :]
        assert (state["points"], state["hearts_broken"]) == (truth["points"], truth["hearts_broken"])
        assert state["to_move"] == (None if engine.is_terminal() else seat)
        leaders = [card["seat"] for card in [*state["played"], {"seat": seat}][4::4]]
        assert state["trick_winners"][:12] == leaders[:12]
        for move in state["moves"]:
            assert text_of(move) == engine.action_to_string(seat, move["action"])
            assert move["points"] == points_of(text_of(move), USUAL | parameters)


def points_of(card, rules):
    special = {QUEEN: 13, "JD": -10 if rules["jd_bonus"] else 0}
    return special.get(card, 1 if card[1] == "H" else 0)


def allowed_by_the_page(state, hand, rules):
    if state["to_pass"]:
        return hand
    if not state["played"]:
        return [card for card in hand if card[1] == "C"] if rules["can_lead_any_club"] else ["2C"]
    no_hearts = [card for card in hand if card[1] != "H"]
    if state["trick"]:
        following = [card for card in hand if card[1] == text_of(state["trick"][0])[1]]
        if not state["trick_winners"] and rules["no_pts_on_first_trick"]:
            return following or [card for card in no_hearts if card != QUEEN] or hand
        return following or hand
    if state["hearts_broken"] or (no_hearts == [QUEEN] and rules["can_lead_hearts_instead_of_qs"]):
        return hand
    return no_hearts or hand


@every_form
def test_the_legal_cards_are_as_the_page_says(parameters):
    for _, seat, state in positions("hearts", parameters, games=10):
        hand = texts_of(state["hands"][seat])
        assert texts_of(state["moves"]) == allowed_by_the_page(state, hand, USUAL | parameters)


@every_form
def test_the_score_is_26_minus_the_points_with_the_moon_and_the_bonuses(parameters):
    rules, moons = USUAL | parameters, []
    for engine, seat, state in positions("hearts", parameters, games=20, choose=greedy_first_seat):
        if engine.is_terminal() and seat == 0:
            taken = [[], [], [], []]
            for at, card in enumerate(state["played"]):
                taken[state["trick_winners"][at // 4]].append(points_of(text_of(card), rules))
            is_shooter = [sum(each for each in cards if each > 0) == 26 for cards in taken]
            moons.append(any(is_shooter))
            for cards, has_shot, score in zip(taken, is_shooter, engine.returns(), strict=True):
                points = sum(cards)
                if any(is_shooter):
                    points += -26 if has_shot else 26
                elif not cards and rules["avoid_all_tricks_bonus"]:
                    points = -5
                assert score == 26 - points
    assert set(moons) == {True, False}


def test_the_ending_tells_of_the_moon():
    lasts = [watched("hearts", seed=seed, choose=greedy_first_seat)[None][-1] for seed in range(12)]
    moons = [last for last in lasts if "moon" in last["caption"]]
    assert moons and moons == [last for last in lasts if repr(last["table"]).count("26 points") == 3]


def test_cards_are_passed_even_without_pass_cards_as_the_page_says():
    offsets = {state["pass_offset"] for _, _, state in positions("hearts", {"pass_cards": False}, games=12)}
    assert offsets == {0, 1, 2, 3}


def test_visitors_see_every_trick_with_its_winner_and_no_hand():
    frames = watched("hearts")[None]
    assert all(len(frame["table"]) == 2 for frame in frames)
    full = [frame for frame in frames if "takes the trick" in frame["caption"]]
    seen = set()
    for frame in full:
        cards = {place["seat"]: place["cards"][0] for row in frame["table"] for place in row}
        (winner,) = (seat for seat, card in cards.items() if card["last"])
        assert f"{{{winner}}} takes the trick" in frame["caption"]
        seen |= {card["face"] for card in cards.values()}
    assert (len(full), len(seen)) == (13, 52)
