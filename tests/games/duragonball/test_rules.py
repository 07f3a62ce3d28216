import gzip
import json

import pytest

from games.duragonball.rules import after_turn
from judge.matches import replays
from tests.support import play, verdicts
from tests.world import always


def js(text):
    return "bot.js", text


def frames(result, kind):
    return [frame for frame in replays.watch(replays.unpack(result.replay)).frames if frame["kind"] == kind]


@pytest.mark.parametrize(
    ("action", "their_action", "after"),
    [
        ("charge", "attack", (6, 0)),
        ("charge", "charge", (10, 3)),
        ("charge", "block", (10, 3)),
        ("attack", "attack", (6, 0)),
        ("attack", "block", (10, 1)),
        ("block", "attack", (7, 3)),
        ("block", "charge", (10, 2)),
    ],
)
def test_a_turn_with_10_hp_and_2_mp_against_3_mp(action, their_action, after):
    assert after_turn(10, 2, action, 3, their_action) == after


def test_hp_and_mp_stop_at_zero():
    assert after_turn(2, 0, "charge", 9, "attack") == (0, 0)
    assert after_turn(2, 0, "attack", 9, "block") == (2, 0)


def test_every_recorded_turn_agrees(reference_data):
    with gzip.open(reference_data / "duragonball" / "turns.jsonl.gz") as file:
        turns = list(map(json.loads, file))
    assert len(turns) == 11_025
    for turn in turns:
        hp, mp, actions = turn["before"]["hp"], turn["before"]["mp"], turn["actions"]
        for seat, other in ((0, 1), (1, 0)):
            after = after_turn(hp[seat], mp[seat], actions[seat], mp[other], actions[other])
            assert after == (turn["after"]["hp"][seat], turn["after"]["mp"][seat])


def test_a_match_stops_at_six_wins(arena):
    result = play(arena, "duragonball", js(always("attack")), js(always("charge")))
    assert (result.scores, result.ranks, result.moves) == ((6, 0), (1, 2), 2 * 6 * 25)


def test_drawn_rounds_last_fifty_turns_and_all_are_played(arena):
    result = play(arena, "duragonball", js(always("block")), js(always("charge")))
    assert (result.scores, result.ranks, result.moves) == ((0, 0), (1, 1), 2 * 11 * 50)


def test_both_at_zero_is_a_draw(arena):
    result = play(arena, "duragonball", js(always("attack")), js(always("attack")), rounds=1)
    assert (frames(result, "turn")[-1]["hp"], result.scores) == ([0, 0], (0, 0))


def test_the_arguments_are_from_the_bots_own_side(arena):
    spy = """function think(...all) {
        if (all[4].length == 2 && all[5].length == 1) console.log(JSON.stringify([...all.slice(0, 5), all[5][0].length]));
        return "charge"; }"""
    result = play(arena, "duragonball", js(always("attack")), js(spy), rounds=3)
    assert json.loads(result.seats[1].log) == [23, 0, 25, 0, [["charge", "attack"]] * 2, 25]


def test_a_fault_loses_one_round_which_is_left_out_of_old_games(arena):
    once = """function think(hp, mp, a, b, history, old) {
        if (!history.length) console.log(old.length);
        return history.length == 1 && Math.random() < 0.4 ? "Attack" : "attack"; }"""
    result = play(arena, "duragonball", js(once), js(always("charge")), seed=3)
    winners = [frame["winner"] for frame in frames(result, "result")]
    assert verdicts(result) == ["invalid_move"] * winners.count(1)
    assert 0 < winners.count(1) < len(winners)
    assert list(map(int, result.seats[0].log.split())) == [
        winners[:at].count(0) for at in range(len(winners))
    ]


def test_faults_on_the_same_turn_draw_the_round(arena):
    assert play(arena, "duragonball", js(always("?")), js("function think() { throw 1; }")).scores == (0, 0)


def test_the_extra_round_goes_to_the_first_lead(arena):
    late = 'function think(a, b, c, d, history, old) { return old.length == 3 && history.length == 4 ? "attack" : "block"; }'
    result = play(arena, "duragonball", js(always("charge")), js(late), rounds=3, extra_round=True)
    assert result.scores == (0, 1)
    assert [frames(result, "turn")[-1][key] for key in ("round", "turn", "hp")] == [4, 5, [24, 25]]


@pytest.mark.parametrize("rival", ["random", "berserker", "charger", "mirror"])
def test_the_predictor_learns_to_beat(arena, rival):
    assert play(arena, "duragonball", "house:predictor", f"house:{rival}").ranks == (1, 2)
