import pytest

from tests.games.guided.positions import positions, watched


def scripted(*names):
    waiting = list(names)

    def choose(turn, chance):
        name = waiting.pop(0)
        return next(move["action"] for move in turn["state"]["moves"] if move["name"] == name)

    return choose


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_state_agrees_with_the_engine(seats):
    for engine, seat, state in positions("kuhn_poker", seats=seats, games=40):
        cards, actions = engine.history()[:seats], engine.history()[seats:]
        paid = engine.observation_tensor(seat)[-seats:]
        assert (state["rank"], state["paid"], state["pot"]) == (cards[seat], paid, sum(paid))
        assert state["top_rank"] == engine.get_game().max_chance_outcomes() - 1
        kinds = [
            [["check", "bet"], ["fold", "call"]][any(actions[:at])][action]
            for at, action in enumerate(actions)
        ]
        history = [{"seat": at % seats, "kind": kind} for at, kind in enumerate(kinds)]
        assert (state["history"], state["last_move"]) == (history, history[-1] if history else None)
        assert state["folded"] == [{"seat": each, "kind": "fold"} in history for each in range(seats)]
        if not engine.is_terminal():
            assert (state["to_move"], state["to_call"]) == (seat, int(any(actions)))
            assert state["ranks"] == [card if each == seat else None for each, card in enumerate(cards)]
        for move in state["moves"]:
            assert (
                engine.child(move["action"]).observation_tensor(seat)[seat - seats]
                == paid[seat] + move["cost"]
            )


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_highest_card_that_has_not_folded_takes_the_pot(seats):
    for engine, seat, state in positions("kuhn_poker", seats=seats, games=40):
        if engine.is_terminal():
            staying = [each for each in range(seats) if not state["folded"][each]]
            winner = max(staying, key=lambda each: engine.history()[each])
            assert engine.returns()[seat] == (state["pot"] if seat == winner else 0) - state["paid"][seat]


def test_a_game_is_told_in_words():
    frames = watched("kuhn_poker", choose=scripted("Check", "Bet 1", "Fold"))[None]
    assert [frame["caption"] for frame in frames[1:]] == [
        "{0} checks.",
        "{1} bets 1.",
        "{0} folds.",
        "{1} wins 1 chip without a showdown.",
    ]
