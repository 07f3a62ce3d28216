"""What the rest of the judge expects of any game."""

import contextlib
from string import Template

import msgspec
import pytest

from games import game_names, load_game
from judge.errors import InputError
from judge.matches import replays
from judge.validation import game_settings
from tests.support import judge, play

GAMES = [load_game(name) for name in game_names()]
every_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
every_shipped_bot = pytest.mark.parametrize(
    ("game", "bot"),
    [
        pytest.param(game, path, id=f"{game.name}-{path.name}")
        for game in GAMES
        for path in (*game.starters(), *game.house_bots().values())
    ],
)


def short_match(arena, game, bot="house:random", seed=5):
    rivals = ["house:random"] * (game.seats[-1] - 1)
    return play(arena, game.name, bot, *rivals, seed=seed, **game.trial_settings)


@every_shipped_bot
def test_a_shipped_bot_plays_without_a_fault(arena, game, bot):
    report = short_match(arena, game, bot).seats[0]
    assert report.faults == []
    assert report.legal_moves > 0


@every_game
def test_the_seed_decides_the_match(arena, game):
    moves = [replays.unpack(short_match(arena, game, seed=seed).replay).moves for seed in (5, 5, 6)]
    assert moves[0] == moves[1] != moves[2]


@every_game
def test_a_replay_gives_the_same_outcome_and_frames(arena, game):
    result = short_match(arena, game)
    view = replays.watch(replays.unpack(result.replay))
    assert (tuple(view.outcome.scores), replays.ranks_of(view.outcome)) == (result.scores, result.ranks)
    assert msgspec.json.decode(msgspec.json.encode(view.frames))


@every_game
@pytest.mark.parametrize("junk", [None, 7.5, "?", [[]], {"a": 1}, [1, "x"], True])
def test_a_forged_move_never_crashes_the_referee(arena, game, junk):
    replay = replays.unpack(short_match(arena, game).replay)
    for index in {0, len(replay.moves) // 2, len(replay.moves) - 1}:
        forged = msgspec.structs.replace(
            replay, moves=[*replay.moves[:index], junk, *replay.moves[index + 1 :]]
        )
        with contextlib.suppress(InputError):
            assert len(replays.watch(forged).outcome.scores) == len(replay.scores)


@every_game
def test_a_bot_that_fails_at_once_is_a_result(arena, game):
    result = short_match(arena, game, ("bot.py", "raise SystemExit(3)"))
    assert result.seats[0].faults[0].verdict == "crash"
    assert result.seats[0].legal_moves == 0
    assert all(report.faults == [] for report in result.seats[1:])
    assert replays.watch(replays.unpack(result.replay)).frames


@every_game
def test_the_rule_page_names_only_real_settings(game):
    page = Template((game.folder / "rules.md").read_text())
    assert page.is_valid()
    assert set(page.get_identifiers()) <= set(game_settings(game, {}))


@every_game
def test_a_replay_can_be_watched_from_one_file(arena, game, tmp_path, new_page):
    result = short_match(arena, game)
    names = ["</script><b>이름</b>"] * game.seats[-1]
    replay = replays.unpack(result.replay).copy_for(names, dict(enumerate(result.seats)))
    (tmp_path / "match.replay").write_bytes(replay.pack())
    judge("view", tmp_path / "match.replay")
    page = new_page(viewport={"width": 375, "height": 700})
    page.goto((tmp_path / "match.html").as_uri())
    page.get_by_label("Position").press("Home")
    first = page.locator(".player-stage").screenshot()
    page.get_by_label("Position").press("End")
    assert page.locator(".player-stage").screenshot() != first
    assert page.locator("b", has_text="이름").filter(has_not_text="<b>").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
