"""The rule page of a game that has no guide: a few facts, and the engine's text as an example."""

import json
from pathlib import Path
from random import Random
from string import Template
from textwrap import indent
from typing import Any

from games.openspiel.catalogue import catalogue
from games.openspiel.parameters import SpielSettings, defaults_of, is_perfect, load
from games.openspiel.views import name_of, view_of

_FOLDER = Path(__file__).parent
_EXAMPLE_ACTIONS = 10
_EXAMPLE_CHARS = 1500


def raw_page(settings: SpielSettings, seats: int) -> str:
    name = settings.game
    game = load(name, settings.parameters, seats, 1)
    kind = game.get_type()
    defaults = defaults_of(name)
    facts = [
        "All move at once." if kind.dynamics == kind.Dynamics.SIMULTANEOUS else "",
        "Nothing is hidden." if is_perfect(kind) else "Not all can be seen.",
        "There is no chance."
        if kind.chance_mode == kind.ChanceMode.DETERMINISTIC
        else "Chance plays a part.",
        f"By default, a game returns from {game.min_utility():g} to {game.max_utility():g}.",
        "All at a table get the same returns." if kind.utility == kind.Utility.IDENTICAL else "",
    ]
    listed = ", ".join(f"`{key}` = `{json.dumps(value)[:80]}`" for key, value in defaults.items())
    page = (_FOLDER / "rules.md").read_text(encoding="utf-8")
    if is_perfect(kind):
        page += "\n" + (_FOLDER / "searching.md").read_text(encoding="utf-8")
    parameters = f"Its parameters are {listed}. This contest's changes to them: $parameters."
    return Template(page).safe_substitute(
        SUMMARY=catalogue().games[name].summary,
        NAME=catalogue().games[name].spec or name,
        FACTS=" ".join(filter(None, facts)),
        DEFAULTS=parameters if listed else "",
        EXAMPLE=indent(_example(game), "    ").replace("$", "$$"),
    )


def _example(game: Any) -> str:
    """A part of `turn`, a few random moves into a game."""
    state = game.new_initial_state()
    chance = Random(0)
    asked = list[str]()
    while not state.is_terminal() and len(asked) < 5:
        if state.is_chance_node():
            state.apply_action(chance.choice(state.chance_outcomes())[0])
            continue
        at_once = state.is_simultaneous_node()
        seats = range(game.num_players()) if at_once else [state.current_player()]
        seat = next(each for each in seats if state.legal_actions(each))
        actions = state.legal_actions(seat)
        names = [name_of(state, seat, each) for each in actions[:_EXAMPLE_ACTIONS]]
        more = " and more" if len(actions) > _EXAMPLE_ACTIONS else ""
        view = view_of(state, seat, is_perfect(game.get_type())).rstrip()
        if len(view) > _EXAMPLE_CHARS:
            view = f"{view[:_EXAMPLE_CHARS]}…"
        asked.append(
            f"seat: {seat}\nactions: {actions[:_EXAMPLE_ACTIONS]}{more}\n"
            f"names: {json.dumps(names, ensure_ascii=False)}{more}\n"
            f"observation:\n{view}"
        )
        moves = [chance.choice(state.legal_actions(each) or [0]) for each in seats]
        if at_once:
            state.apply_actions(moves)
        else:
            state.apply_action(moves[0])
    return asked[-1]
