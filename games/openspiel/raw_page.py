"""The rule page of a game that has no guide: a few facts, and the engine's text as an example."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from string import Template
from textwrap import indent
from typing import Any

from games.openspiel.catalogue import CatalogueEntry, catalogue
from games.openspiel.examples import Example
from games.openspiel.parameters import (
    SpielSettings,
    all_parameters,
    changes_in,
    defaults_of,
    has_chance,
    is_a_duel,
    is_perfect,
    load,
)

_FOLDER = Path(__file__).parent
_EXAMPLE_TURN = 8
_EXAMPLE_ITEMS = 10
_EXAMPLE_CHARS = 1500


def raw_page(settings: SpielSettings, seats: int) -> str:
    name = settings.game
    listing = catalogue().games[name]
    game = load(name, settings.parameters, seats, 1)
    parameters = _true_parameters(settings, game)
    page = (_FOLDER / "rules.md").read_text(encoding="utf-8")
    if is_perfect(game.get_type()):
        page += "\n" + (_FOLDER / "searching.md").read_text(encoding="utf-8")
    parts = {
        "SUMMARY": f"In the usual game: {listing.summary}" if changes_in(settings) else listing.summary,
        "NAME": listing.spec or name,
        "FACTS": _facts(listing, game.get_type()),
        "PARAMETERS": _parameter_table(settings, parameters),
        "SCORES": _for_each_table(settings, lambda game: _scoring(listing, game, parameters)),
        "FORFEIT": _for_each_table(settings, _forfeit),
        "EXAMPLE": indent(_laid_out(Example(settings, seats, _EXAMPLE_TURN).turn), "    "),
    }
    # The page is filled in once more, with the contest's settings.
    return Template(page).safe_substitute({key: text.replace("$", "$$") for key, text in parts.items()})


def _facts(listing: CatalogueEntry, kind: Any) -> str:
    facts = []
    if kind.dynamics == kind.Dynamics.SIMULTANEOUS and listing.seats != (1,):
        facts.append("All choose their moves at once.")
    facts.append("You see the whole position and all earlier moves." if is_perfect(kind) else listing.hidden)
    facts.append("Nobody knows in advance what chance brings." if has_chance(kind) else "There is no chance.")
    return " ".join(facts)


def _true_parameters(settings: SpielSettings, game: Any) -> dict[str, Any]:
    """The engine works out some parameters from others, such as the columns from the size of a board."""
    values = all_parameters(settings) | game.get_parameters()
    return {key: values[key] for key in defaults_of(settings.game)}


def _parameter_table(settings: SpielSettings, parameters: Mapping[str, Any]) -> str:
    unset = catalogue().games[settings.game].unset
    changes = changes_in(settings)
    rows = []
    for key, value in parameters.items():
        if key in unset and key not in changes:
            words = unset[key]
        elif value == "":
            words = "not set"
        else:
            # In a table, a backtick would end the code and a bar the cell.
            words = "`" + json.dumps(value).replace("`", r"\u0060").replace("|", r"\|") + "`"
        rows.append(f"| `{key}` | {words}{' (changed)' if key in changes else ''} |")
    return "\n".join(["| Parameter | In this contest |", "| --- | --- |", *rows]) if rows else ""


def _for_each_table(settings: SpielSettings, describe: Callable[[Any], str]) -> str:
    """One text, or else one for each number of players, since a contest's stages may differ in that."""
    counts = catalogue().games[settings.game].seats
    texts = {count: describe(load(settings.game, settings.parameters, count, 1)) for count in counts}
    if len(set(texts.values())) == 1:
        return texts[counts[0]]
    return " ".join(f"With {count} players: {text}" for count, text in texts.items())


def _scoring(listing: CatalogueEntry, game: Any, parameters: Mapping[str, Any]) -> str:
    kind = game.get_type()
    lowest = _figure(game.min_utility())
    highest = _figure(game.max_utility())
    if listing.scores:
        figures = {key: _figure(value) for key, value in parameters.items() if isinstance(value, int | float)}
        return Template(listing.scores).substitute(figures, lowest=lowest, highest=highest)
    if is_a_duel(game) and (lowest, highest) == ("-1", "1"):
        return "A win scores 1, a draw 0 and a loss -1."
    sentence = f"One game scores between {lowest} and {highest}, and more is better."
    if kind.utility == kind.Utility.IDENTICAL:
        return f"{sentence} All players get the same score."
    if kind.utility == kind.Utility.ZERO_SUM:
        return f"{sentence} The players' scores add up to 0."
    return sentence


def _forfeit(game: Any) -> str:
    lowest = _figure(game.min_utility())
    if is_a_duel(game):
        return f"You then score {lowest}, and your opponent {_figure(game.max_utility())}."
    if game.num_players() == 1:
        return f"You then score {lowest}."
    return f"You then score {lowest} at most, and the others play on, with random moves in your place."


def _figure(amount: float) -> str:
    return f"{round(amount, 4) + 0:,.10g}"  # adding 0 turns -0 into 0


def _laid_out(turn: Mapping[str, Any]) -> str:
    view = turn["view"] if len(turn["view"]) <= _EXAMPLE_CHARS else f"{turn['view'][:_EXAMPLE_CHARS]}…"
    lists = [f"{key}: {_shortened(turn[key])}" for key in ("moves", "actions", "names")]
    return "\n".join([f"seat: {turn['seat']}", *lists, "view:", view])


def _shortened(items: Sequence[Any]) -> str:
    listed = json.dumps(items[:_EXAMPLE_ITEMS], ensure_ascii=False)
    return f"{listed} and more" if len(items) > _EXAMPLE_ITEMS else listed
