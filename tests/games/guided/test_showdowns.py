"""A showdown shows everyone the hands that are still in the game, and nothing else ever does."""

import pytest

from games import Fault
from games.openspiel.referee import referee
from tests.games.guided.positions import Table, positions, watched

every_poker = pytest.mark.parametrize(
    ("name", "seats"), [(name, seats) for name in ("kuhn_poker", "leduc_poker") for seats in (2, 4)]
)


def cards_in(frame):
    return [hand["cards"][0] for hand in frame["table"][0]]


@every_poker
def test_a_showdown_is_drawn_for_everyone_and_a_folded_card_never(name, seats):
    cases = set()
    for seed in range(40):
        frames = watched(name, seats=seats, seed=seed)
        everything = frames.pop("all")
        folded = {int(frame["caption"][1]) for frame in everything if frame["caption"].endswith("folds.")}
        shown = set(range(seats)) - folded if seats - len(folded) > 1 else set()
        cases.add((bool(shown), bool(folded)))
        for viewer, (*before, last_move, ending) in frames.items():
            for some, visible in ((before, {viewer}), ([last_move, ending], {viewer, *shown})):
                cards = [
                    card if seat in visible else None for seat, card in enumerate(cards_in(everything[0]))
                ]
                assert all(cards_in(frame) == cards for frame in some)
    assert cases >= {(False, True), (True, seats > 2)}


@every_poker
def test_a_bot_is_told_a_showdown_and_never_a_folded_card(name, seats):
    cases = set()
    for engine, viewer, state in positions(name, seats=seats, games=40):
        if engine.is_terminal():
            is_showdown = state["folded"].count(False) > 1
            cases.add(is_showdown)
            for seat, card in enumerate(engine.history()[:seats]):
                is_shown = seat == viewer or (is_showdown and not state["folded"][seat])
                rank = card if name == "kuhn_poker" else card // 2
                assert state["ranks"][seat] == (rank if is_shown else None)
    assert cases == {True, False}


def test_a_call_of_liar_shows_everyone_all_dice():
    frames = watched("liars_dice")
    dice = [die["face"] for die in cards_in(frames.pop("all")[0])]
    for viewer, (*before, call, ending) in frames.items():
        own = [face if seat == viewer else None for seat, face in enumerate(dice)]
        assert all([die["face"] for die in cards_in(frame)] == own for frame in before)
        assert all([die["face"] for die in cards_in(frame)] == dice for frame in (call, ending))


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker", "liars_dice"])
def test_a_forfeit_is_no_showdown(name):
    table = Table(name, watched=True)
    playing = referee(table)
    (ask,) = next(playing)
    playing.send([ask.args[0]["actions"][-1]])
    with pytest.raises(StopIteration):
        playing.send([Fault("crash")])
    assert cards_in(table.frames[None][-1]) == cards_in(table.frames[None][0])
