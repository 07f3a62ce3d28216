import re

import pytest

from tests.games.guided.positions import positions, watched

OFF, BAR = 0, 25


def checkers_of(engine):
    bars_and_scores = engine.observation_tensor(0)[192:]
    sides = []
    for seat in (0, 1):
        points = [engine.board(seat, place) for place in range(24)]
        bar, off = bars_and_scores[3 * seat : 3 * seat + 2]
        sides.append([off, *(reversed(points) if seat == 0 else points), bar])
    return sides


def after_steps(checkers, seat, steps):
    checkers = [list(side) for side in checkers]
    for start, end in steps:
        checkers[seat][start] -= 1
        checkers[seat][end] += 1
        if end != OFF and checkers[1 - seat][BAR - end]:
            checkers[1 - seat][BAR - end] -= 1
            checkers[1 - seat][BAR] += 1
    return checkers


def steps_by_the_rules(checkers, seat, die):
    own = checkers[seat]
    occupied = [point for point in range(1, BAR + 1) if own[point]]
    for start in [BAR] if own[BAR] else occupied:
        if start > die:
            if checkers[1 - seat][BAR - (start - die)] < 2:
                yield start, start - die
        elif max(occupied) <= 6 and start in (die, max(occupied)):
            yield start, OFF


def moves_by_the_rules(checkers, seat, high, low):
    both = {
        (first, second)
        for die, other_die in ((high, low), (low, high))
        for first in steps_by_the_rules(checkers, seat, die)
        for second in steps_by_the_rules(after_steps(checkers, seat, [first]), seat, other_die)
    }
    higher, lower = ({(step,) for step in steps_by_the_rules(checkers, seat, die)} for die in (high, low))
    return both or higher or lower or {()}


def ends_of(move):
    return tuple((step["from"], step["to"]) for step in move["steps"])


@pytest.mark.parametrize("parameters", [{}, {"hyper_backgammon": True}, {"max_player_turns": 9}])
def test_the_state_agrees_with_the_engine(parameters):
    for engine, seat, state in positions("backgammon", parameters, games=4):
        checkers = checkers_of(engine)
        assert state["checkers"] == checkers
        assert state["pips"] == [sum(sum(side[point:]) for point in range(1, 26)) for side in checkers]
        history = engine.full_history()
        rolls = sum(step.player < 0 for step in history)
        assert state["turns"] == rolls - (history[-1].player < 0)
        if len(history) == 1:
            assert state["last_move"] is None
            offered = {}
        else:
            last = next(step for step in reversed(history) if step.player >= 0)
            assert state["last_move"] == offered[last.action]
        if engine.is_terminal():
            continue
        low, high = engine.observation_tensor(0)[-2:]
        has_four = low == high and "Extra turn: 0" in str(engine)
        assert (state["roller"], state["dice"]) == (seat, [high] * 4 if has_four else [high, low])
        for move in state["moves"]:
            offered[move["action"]] = {"seat": seat, "dice": [high, low], "steps": move["steps"]}
            after = checkers_of(engine.child(move["action"]))
            assert after == after_steps(checkers, seat, ends_of(move))
            assert move["hits"] == after[1 - seat][BAR] - checkers[1 - seat][BAR] == move["name"].count("*")
            assert move["borne_off"] == after[seat][OFF] - checkers[seat][OFF]
            assert move["blots"] == after[seat][1:BAR].count(1)
            engines = re.findall(
                r"bar|off|\d+", engine.action_to_string(move["action"]).lower().split("-")[-1]
            )
            assert set(re.findall(r"bar|off|\d+", move["name"])) | {"2"} == {*engines, "2"}  # it has "8/5(2)"


def test_the_rule_page_gives_the_engines_moves():
    twins = 0
    for engine, seat, state in positions("backgammon", games=12):
        if not engine.is_terminal():
            moves = state["moves"]
            assert set(map(ends_of, moves)) == moves_by_the_rules(state["checkers"], seat, *state["dice"][:2])
            assert len({move["name"] for move in moves}) == len(moves)
            twins += len(moves) - len(set(map(ends_of, moves)))
            assert state["turns"] > 0 or state["dice"][0] > state["dice"][1]
    assert twins


@pytest.mark.parametrize(
    ("scoring", "most"), [("winloss_scoring", 1), ("enable_gammons", 2), ("full_scoring", 3)]
)
def test_gammons_score_as_the_rule_page_says(scoring, most):
    scores = set()
    for engine, seat, state in positions("backgammon", {"scoring_type": scoring}, games=12):
        if state["checkers"][seat][OFF] == 15:
            loser = state["checkers"][1 - seat]
            score = 1 if loser[OFF] else 3 if any(loser[19:]) else 2
            assert engine.returns()[seat] == min(score, most) == -engine.returns()[1 - seat]
            scores.add(score)
    assert scores == {1, 2, 3}


def test_the_limit_is_a_draw_one_turn_after_the_parameter():
    *_, (engine, _, state) = positions("backgammon", {"max_player_turns": 9}, games=1)
    assert (state["turns"], engine.returns()) == (10, [0, 0])


def test_the_engine_scores_a_game_of_three_checkers_as_a_draw():
    *_, (engine, _, state) = positions("backgammon", {"hyper_backgammon": True}, games=1)
    assert 0 in state["pips"] and engine.returns() == [0, 0]


def test_a_caption_names_points_by_the_numbers_in_its_picture():
    checked = 0
    for frame in watched("backgammon")["all"]:
        if " plays " in frame["caption"]:
            marked = {place["label"] for column in frame["track"] for place in column if place.get("last")}
            assert marked == set(re.findall(r"/(\w+)", frame["caption"]))
            checked += 1
    assert checked > 20
