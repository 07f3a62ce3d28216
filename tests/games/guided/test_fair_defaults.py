"""A contest on a guided game is fair with no option set."""

import pytest
from msgspec.structs import replace

from games import load_game
from games.openspiel.catalogue import catalogue
from games.openspiel.parameters import defaults_of, is_perfect, load, type_of
from judge.contests.contest_file import read_config
from judge.errors import InputError
from judge.formats import Fixture, Roll, format_for
from judge.formats.gauntlet import usual_baselines
from judge.matches.game_record import why_unfit
from judge.matches.values import Match, derive_seed
from judge.text.validation import game_settings
from tests.games.guided.positions import GUIDED, positions, watched


def seeds_of_two_legs(name, locked=True, players=(0, 1)):
    game = load_game(f"openspiel.{name}")
    league = format_for(game, "league", {})
    field = league.field(game, Roll.of_size(3), lambda *labels: derive_seed(b"secret", *labels), locked)
    field = replace(field, entrants=dict(zip(players, (0, 1), strict=True)))
    blank = Match.of(game, {}, [], 0)
    legs = [Fixture(players, "1"), Fixture(players[::-1], "2")]
    return [league.match(field, each, blank, ["a", "b", "c"]).seed for each in legs]


@pytest.mark.parametrize("name", ["leduc_poker", "backgammon"])
def test_deciding_legs_share_their_luck_and_nothing_else_does(name):
    first, second = seeds_of_two_legs(name)
    assert first == second
    assert len(set(seeds_of_two_legs(name, locked=False))) == 2
    assert first not in seeds_of_two_legs(name, players=(0, 2))  # the same entrants, with another version


def test_a_cooperative_league_ranks_by_score_unless_it_says_otherwise():
    def ranks_by(**stage):
        values = {"slug": "cup", "game": "openspiel.hanabi", "stages": [{"format": "league", **stage}]}
        return read_config(values).stages[0].options["rank_by"]

    assert (ranks_by(), ranks_by(legs=4), ranks_by(rank_by="points")) == ("score", "score", "points")


def test_dice_alone_do_not_close_a_replay():
    game = load_game("openspiel.backgammon")
    assert game.needs_fresh_seeds and not game.has_hidden_information


def test_twenty_games_are_guided_and_each_has_a_ready_gauntlet():
    assert len(GUIDED) >= 20
    for name in GUIDED:
        game = load_game(f"openspiel.{name}")
        assert usual_baselines(game) == [f"house:{bot}" for bot in game.house_bots_by_strength]
        has_luck = game.has_secret_seed or game.has_hidden_information
        is_one_long_game = name == "repeated_rps" or catalogue().games[name].seats == (1,)
        assert game.settings().games > 1 or not has_luck or is_one_long_game, name


def test_a_page_follows_the_contests_parameters():
    page = load_game("openspiel.go").rule_page({"parameters": {"board_size": 7}})
    assert "19" not in page.partition("## A match")[0] and page.count("[null") + page.count("[0,") >= 3


def test_a_game_that_a_parameter_can_make_secret_keeps_its_replays_closed():
    could_hide = set()
    for name, listing in catalogue().games.items():
        switches = {key: not value for key, value in defaults_of(name).items() if isinstance(value, bool)}
        if is_perfect(type_of(name)):
            variants = [load(name, {key: value}, listing.seats[0], 1) for key, value in switches.items()]
            could_hide |= {name for each in variants if not is_perfect(each.get_type())}
    assert could_hide and all(load_game(f"openspiel.{name}").has_hidden_information for name in could_hide)


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("checkers", {"rows": 6}, "over before its first move"),
        ("2048", {"max_tile": 2}, "over before its first move"),
        ("backgammon", {"hyper_backgammon": True}, "every game of hyper_backgammon as a draw"),
        ("hex", {"swap": True, "num_rows": 5, "num_cols": 7}, "off the board"),
    ],
)
def test_parameters_that_the_engine_gets_wrong_are_refused(name, parameters, words):
    with pytest.raises(InputError, match=words):
        game_settings(load_game(f"openspiel.{name}"), {"parameters": parameters})


def test_a_stored_match_with_such_parameters_still_opens():
    game = load_game("openspiel.backgammon")
    assert why_unfit(game, game.rules_version, {"parameters": {"hyper_backgammon": True}}) is None


def test_who_begins_at_hanabi_follows_the_seed():
    def first_seats():
        found = positions("hanabi", {"random_start_player": True}, games=8)
        return [seat for engine, seat, _ in found if engine.move_number() == 10]

    assert first_seats() == first_seats() and set(first_seats()) == {0, 1}


@pytest.mark.parametrize("name", ["leduc_poker", "hearts", "backgammon"])
def test_a_long_match_plays_in_minutes_and_keeps_every_move(name):
    frames = watched(name, games=load_game(f"openspiel.{name}").settings().games)[None]
    assert len(frames) > 1500 and sum(frame["ms"] for frame in frames) < 10 * 60_000
    assert frames[1]["ms"] > 0 and frames[-4]["ms"] > 0
