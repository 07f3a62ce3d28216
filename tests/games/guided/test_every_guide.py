"""What holds for every guided game. Each also has a test of its own, of its state against the engine."""

import random
import re

import pytest

from games import Fault, load_game
from games.openspiel.catalogue import catalogue
from games.openspiel.guided import guide_of
from games.openspiel.referee import referee
from judge.matches.bots.starters import starters_of
from tests.games.guided.positions import GUIDED, Table, positions, watched

every_game = pytest.mark.parametrize("name", GUIDED)


def keys_in(value):
    if isinstance(value, dict):
        return {*value, *(key for each in value.values() for key in keys_in(each))}
    return {key for each in value for key in keys_in(each)} if isinstance(value, list) else set()


def cells_in(frame):
    """All that can be clicked in a frame, by docs/pictures-of-games.md."""
    named = set(re.findall(r"'cell': '([^']+)'", repr(frame)))
    for row, signs in enumerate(frame.get("grid", ())):
        for column, sign in enumerate(signs):
            if sign != " ":
                named |= {f"{row},{column}", *([str(column)] if frame.get("kind") == "holes" else [])}
    return named


@every_game
def test_the_moves_are_the_engines_and_every_field_is_explained(name):
    guide = guide_of(name)
    for seats in {catalogue().games[name].seats[0], catalogue().games[name].seats[-1]}:
        for engine, seat, state in positions(name, seats=seats, games=2):
            moves = state.pop("moves")
            assert [move["action"] for move in moves] == engine.legal_actions(seat)
            assert len({move["name"] for move in moves}) == len(moves)
            assert list(state) == list(guide.fields)
            for move in moves:
                assert move.keys() == {"action", "name", *guide.move_fields}
            explained = [(state, guide.fields), *((move, guide.move_fields) for move in moves[:3])]
            for values, meanings in explained:
                for key, meaning in meanings.items():
                    assert [each for each in keys_in(values[key]) if f"`{each}`" not in meaning] == []


@every_game
def test_a_person_can_click_every_move_in_the_latest_frame(name):
    asked = []

    def check(table, ask):
        if len(asked) < 150:
            cells = cells_in(table.frames[ask.seat][-1])
            asked.append(choices := ask.choices())
            assert all(choice.label and set(choice.cells) <= cells for choice in choices)

    watched(name, on_ask=check)
    assert sum(any(choice.cells for choice in choices) for choices in asked) > len(asked) / 2


@every_game
def test_everyone_is_shown_pictures_with_captions_and_a_result(name):
    for frames in watched(name, games=2).values():
        assert all({"grid", "table", "track"} & frame.keys() for frame in frames)
        assert all(frame["caption"].endswith((".", "!")) for frame in frames)
        assert frames[0]["heading"].startswith("Game 1 of 2")
        assert re.fullmatch(
            r"The match is over\. .*(wins|equal|first place|score is \S+)\.", frames[-1]["caption"]
        )


@every_game
def test_a_forfeit_at_any_turn_is_shown_and_ends_the_game(name):
    for turn in (0, 1, 2, 7):
        table = Table(name, watched=True)
        chance = random.Random(turn)
        playing, answers, count = referee(table), None, 0
        with pytest.raises(StopIteration):
            while True:
                asks = playing.send(answers)
                answers = []
                for ask in asks:
                    answers.append(Fault("crash") if count == turn else chance.choice(ask.args[0]["actions"]))
                    count += 1
        assert any("forfeits" in frame["caption"] for frame in table.frames[None]) == (count > turn)


@every_game
def test_the_starter_reads_numbers_and_makes_legal_moves(name):
    game = load_game(f"openspiel.{name}")
    read = re.findall(r"(state|move)\.(\w+)", game.question.rule_of_thumb.worth)
    assert read
    bot = {}
    exec(starters_of(game, ["python"])["python"].text, bot)
    for _, _, state in positions(name, games=2, choose=lambda turn, chance: bot["think"](turn)):
        for move in state["moves"]:
            found = {"state": state, "move": move}
            assert all(type(found[owner][key]) in (int, float) for owner, key in read)


@every_game
def test_a_game_has_its_page_cover_and_three_house_bots(name):
    game = load_game(f"openspiel.{name}")
    assert "## The rules" in game.rule_page() and (game.folder / "pictures/cover.png").stat().st_size < 60_000
    assert len(set(game.house_bots_by_strength) & set(game.house_bots())) == 3
