"""Makes a `Game` of one of OpenSpiel's."""

import json
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from msgspec import defstruct

from games import Game, Question, UnknownGame
from games.openspiel.catalogue import PREFIX, catalogue
from games.openspiel.parameters import SpielSettings, defaults_of, has_secrets, is_perfect, load, type_of
from games.openspiel.referee import referee
from games.spiel import REQUIREMENT, import_pyspiel

_FOLDER = Path(__file__).parent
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
        kind, files = type_of(self._own_name), super().house_bots()
        found = {"random": files["random"]}
        in_turns, pays_once = kind.Dynamics.SEQUENTIAL, kind.RewardModel.TERMINAL
        if is_perfect(kind) and (kind.dynamics, kind.reward_model) == (in_turns, pays_once):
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
        kind, defaults = game.get_type(), defaults_of(name)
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
        return Template(page + for_search * is_perfect(kind)).safe_substitute(
            SUMMARY=self.summary,
            NAME=catalogue().games[name].spec or name,
            FACTS=" ".join(filter(None, facts)),
            DEFAULTS=listed and f"Its parameters are {listed}, of which this contest changes: $parameters.",
        )


def make_game(full_name: str) -> Game[Any]:
    name = full_name.removeprefix(PREFIX)
    if name in catalogue().left_out:
        raise UnknownGame(f"{full_name} is not on offer. {catalogue().left_out[name]}")
    listing, kind = catalogue().games[name], type_of(name)
    settings: Any = defstruct("SpielSettings", [], bases=(SpielSettings,), namespace={"game": name})
    return SpielGame(
        name=full_name,
        title=listing.title,
        summary=listing.summary,
        folder=_FOLDER,
        rules_version=1,  # for the version of OpenSpiel that the extra pins
        style="function",
        stateful=True,
        question=_QUESTION,
        python_packages=("pyspiel",) * is_perfect(kind),
        has_hidden_information=has_secrets(kind),
        has_signed_scores=listing.signed,
        seats=range(listing.seats[0], listing.seats[-1] + 1),
        usual_seats=listing.usual_seats or listing.seats[0],
        settings=settings,
        requirements=(REQUIREMENT,),
        referee=referee,
        trial_settings={"games": 3},
        max_answers=20_000_000,
    )
