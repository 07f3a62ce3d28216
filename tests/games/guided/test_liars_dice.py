import pytest

from tests.games.guided.positions import positions, watched

every_form = pytest.mark.parametrize(
    "parameters",
    [{}, {"numdice": 3, "dice_sides": 4}, {"numdice": 2, "dice_sides": 8, "bidding_rule": "reset-quantity"}],
)


def text_of(bid):
    return f"{bid['quantity']}-{bid['face']}"


@every_form
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("liars_dice", parameters, games=30):
        first, second, *bids = str(engine).removesuffix(" Liar").split()
        dice = [[int(die) for die in text] for text in (first, second)]
        assert (state["own_dice"], state["dice_each"]) == (dice[seat], len(first))
        assert state["sides"] == engine.get_game().max_chance_outcomes()
        assert [(bid["seat"], text_of(bid)) for bid in state["bids"]] == [
            (at % 2, bid) for at, bid in enumerate(bids)
        ]
        assert state["last_bid"] == (state["bids"][-1] if bids else None)
        if engine.is_terminal():
            assert (state["dice"], state["to_move"], state["challenger"]) == (dice, None, len(bids) % 2)
        else:
            assert (state["dice"][seat], state["dice"][1 - seat]) == (dice[seat], None)
            assert (state["to_move"], state["challenger"]) == (seat, None)
        for move in state["moves"]:
            name = engine.action_to_string(seat, move["action"])
            assert (move["challenge"], text_of(move)) == ((1, bids[-1]) if name == "Liar" else (0, name))
            assert move["held"] == len([die for die in dice[seat] if die in (move["face"], state["sides"])])


@every_form
def test_the_order_of_bids_and_the_wild_face_are_as_the_page_says(parameters):
    def height(bid):
        pair = bid["quantity"], bid["face"]
        return pair[::-1] if "bidding_rule" in parameters else pair

    for engine, _, state in positions("liars_dice", parameters, games=30):
        bid = state["last_bid"]
        if engine.is_terminal():
            count = sum(die in (bid["face"], state["sides"]) for dice in state["dice"] for die in dice)
            assert engine.returns()[bid["seat"]] == (1 if count >= bid["quantity"] else -1)
            continue
        every_bid = [
            height({"quantity": quantity, "face": face})
            for quantity in range(1, 2 * state["dice_each"] + 1)
            for face in range(1, state["sides"] + 1)
        ]
        higher = {each for each in every_bid if not bid or each > height(bid)}
        assert {height(move) for move in state["moves"] if not move["challenge"]} == higher
        assert any(move["challenge"] for move in state["moves"]) == bool(bid)


def test_the_showdown_marks_the_dice_that_count():
    for seed in range(20):
        last = watched("liars_dice", {"numdice": 2}, seed=seed)[None][-1]
        marked = sum(die["last"] for cup in last["table"][0] for die in cup["cards"])
        assert f"and {marked or 'no'} di" in last["caption"]
