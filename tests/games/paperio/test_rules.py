"""Each rule on a few cells of the board, without the official data."""

import json
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games import InvalidMove
from games.paperio import protocol, spawning
from games.paperio.board import DIRECTIONS, block, cell_at, cells_in, centre, coordinates, set_of
from games.paperio.claims import claim_of
from games.paperio.rules import Bonus, Player, World
from judge.matches import replays
from tests.support import judge_json, play, verdicts

COMMANDS = {name[0].upper(): name for name in DIRECTIONS}


def world_with(*starts, bonuses=()):
    world = World(len(starts))
    world.everyone = [Player(seat, cell_at(*start)) for seat, start in enumerate(starts)]
    world.alive, world.centred = list(world.everyone), list(world.everyone)
    world.bonuses = [Bonus(type, cell_at(x, y), 10) for type, x, y in bonuses]
    return world


def run(world, *routes):
    """Each route has a letter per command, or a dot for none. It stops when the first seat's is used up."""
    routes = [list(route) for route in routes]
    while world.everyone[0] in world.alive and (routes[0] or world.everyone[0] not in world.centred):
        for player in world.centred:
            if player.seat < len(routes) and routes[player.seat]:
                player.steer(COMMANDS.get(routes[player.seat].pop(0)))
        world.play_tick(lambda world: None)
    return world.everyone


def test_a_loop_captures_its_trail_and_its_inside():
    (player,) = run(world_with((5, 5)), "UUUURRDDDL")
    assert (player.score, player.land.bit_count(), player.trail) == (10, 19, [])


def test_a_reversal_is_ignored_and_a_cell_takes_six_ticks():
    world = world_with((5, 5))
    assert (coordinates(run(world, "UD")[0].cell), world.tick) == ((5, 7), 13)


@pytest.mark.parametrize(
    ("starts", "routes", "causes", "scores"),
    [
        ([(1, 5)], ["LL"], [["wall"]], [0]),
        ([(5, 5)], ["UUUURDL"], [["self_cut"]], [0]),
        ([(5, 5), (9, 7)], ["UUUU", "LLLL"], [["tail_cut"], []], [0, 50]),
        ([(5, 5), (11, 5)], ["RRR", "LLL"], [["head_on"], ["head_on"]], [0, 0]),
        ([(5, 5), (9, 5)], ["RRRR", ""], [["head_on"], []], [0, 0]),
    ],
)
def test_deaths(starts, routes, causes, scores):
    players = run(world_with(*starts), *routes)
    assert ([list(each.causes) for each in players], [each.score for each in players]) == (causes, scores)


ROUND_9_5 = "UUURRRRRRRDDDDDDLLLLLLLUU"


def test_a_player_who_never_moved_loses_its_land_and_dies_a_tick_later():
    world = world_with((5, 5), (9, 5))
    first, second = run(world, ROUND_9_5)
    assert (first.score, second.land, second.causes) == (8 * 7 - 6 + 4 * 9, 0, {})
    world.play_tick(lambda world: None)
    assert "no_territory" in second.causes


def test_a_moving_player_is_enclosed_for_no_points():
    first, second = run(world_with((5, 5), (9, 5)), ROUND_9_5, "URDL" * 9)
    assert (list(second.causes), first.score) == (["enclosed"], 8 * 7 - 6 + 4 * 9)


def test_a_cell_that_two_claim_at_once_stays_as_it_was():
    world = world_with((5, 5), (11, 5))
    shared = cell_at(8, 5)
    for player, (x, direction) in zip(world.everyone, ((7, "left"), (9, "right")), strict=True):
        player.cell, (player.x, player.y) = cell_at(x, 5), centre(cell_at(x, 5))
        player.trail = [shared, player.cell]
        player.steer(direction)
    first, second = run(world, "L", "R")
    assert (first.score, second.score, (first.land | second.land) >> shared & 1) == (2, 2, 0)


@pytest.mark.parametrize(
    ("types", "ticks"), [("n", 5 * 10 + 12), ("s", 10 * 10 + 12), ("ns", 6 * 12), ("nn", 5 * 12)]
)
def test_nitro_and_slow_last_for_cells_and_add_up(types, ticks):
    world = world_with((5, 5), bonuses=[(type, 5, 6) for type in types])
    run(world, "U" * 13)
    assert world.tick - 1 - 6 == ticks


def test_a_bonus_can_be_captured():
    assert run(world_with((5, 5), bonuses=[("n", 6, 8)]), "UUUURRDDDL")[0].effects == [("n", 10)]


