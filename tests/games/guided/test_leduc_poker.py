import re

import pytest

from tests.games.guided.positions import positions, watched

OTHER = {"action_mapping": True, "suit_isomorphism": True, "starting_player": 1}
ENGINES_WORDS = {"fold": "Fold", "check": "Call", "call": "Call", "bet": "Raise", "raise": "Raise"}
every_form = pytest.mark.parametrize(("parameters", "seats"), [({}, 2), ({}, 4), (OTHER, 2), (OTHER, 3)])


def line(engine, start):
    return re.search(f"^{start}.*: (.*)", str(engine), re.MULTILINE)[1]


def ranks_in(engine, parameters):
    """The public card's, and then each seat's."""
    cards = [int(card) for card in line(engine, "Cards").split()]
    return [None if card < 0 else card // (1 if parameters else 2) for card in cards]


def paid_in(engine):
    return engine.observation_tensor(0)[-engine.num_players() :]


@every_form
def test_the_state_agrees_with_the_engine(parameters, seats):
    for engine, seat, state in positions("leduc_poker", parameters, seats, games=40):
        public, *ranks = ranks_in(engine, parameters)
        paid = paid_in(engine)
        assert (state["rank"], state["public_rank"], state["top_rank"]) == (ranks[seat], public, seats)
        assert state["pair"] == int(ranks[seat] == public)
        assert (state["paid"], state["pot"], state["round"]) == (paid, sum(paid), engine.round())
        for number in (1, 2):
            words = [ENGINES_WORDS[move["kind"]] for move in state["history"] if move["round"] == number]
            assert ", ".join(words) == line(engine, f"Round {number} sequence")
        movers = [step.player for step in engine.full_history() if step.player >= 0]
        assert [move["seat"] for move in state["history"]] == movers
        assert state["last_move"] == (state["history"][-1] if movers else None)
        folders = {move["seat"] for move in state["history"] if move["kind"] == "fold"}
        assert state["folded"] == [each in folders for each in range(seats)]
        assert state["bets_left"] == 2 - line(engine, f"Round {engine.round()} sequence").count("Raise")
        if engine.is_terminal():
            continue
        assert movers or seat == parameters.get("starting_player", 0)
        assert (state["to_move"], state["to_call"]) == (seat, max(paid) - paid[seat])
        assert state["ranks"] == [rank if each == seat else None for each, rank in enumerate(ranks)]
        for move in state["moves"]:
            child = engine.child(move["action"])
            assert paid_in(child)[seat] == paid[seat] + move["cost"]
            assert line(child, f"Round {state['round']} sequence").endswith(ENGINES_WORDS[move["kind"]])
            if move["kind"] in ("bet", "raise"):
                assert move["cost"] - state["to_call"] == state["bet_size"] == 2 * state["round"]


@every_form
def test_a_pair_and_then_the_highest_rank_takes_the_pot(parameters, seats):
    for engine, seat, state in positions("leduc_poker", parameters, seats, games=60):
        if engine.is_terminal():
            public, *ranks = ranks_in(engine, parameters)
            hands = {
                each: (rank == public, rank) for each, rank in enumerate(ranks) if not state["folded"][each]
            }
            winners = [each for each, hand in hands.items() if hand == max(hands.values())]
            taken = state["pot"] / len(winners) if seat in winners else 0
            assert engine.returns()[seat] == taken - state["paid"][seat]


def test_the_ending_names_the_winning_hand():
    def raising(turn, chance):
        return turn["actions"][-1]

    endings = set()
    for seed in range(30):
        last = watched("leduc_poker", seed=seed, choose=raising)[None][-1]
        *own, public = (group["cards"][0] for group in [*last["table"][0], last["table"][1][0]])
        assert ("pair" in last["caption"], "share" in last["caption"]) == (public in own, own[0] == own[1])
        endings.add(last["caption"])
    assert {"{0} wins 13 chips with a king.", "{1} wins 13 chips with a pair of kings."} <= endings
