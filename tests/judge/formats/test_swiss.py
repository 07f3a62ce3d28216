from collections import Counter
from random import Random

import pytest
from msgspec.structs import asdict, replace

from judge.formats import Fixture
from judge.formats.swiss import Swiss
from judge.formats.values import RosterState
from tests.judge.formats.test_formats import DRAW, LOSS, WIN, field_of, lower_wins, order, play_out


def by_chance(seed):
    random = Random(seed)
    return lambda fixture: random.choice([WIN, WIN, LOSS, LOSS, DRAW])


@pytest.mark.parametrize("count", range(2, 71))
def test_every_round_pairs_everyone_with_no_needless_rematch_or_second_bye(count):
    for rounds in {3, 7, count if count < 15 else 9}:
        swiss, field = Swiss(rounds=rounds), field_of(count, bytes([rounds]))
        results = play_out(swiss, field, by_chance(count))
        meetings, fresh_rounds = swiss.meetings(field, results), count + count % 2 - 1
        assert len(results) == swiss.match_count(field)
        for number in range(rounds):
            assert sorted(x for each in meetings if each.round == number for x in each.players) == list(
                field.players
            )
        early = [frozenset(each.players) for each in meetings if each.round < fresh_rounds]
        assert len(set(early)) == len(early)
        byes = Counter(each.players[0] for each in meetings if len(each.players) == 1)
        assert max(byes[x] for x in field.players) - min(byes[x] for x in field.players) <= 1
        rows = swiss.standings(field, results)
        assert sum(row.figures["points"] for row in rows) == len(meetings) and not any(
            row.pending for row in rows
        )
        keys = [tuple(row.figures[column.key] for column in swiss.columns[:3]) for row in rows]
        assert keys == sorted(keys, reverse=True)


@pytest.mark.parametrize("count", [21, 32, 70])
def test_like_meets_like_seats_are_shared_and_the_bye_goes_to_the_lowest(count):
    swiss, field = Swiss(rounds=5), field_of(count)
    results = play_out(swiss, field, lower_wins)
    points, seats, byes, uneven = Counter(), Counter(), set(), 0
    for number in range(5):
        meetings = [each for each in swiss.meetings(field, results) if each.round == number]
        for each in meetings:
            if len(each.players) == 1:
                assert points[each.players[0]] == min(points[x] for x in field.players if x not in byes)
                byes.add(each.players[0])
            else:
                uneven += points[each.players[0]] != points[each.players[1]]
                seats.update(dict(zip(each.players, (1, -1), strict=True)))
        for each in meetings:
            points.update(dict(zip(each.players, each.halves, strict=True)))
    assert uneven <= 10 and max(map(abs, seats.values())) <= 3
    assert order(swiss, field, results)[0] == 1


def test_the_worked_tie_breaks():
    swiss, field = Swiss(rounds=3), field_of(4)
    # 1 beats 3 and 4, and loses to 2, which also beats 4. And 3 beats 2 and loses to 4.
    winners = {(1, 2): 2, (1, 3): 1, (1, 4): 1, (2, 3): 3, (2, 4): 2, (3, 4): 4}
    results = play_out(
        swiss, field, lambda each: WIN if winners[tuple(sorted(each.players))] == each.players[0] else LOSS
    )
    rows = [(row.player, *list(row.figures.values())[:3]) for row in swiss.standings(field, results)]
    assert rows == [(2, 2, 4, 3), (1, 2, 4, 2), (3, 1, 5, 2), (4, 1, 5, 1)]


def ruled(swiss, field, results, disqualified):
    entered = field_of(
        0,
        players=(players := tuple(x for x in field.players if x not in disqualified)),
        seeding=players,
        entrants={x: x for x in players},
    )
    state = RosterState(entered.roll, set(), disqualified, set(), False, lambda: results)
    return replace(field, **asdict(swiss.after_rulings(field, state)))


def go_on(swiss, field, results, decide, matches=10**6):
    while matches and (fixture := next(swiss.fixtures(field, results), None)):
        results[fixture], matches = decide(fixture), matches - 1


@pytest.mark.parametrize("played", [1, 6, 8, 24, 30])
def test_rounds_that_were_played_stand_after_a_ruling_and_after_its_end(played):
    swiss, field, results = Swiss(rounds=5), field_of(12), {}
    go_on(swiss, field, results, lower_wins, played)
    before = set(results)
    field = ruled(swiss, field, results, {1})
    go_on(swiss, field, results, lower_wins)
    counts = swiss.counts(field, [asdict(each) for each in swiss.details(field, results)])
    assert all(map(counts, before)) and not counts(Fixture((98, 99), "Round 1/0"))
    assert sum(1 in fixture.players for fixture in results) == -(-played // 6)
    others = {row.player: row.figures for row in swiss.ranked(field, results)}
    assert sorted(others) == list(range(2, 13))

    field = ruled(swiss, field, results, set())
    go_on(swiss, field, results, lower_wins)
    rows = {row.player: row.figures for row in swiss.ranked(field, results)}
    assert rows.pop(1)["points"] == 5 and rows == others
