import random
import re
from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from games import load_game
from judge.formats import Score
from judge.formats.tables import Tables
from tests.judge.formats.test_formats import field_of, order, play_out
from tests.world import charges_to, house

FILLERS = (901, 902, 903, 904, 905)


def table_field(count, **more):
    players = more.pop("players", tuple(range(1, count + 1)))
    entrants = {player: player % 500 if player < 900 else player for player in (*players, *FILLERS)}
    return field_of(0, players=players, entrants=entrants, seeding=players, seats=6, fillers=FILLERS, **more)


def by_strength(chance, gap):
    """Finishing orders of the Plackett-Luce model, in which each player is `gap` logits behind the one before."""

    def decide(fixture):
        times = [
            chance.expovariate(2.718281828 ** (-gap * min(player % 500, 99))) for player in fixture.players
        ]
        return Score(tuple(times), tuple(1 + sorted(times).index(time) for time in times))

    return decide


@given(st.integers(1, 40), st.integers(1, 20))
@settings(max_examples=40)
def test_a_locked_schedule_is_balanced(count, games):
    field = table_field(count)
    tables = [fixture.players for fixture in Tables(games=games).fixtures(field, {})]
    assert len(tables) == Tables(games=games).match_count(field)
    assert all(
        len(set(table)) == 6 and sum(each in FILLERS for each in table) == max(6 - count, 0)
        for table in tables
    )
    for player in field.players:
        seats = [sum(table[seat] == player for table in tables) for seat in range(6)]
        assert games <= sum(seats) <= games + 1
        assert max(seats) - min(seats) <= 1
    met = Counter(pair for table in tables for pair in combinations(sorted(table), 2))
    meetings = [met[pair] for pair in combinations(field.players, 2)]
    assert max(meetings, default=0) - min(meetings, default=0) <= 3


def test_a_resubmission_replays_only_that_entrants_tables():
    tables, decide = Tables(), by_strength(random.Random(1), 0.1)
    results = {}
    for count in range(1, 21):
        field = table_field(count, locked=False)
        while lacking := list(tables.fixtures(field, results)):
            assert all(count in fixture.players for fixture in lacking)
            results |= {fixture: decide(fixture) for fixture in lacking}
    field = table_field(0, players=(*range(2, 21), 501), locked=False)
    lacking = list(tables.fixtures(field, results))
    assert all(501 in fixture.players for fixture in lacking)
    assert len(lacking) >= 12
    rows = tables.standings(field, results | {fixture: decide(fixture) for fixture in lacking})
    assert all(row.pending == 0 and row.figures["games"] >= 12 for row in rows)


def test_a_field_of_known_strength_is_ranked_correctly():
    tables, field = Tables(games=200), table_field(12)
    assert order(tables, field, play_out(tables, field, by_strength(random.Random(1), 0.5))) == list(
        range(1, 13)
    )


def test_the_order_of_the_games_changes_nothing():
    tables, field = Tables(), table_field(15, locked=False)
    results = play_out(tables, field, by_strength(random.Random(2), 0.1))
    assert tables.standings(field, dict(reversed(results.items()))) == tables.standings(field, results)


def test_the_intervals_hold_the_truth_about_as_often_as_they_say():
    tables, field, chance, gap = Tables(games=30), table_field(20), random.Random(3), 0.1
    rows = [
        row
        for _ in range(25)
        for row in tables.standings(field, play_out(tables, field, by_strength(chance, gap)))
    ]
    covered = [
        abs(row.figures["rating"] - 1500 - 173.7 * gap * (10.5 - row.player)) <= row.figures["margin"]
        for row in rows
    ]
    assert 0.92 < sum(covered) / len(covered) < 0.985


def test_a_paperio_contest_goes_through_its_three_stages(world):
    few = {"format": "tables", "games": 4, "open_games": 1}
    stages = [few | {"advance": "50%"}, few | {"open_days": 7, "advance": 12}, few]
    world.add_contest(
        game="paperio", closes="2027-04-13", publish="live", settings={"ticks": 160}, stages=stages
    )
    idle = ("idle.py", b'input()\nwhile input(): print(\'{"command": "left"}\')')
    world.enter(
        idle=idle,
        also_idle=idle,
        squares=("a.py", (load_game("paperio").folder / "starters" / "starter.py").read_bytes()),
        nibbler=house("nibbler", "paperio"),
    )
    world.settle()
    assert set(world.names()[:2]) == {"squares", "nibbler"}
    assert "Head to head" in world.stranger.text("/contests/cup/leaderboard")
    assert "House bot" in world.stranger.text(f"/contests/cup/bots/{world.person('idle').entrant().id}")
    world.settle("2027-04-14 01:00")
    world.enter(squares=idle)
    world.settle("2027-04-22 00:00")
    world.organizer.do("/contests/cup/desk/stages/2/start")
    world.settle()
    while world.step()["kind"] != "podium":
        pass
    assert world.names() == ["nibbler", "squares"]


def test_two_seats_get_a_rated_leaderboard_at_a_fixed_number_of_games(world):
    world.add_contest(
        publish="live", settings={"rounds": 1}, stages=[{"format": "tables", "games": 4, "open_games": 3}]
    )
    world.enter(alone=charges_to(0))
    world.settle()
    assert [(row["games"], row["pending"]) for row in world.standings()] == [(0, 0)]
    world.enter(**{f"bot{mp}": charges_to(mp) for mp in range(1, 10)})
    world.settle()
    assert (
        min(row["games"] for row in world.standings()) >= 3 and world.count_results() < 45
    )  # a league has 90
    world.finish()
    assert {row["games"] for row in world.standings()} == {4}
    costs = world.organizer.text("/desk/new?game=duragonball")
    assert re.search(
        r"League 240 .* 999,000 .* Swiss 56 .* Double elimination .* Tables 192 .* 12,000", costs
    )
