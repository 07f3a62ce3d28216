"""Makes a `Game` of one of OpenSpiel's."""

import json
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import Template
from textwrap import indent
from typing import Any

from msgspec import defstruct

from games.game import Game, UnknownGame
from games.openspiel import REQUIREMENT, import_pyspiel
from games.openspiel.catalogue import PREFIX, catalogue
from games.openspiel.parameters import SpielSettings, defaults_of, has_secrets, is_perfect, load, type_of
from games.openspiel.referee import referee
from games.openspiel.views import name_of, view_of
from games.referee import Question

_FOLDER = Path(__file__).parent
_EXAMPLE_ACTIONS = 10
_EXAMPLE_CHARS = 1500
_QUESTION = Question(
    arguments={"turn": "seat, observation, actions (the legal ids) and their names. The rules list the rest"},
    answer="one of the actions",
    choices="turn.actions",
)


@dataclass(frozen=True, kw_only=True)
class SpielGame(Game[SpielSettings]):
    @property
    def _own_name(self) -> str:
        return self.name.removeprefix(PREFIX)

    def house_bots(self) -> dict[str, Path]:
        kind = type_of(self._own_name)
        files = super().house_bots()
        found = {"random": files["random"]}
        is_in_turns = kind.dynamics == kind.Dynamics.SEQUENTIAL
        pays_once = kind.reward_model == kind.RewardModel.TERMINAL
        if is_perfect(kind) and is_in_turns and pays_once:
            found["search"] = files["search"]
        if self._own_name == "repeated_rps":
            found |= dict.fromkeys(import_pyspiel().roshambo_bot_names(), files["roshambo"])
        return found

    def house_bot_text(self, name: str) -> str | None:
        path = self.house_bots()[name]
        return path.read_text("utf-8").replace("greenberg", name) if path.stem == "roshambo" else None

    def rule_page(self) -> str:
        name = self._own_name
        game = load(name, {}, self.usual_seats, 1)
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
        page, _, for_search = super().rule_page().partition("<!-- with nothing hidden -->\n")
        if is_perfect(kind):
            page += for_search
        parameters = f"Its parameters are {listed}. This contest's changes to them: $parameters."
        return Template(page).safe_substitute(
            SUMMARY=self.summary,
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


def _seat_seconds(settings: SpielSettings, seats: int) -> tuple[float, float]:
    game = load(settings.game, settings.parameters, seats, 1)
    at_once = game.get_type().dynamics == game.get_type().Dynamics.SIMULTANEOUS
    return 0.0, settings.games * settings.think_s * game.max_game_length() / (1 if at_once else seats)


def make_game(full_name: str) -> Game[Any]:
    name = full_name.removeprefix(PREFIX)
    if name in catalogue().left_out:
        raise UnknownGame(f"{full_name} is not available here. {catalogue().left_out[name]}")
    listing = catalogue().games[name]
    kind = type_of(name)
    settings: Any = defstruct("SpielSettings", [], bases=(SpielSettings,), namespace={"game": name})
    usual_seats = listing.usual_seats or listing.seats[0]
    return SpielGame(
        name=full_name,
        title=listing.title,
        summary=listing.summary,
        folder=_FOLDER,
        rules_version=1,  # for the version of OpenSpiel that the extra pins
        style="function",
        stateful=True,
        question=_QUESTION,
        python_packages=("pyspiel",) if is_perfect(kind) else (),
        has_hidden_information=has_secrets(kind),
        has_signed_scores=listing.signed,
        seats=range(listing.seats[0], listing.seats[-1] + 1),
        usual_seats=usual_seats,
        settings=settings,
        requirements=(REQUIREMENT,),
        referee=referee,
        trial_settings={"games": 3},
        seat_seconds=lambda settings: _seat_seconds(settings, usual_seats),
        max_answers=20_000_000,
    )
