import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games import Outcome
from judge.formats import Field, Fixture, Score
from judge.formats.knockout import Knockout
from judge.formats.league import League
from judge.matches.replays import ranks_of
from judge.matches.values import derive_seed

WIN, DRAW, LOSS = Score((1, 0), (1, 2)), Score((0, 0), (1, 1)), Score((0, 1), (2, 1))


def field_of(count, secret=b"", **more):
    players = tuple(range(1, count + 1))
    values = {"players": players, "entrants": {player: player for player in players}, "seeding": players}
    return Field(**values | more, seed=lambda *labels: derive_seed(secret, *labels))


def play_out(format, field, decide):
    results = {}
    while fixtures := list(format.fixtures(field, results)):
        results |= {fixture: decide(fixture) for fixture in fixtures}
    return results


def lower_wins(fixture):
    return WIN if fixture.players[0] < fixture.players[1] else LOSS


def order(format, field, results):
    return [row.player for row in format.standings(field, results)]


def test_the_worked_league_example():
    league, field = League(legs=1), field_of(3)
    results = play_out(league, field, lambda fixture: DRAW if fixture.players == (1, 3) else WIN)
    assert [(row.player, row.figures["points"]) for row in league.standings(field, results)] == [
        (1, 4),
        (2, 3),
        (3, 1),
    ]


@given(st.integers(0, 25))
def test_a_league_plays_each_ordered_pair_once(count):
    pairs = [fixture.players for fixture in League().fixtures(field_of(count), {})]
    assert len(set(pairs)) == len(pairs) == count * (count - 1) == League().match_count(field_of(count))


def test_a_resubmission_among_100_plays_198_matches_on_the_same_seeds():
    league, before = League(), field_of(100)
    results = play_out(league, before, lower_wins)
    players = (*(player for player in before.players if player != 7), 500)
    after = field_of(0, players=players, entrants={**before.entrants, 500: 7})
    lacking = list(league.fixtures(after, results))
    assert len(lacking) == 198
    assert {league.seed_of(after, each) for each in lacking} == {
        league.seed_of(before, each) for each in results if 7 in each.players
    }


def test_a_tie_goes_to_the_earlier_submission_and_says_so():
    field = field_of(3, players=(3, 1, 2))
    rows = League().standings(field, play_out(League(), field, lambda fixture: DRAW))
    assert [(row.player, row.note) for row in rows] == [
        (3, "Ahead by earlier submission"),
        (1, "Ahead by earlier submission"),
        (2, ""),
    ]
    assert "earlier submission" in League().describe(field)


def test_legs_that_were_taken_back_do_not_count():
    results = play_out(League(legs=4), field_of(2), lower_wins)
    assert League(legs=2).standings(field_of(2), results)[0].figures["points"] == 6


@given(st.integers(1, 40), st.sampled_from(["random", "seeded"]), st.binary(max_size=2))
def test_byes_go_to_the_top_seeds_and_the_best_wins(count, draw, secret):
    knockout, field = Knockout(draw=draw), field_of(count, secret)
    results = play_out(knockout, field, lower_wins)
    byes = [tie.winner for tie in knockout.bracket(field, results) if tie.is_bye]
    assert sorted(byes) == list(range(1, 1 + 2 ** (count - 1).bit_length() - count))
    ranking = order(knockout, field, results)
    assert (ranking[0], sorted(ranking)) == (1, list(field.players))
    assert len(results) <= knockout.match_count(field)


def test_the_ndc_bracket_has_its_lengths_and_a_third_place():
    knockout, field = Knockout(draw="seeded"), field_of(8, series=lambda best_of: {"rounds": best_of})
    results = play_out(knockout, field, lower_wins)
    assert [knockout.settings_of(field, each)["rounds"] for each in results] == [3] * 7 + [5]
    assert order(knockout, field, results) == list(range(1, 9))


def test_the_draw_goes_by_the_secret():
    draws = {
        tuple(tie.sides for tie in Knockout().bracket(field_of(8, bytes([each])), {})) for each in range(10)
    }
    assert len(draws) > 5


def test_a_level_tie_goes_to_the_earlier_submission():
    field = field_of(2, players=(2, 1))
    (final,) = Knockout().bracket(field, play_out(Knockout(), field, lambda fixture: DRAW))
    assert (final.winner, final.decided_by, len(final.played)) == (2, "Earlier submission", 5)


@pytest.mark.parametrize(
    ("gone", "ranking"),
    [({1: 0}, [2, 4, 3, 1]), ({1: 1}, [2, 1, 3, 4]), (dict.fromkeys(range(1, 5), 0), [1, 2, 3, 4])],
)
def test_walkovers_never_break_the_bracket(gone, ranking):
    knockout, field = Knockout(draw="seeded"), field_of(4, walkovers=gone)
    assert order(knockout, field, play_out(knockout, field, lower_wins)) == ranking


def test_results_of_those_who_left_count_for_nothing():
    results = play_out(League(), field_of(3), lower_wins) | {Fixture((9, 1), "1"): WIN}
    assert [row.figures["points"] for row in League().standings(field_of(2), results)] == [6, 0]


@pytest.mark.parametrize(
    ("ranks", "tidy"), [([1, 3], (1, 2)), ([7, 0], (2, 1)), ([2, 2], (1, 1)), ([1, 1, 2], (1, 1, 3))]
)
def test_ranks_count_the_same_however_a_plug_in_numbers_them(ranks, tidy):
    scores = (0,) * len(ranks)
    assert ranks_of(Outcome(scores, ranks)) == tidy
    assert msgspec.convert([scores, ranks], Score).ranks == tidy  # as a released store has them


@pytest.mark.parametrize(
    ("lower_is_better", "version", "winner"), [(True, 2, 2), (False, 2, 1), (True, 1, 1)]
)
def test_a_level_tie_goes_to_the_better_total(lower_is_better, version, winner):
    knockout, field = (
        Knockout(best_of=(2,), draw="seeded"),
        field_of(2, lower_is_better=lower_is_better, version=version),
    )
    results = play_out(
        knockout, field, lambda fixture: Score((9, 5) if fixture.players[0] == 1 else (3, 4), (1, 2))
    )
    (final,) = knockout.bracket(field, results)
    assert (final.winner, final.decided_by) == (winner, "Total score")
