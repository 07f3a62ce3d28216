"""The rule page of a guided game: its own rules, and its `state` beside an example."""

import json
import math
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from games.openspiel.catalogue import catalogue
from games.openspiel.examples import Example
from games.openspiel.guide import Guide
from games.openspiel.guided import folder_of
from games.openspiel.parameters import (
    SpielSettings,
    all_parameters,
    changes_in,
    is_cooperative,
    is_perfect,
    load,
)

_EXAMPLE_MOVES = 4
_LINE = 90  # characters
_INDENT = "  "


def guided_page(guide: type[Guide], settings: SpielSettings, seats: int) -> str:
    name = settings.game
    game = load(name, settings.parameters, seats, 1)
    parameters = all_parameters(settings)
    facts = guide(game.new_initial_state(), parameters).facts()
    turn = Example(settings, seats, guide.example_turn).turn
    moves = turn["state"]["moves"]
    listed = moves[:: math.ceil(len(moves) / _EXAMPLE_MOVES)]  # spread out, so that each kind may be there
    return _render(
        Path(__file__).with_name("guided_page.md"),
        listing=catalogue().games[name],
        name=name,
        rules=_render(folder_of(name) / "rules.md", **facts).strip(),
        guide=guide,
        has_usual_parameters=not changes_in(settings),
        is_as_pictured=changes_in(settings) == guide.cover_parameters,
        is_perfect=is_perfect(game.get_type()),
        is_cooperative=is_cooperative(game.get_type()),
        seats=seats,
        parameters={key: json.dumps(facts[key]) for key in parameters},
        seat=turn["seat"],
        example=_laid_out({**turn["state"], "moves": listed}),
        moves_left_out=len(moves) - len(listed),
        first_move=moves[0],
    )


def _render(path: Path, /, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(path.parent), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(path.name).render(values)


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each key of the state, and for each row of a board or item of a long list."""
    inner = indent + _INDENT
    line = json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict) and not indent:
        items = [f'{inner}"{key}": {_laid_out(each, inner)}' for key, each in value.items()]
        return "{\n" + ",\n".join(items) + "\n}"
    is_nested = isinstance(value, list) and any(isinstance(each, list | dict) for each in value)
    is_board = is_nested and len(value) > 2 and all(isinstance(row, list) and len(row) > 2 for row in value)
    if is_board or (is_nested and len(line) > _LINE):
        return "[\n" + ",\n".join(inner + _laid_out(each, inner) for each in value) + f"\n{indent}]"
    return line