@pytest.mark.parametrize(
    ("victim", "score", "causes", "land"),
    [((5, 20), 150, ["saw"], 9), ((6, 20), 30, [], 6), ((7, 20), 0, [], 9), ((5, 1), 0, [], 9)],
)
def test_a_saw_kills_or_splits(victim, score, causes, land):
    shooter, other = run(world_with((5, 5), victim, bonuses=[("saw", 5, 6)]), "U")
    assert (shooter.score, list(other.causes), other.land.bit_count()) == (score, causes, land)


def test_the_edge_is_no_wall_and_an_old_hole_stays_open():
    hole, land = cell_at(2, 2), block(range(5), range(5))
    trail = [cell_at(5, 1), cell_at(5, 0), cell_at(4, 0)]
    assert claim_of(land ^ 1 << hole, trail) == set_of(trail[:2])


routes = st.lists(
    st.sampled_from(["U", "D", "L", "R", "UURRDDLL", "LLLDDRRRUU", "."]), min_size=20, max_size=40
).map("".join)


@given(st.lists(routes, min_size=1, max_size=6), st.integers(0, 99))
@settings(max_examples=40)
def test_invariants(commands, seed):
    world, spawn = World(len(commands)), spawning.by_chance(seed, 5)
    streams = [iter(route) for route in commands]
    while world.alive and world.tick < 400:
        scores = [player.score for player in world.everyone]
        for player in world.centred:
            player.steer(COMMANDS.get(next(streams[player.seat], ".")))
        world.play_tick(spawn)
        assert all(player.score >= before for player, before in zip(world.everyone, scores, strict=True))
        assert not any(one.land & other.land for one, other in combinations(world.alive, 2))
        assert len({bonus.cell for bonus in world.bonuses}) == len(world.bonuses) <= 3
        for player in world.alive:
            assert len(set(player.trail)) == len(player.trail)
            assert not player.land & set_of(player.trail)
            assert (player in world.centred) == ((player.x, player.y) == centre(player.cell))
    for player in world.alive:
        me = json.loads(protocol.TickMessages(world).to(player.seat, 1))["params"]["players"]["i"]
        assert me["territory"] == [list(centre(cell)) for cell in cells_in(player.land)]


@pytest.mark.parametrize(
    "line",
    [b"", b"junk", b"\xff", b"null", b"[]", b"0", b'{"command": 5}', b'{"command": "UP"}', b"[" * 60_000],
)
def test_junk_is_no_command(line):
    assert protocol.parse_answer(line).move is None


@pytest.mark.parametrize(
    "line", [b'"up"', b"[1]", b"7", b'{"command": "up", "debug": 5}', b'{"error": true}']
)
def test_what_the_official_server_disconnected_for(line):
    with pytest.raises(InvalidMove):
        protocol.parse_answer(line)


def test_the_habits_of_real_entries_cost_nothing(arena):
    text = """import json, sys
log = open("debug.log", "w")
while True:
    message = json.loads(sys.stdin.readline())
    print("x" * 100000, file=sys.stderr); print(message["type"], file=log)
    if message["type"] != "start_game":
        print(json.dumps({"command": "up", "debug": str(message["params"]["tick_num"]), "more": 1}))"""
    report = play(arena, "paperio", ("a.py", text), ticks=30).seats[0]
    assert (report.faults, list(report.notes.values())) == ([], ["1", "7", "13", "19", "25"])
    assert "KeyError" in report.log


def test_a_bot_that_fails_is_cut_off_and_its_player_goes_straight_on(arena):
    result = play(
        arena, "paperio", ("a.py", 'input(); input(); print(\'{"command": "left"}\'); input(); 1 / 0')
    )
    frames = replays.watch(replays.unpack(result.replay)).frames
    assert (verdicts(result), frames[-1]["deaths"], len(frames) - 1) == (
        ["crash"],
        [(0, "wall", None)],
        14 * 6 + 1,
    )


def test_listed_bonuses_replace_random_ones(tmp_path):
    (tmp_path / "spawns.json").write_text('[{"tick": 2, "cell": [1, 2], "type": "saw", "duration": 10}]')
    (tmp_path / "a.py").write_text("import sys\ninput()\nwhile True: sys.stderr.write(input()); print('{}')")
    result = judge_json(
        "play", "paperio", "a.py", "--set", "bonuses=spawns.json", "--set", "ticks=4", cwd=tmp_path
    )
    assert result["seats"][0]["log"].count('[{"type": "saw", "position": [45, 75], "active_ticks": 10}]') == 1


def test_the_planner_beats_the_other_house_bots():
    rows = judge_json(
        "league",
        "paperio",
        "house:random",
        "house:nibbler",
        "house:planner",
        "--legs",
        1,
        "--seed",
        1,
        "--set",
        "ticks=400",
    )["standings"]
    assert [row["bot"] for row in rows] == ["planner", "nibbler", "random"]
    assert all(row["wins"] + row["draws"] + row["losses"] == 6 for row in rows)
