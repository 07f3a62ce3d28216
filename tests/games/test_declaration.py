"""`Game` is made of several classes, and a plug-in still sees one flat dataclass."""

import dataclasses
import re
from pathlib import Path

import pytest

from games import Game, load_game

DOCS = Path(__file__).parents[2] / "docs" / "games.md"


def keywords_of(game):
    return {each.name: getattr(game, each.name) for each in dataclasses.fields(game)}


def test_a_game_is_made_of_flat_keywords_and_cannot_be_changed():
    snake = load_game("snake")
    assert Game(**keywords_of(snake)) == snake
    with pytest.raises(dataclasses.FrozenInstanceError):
        snake.title = "Another"
    with pytest.raises(TypeError, match="sumary"):
        Game(**keywords_of(snake), sumary="")


def test_a_subclass_can_add_fields_override_methods_and_be_replaced():
    duel = load_game("duragonball")

    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Themed(Game[duel.settings]):
        theme: str
        score_unit: str = "stars"

        def __post_init__(self):
            super().__post_init__()
            object.__setattr__(self, "theme", self.theme.title())

        def house_bots(self):
            return {"random": super().house_bots()["random"]}

    keywords = keywords_of(duel)
    del keywords["score_unit"], keywords["usual_seats"]
    game = dataclasses.replace(Themed(**keywords, theme="space"), title="Space duel")
    game = game.under({"stateful": True})
    assert (game.title, game.theme, game.score_unit, game.usual_seats) == ("Space duel", "Space", "stars", 2)
    assert list(game.house_bots()) == ["random"]
    assert not game.is_stateless


def test_the_docs_list_every_field_and_mark_the_required_ones():
    table = DOCS.read_text().partition("## The fields of a `Game`")[2].partition("\n## ")[0]
    cells = " ".join(line.split("|")[2] for line in table.splitlines() if line.startswith("|"))
    fields = dataclasses.fields(Game)
    assert sorted(re.findall(r"`(\w+)`", cells)) == sorted(each.name for each in fields)
    required = {each.name for each in fields if each.default is each.default_factory is dataclasses.MISSING}
    assert set(re.findall(r"\*\*`(\w+)`", cells)) == required
