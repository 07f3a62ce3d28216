from collections import Counter
from random import Random

import msgspec
import pytest

from judge.formats.double_elimination import DoubleElimination
from tests.judge.formats.test_formats import LOSS, WIN, field_of, lower_wins, order, play_out


@pytest.mark.parametrize("count", range(2, 71))
def test_all_but_the_winner_lose_twice(count):
    random = Random(count)
    for draw in ("seeded", "random"):
        format, field = DoubleElimination(draw=draw, best_of=(1,)), field_of(count, bytes([count]))
        results = play_out(format, field, lambda fixture: random.choice([WIN, LOSS]))
        ties, ranking = format.bracket(field, results), order(format, field, results)
        losses = Counter(tie.loser for tie in ties if not tie.is_bye)
        assert [losses[player] for player in ranking] == [ties[-1].name.endswith("reset")] + [2] * (count - 1)
        assert ranking[:2] == [ties[-1].winner, ties[-1].loser]
        assert sorted(tie.winner for tie in ties if tie.is_bye) == list(
            range(1, 1 + 2 ** (count - 1).bit_length() - count)
        )
        assert len({tie.name for tie in ties}) == len(ties)
        assert format.match_count(field) - len(results) == 1 - losses[ranking[0]]
        for player in field.players:  # a ruling goes by this
            rounds = [tie.round for tie in ties if player in tie.sides]
            assert rounds == sorted(set(rounds))


@pytest.mark.parametrize("count", [2, 3, 8, 13, 70])
def test_a_bad_draw_cannot_cost_the_second_best_its_place(count):
    format, field = DoubleElimination(best_of=(1, 3)), field_of(count)
    results = play_out(format, field, lower_wins)
    assert order(format, field, results)[:2] == [1, 2]
    assert [tie.best_of for tie in format.bracket(field, results)][-2:] == [1, 3]


@pytest.mark.parametrize(("reset", "ranking"), [(True, [1, 2]), (False, [2, 1])])
def test_the_final_is_reset_and_the_show_does_not_give_that_away(reset, ranking):
    format, field = DoubleElimination(best_of=(1,), draw="seeded", reset=reset), field_of(4)

    def views(decide):
        results = play_out(format, field, decide)
        scenes = format.scenes([], msgspec.to_builtins(format.details(field, results)), str)
        return order(format, field, results), [
            view() for each in scenes for view in (each.opening, each.closing) if view
        ]

    found, upset = views(lambda each: LOSS if each.label.startswith("Grand final/") else lower_wins(each))
    plain = views(lower_wins)[1]
    assert found[:2] == ranking
    assert upset[: len(plain) - 1] == plain[:-1] and len(upset) == len(plain) + 2 * reset


def test_a_bot_that_has_left_forfeits_in_both_brackets():
    format, field = DoubleElimination(draw="seeded"), field_of(6, walkovers={1: 0})
    results = play_out(format, field, lower_wins)
    assert order(format, field, results)[0] == 2 and not any(1 in each.players for each in results)
