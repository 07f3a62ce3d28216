"""Makes a `Game` of one of OpenSpiel's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from games.game import Game, UnknownGame
from games.openspiel import REQUIREMENT, import_pyspiel
from games.openspiel.catalogue import PREFIX, catalogue
from games.openspiel.guide import Guide
from games.openspiel.guided import folder_of, guide_of, guide_under
from games.openspiel.guided_page import guided_page
from games.openspiel.parameters import (
    Games,
    SpielSettings,
    all_parameters,
    has_chance,
    is_cooperative,
    is_perfect,
    load,
    may_hide,
    type_of,
)
from games.openspiel.raw_page import raw_page
from games.openspiel.referee import referee
from games.referee import Question

_FOLDER = Path(__file__).parent
_SHARED_BOTS = _FOLDER / "house"
_QUESTION = Question(
    arguments={"turn": "seat, observation, actions (the legal ids) and their names. The rules list the rest"},
    answer="one of the actions",
    choices="turn.actions",
)
_GUIDED_QUESTION = Question(
    arguments={"turn": "its state has the position and your legal moves. The rule page explains each field"},
    answer="the action of one of the moves",
    choices="turn.actions",
)


@dataclass(frozen=True, kw_only=True)
class SpielGame(Game[SpielSettings]):
    @property
    def _own_name(self) -> str:
        return self.name.removeprefix(PREFIX)

    def house_bots(self) -> dict[str, Path]:
        kind = type_of(self._own_name)
        found = {"random": _SHARED_BOTS / "random.py"}
        is_in_turns = kind.dynamics == kind.Dynamics.SEQUENTIAL
        pays_once = kind.reward_model == kind.RewardModel.TERMINAL
        if "greedy" in self.house_bots_by_strength:
            found["greedy"] = _SHARED_BOTS / "greedy.py"
        if is_perfect(kind) and is_in_turns and pays_once:
            found["search"] = _SHARED_BOTS / "search.py"
        if self._own_name == "repeated_rps":
            found |= dict.fromkeys(import_pyspiel().roshambo_bot_names(), _SHARED_BOTS / "roshambo.py")
        return found | super().house_bots() if self.is_guided else found

    def house_bot_text(self, name: str) -> str | None:
        path = self.house_bots()[name]
        return path.read_text("utf-8").replace("greenberg", name) if path.stem == "roshambo" else None

    def under(self, settings: Mapping[str, Any]) -> "SpielGame":
        """A variant that its guide does not cover has no `state`, so its starters cannot read one."""
        game = super().under(settings)
        if not self.is_guided or guide_under(self.settings(parameters=settings.get("parameters", {}))):
            return game
        return replace(game, question=_QUESTION, is_guided=False, house_bots_by_strength=())

    def why_refused(self, settings: SpielSettings) -> str | None:
        guide = guide_of(self._own_name)
        fault = guide and guide.engine_fault(all_parameters(settings))
        return f"OpenSpiel cannot play with these parameters. {fault}" if fault else None

    def rule_page(self, settings: Mapping[str, Any] | None = None) -> str:
        parameters = msgspec.json.encode((settings or {}).get("parameters", {}))
        return _rule_page(self.settings, parameters, self.usual_seats)


@lru_cache(64)
def _rule_page(settings_type: type[SpielSettings], parameters: bytes, seats: int) -> str:
    settings = settings_type(parameters=msgspec.json.decode(parameters))
    guide = guide_under(settings)
    return guided_page(guide, settings, seats) if guide else raw_page(settings, seats)


def _seat_seconds(settings: SpielSettings, seats: int) -> tuple[float, float]:
    game = load(settings.game, settings.parameters, seats, 1)
    at_once = game.get_type().dynamics == game.get_type().Dynamics.SIMULTANEOUS
    return 0.0, settings.games * settings.think_s * game.max_game_length() / (1 if at_once else seats)


def _stages(kind: Any, seats: int) -> list[dict[str, Any]]:
    """The stage that ranks a duel fairly, where a plain league would not."""
    if seats == 2 and is_cooperative(kind):
        return [{"format": "league", "rank_by": "score"}]
    if seats == 2 and has_chance(kind):
        return [{"format": "league", "same_deals": True}]
    return []


def make_game(full_name: str) -> Game[Any]:
    name = full_name.removeprefix(PREFIX)
    if name in catalogue().left_out:
        raise UnknownGame(f"{full_name} is not available here. {catalogue().left_out[name]}")
    listing = catalogue().games[name]
    kind = type_of(name)
    guide = guide_of(name)
    own_defaults = [("games", Games, guide.games)] if guide else []
    settings: Any = msgspec.defstruct(
        "SpielSettings", own_defaults, bases=(SpielSettings,), namespace={"game": name}, kw_only=True
    )
    usual_seats = listing.usual_seats or listing.seats[0]
    game = SpielGame(
        name=full_name,
        title=listing.title,
        summary=listing.summary,
        other_names=listing.other_names,
        folder=_FOLDER,
        rules_version=1,  # for the version of OpenSpiel that the extra pins
        style="function",
        stateful=True,
        question=_QUESTION,
        python_packages=("pyspiel",) if is_perfect(kind) else (),
        has_hidden_information=may_hide(name),
        has_secret_seed=has_chance(kind),
        has_signed_scores=listing.signed,
        is_cooperative=usual_seats > 1 and is_cooperative(kind),
        seats=range(listing.seats[0], listing.seats[-1] + 1),
        usual_seats=usual_seats,
        settings=settings,
        stages=_stages(kind, usual_seats),
        requirements=(REQUIREMENT,),
        referee=referee,
        trial_settings={"games": 3},
        seat_seconds=lambda settings: _seat_seconds(settings, usual_seats),
        max_answers=20_000_000,
    )
    return _guided(game, guide, name) if guide else game


def _guided(game: SpielGame, guide: type[Guide], name: str) -> SpielGame:
    return replace(
        game,
        is_guided=True,
        folder=folder_of(name),
        other_names=guide.other_names,
        question=replace(_GUIDED_QUESTION, rule_of_thumb=guide.rule_of_thumb),
        house_bots_by_strength=guide.house_bots,
        stages=[{**each, "rank_by": "score"} for each in game.stages]
        if guide.ranks_by_score
        else game.stages,
    )
