"""The ready kinds of contest. Each is a few values of a contest file, fitted to the game."""

from collections.abc import Callable
from typing import Any, NamedTuple

from games import Game
from judge.formats import FORMATS, usual_format
from judge.formats.double_elimination import DoubleElimination
from judge.formats.gauntlet import Gauntlet
from judge.formats.ladder import RatingLadder

FINALISTS = 8


class Preset(NamedTuple):
    title: str
    summary: str
    values: Callable[[Game[Any]], dict[str, Any]]
    suits: Callable[[Game[Any]], bool] = lambda game: True


def _ranked_stage(game: Game[Any]) -> dict[str, Any]:
    """A stage with a leaderboard: the game's own first one, if it has that."""
    first = {key: value for key, value in next(iter(game.stages), {}).items() if key != "advance"}
    kind = FORMATS.get(first.get("format", ""))
    return first if kind and kind.has_open_boards else {"format": usual_format(game.usual_seats)}


def _has_winners(game: Game[Any]) -> bool:
    """Whether a match is won or lost. Where the seats play together, every match would be a draw."""
    return game.usual_seats > 1 and not game.is_cooperative


def _course(game: Game[Any]) -> dict[str, Any]:
    wanted = game.house_bots_by_strength if game.is_guided else [game.sparring_partner]
    baselines = [f"house:{name}" for name in wanted if name in game.house_bots()]
    course = {"access": "roster", "hidden": True, "team_size": 3, "baselines": baselines}
    return course | {"publish": "live", "stages": [_ranked_stage(game)]}


def _hackathon(game: Game[Any]) -> dict[str, Any]:
    stages = [_ranked_stage(game)]
    has_rivals = game.seats[-1] > 1
    if game.usual_seats == 2 and _has_winners(game):
        stages = [stages[0] | {"advance": FINALISTS}, {"format": DoubleElimination.name, "draw": "seeded"}]
    playing = {"challenges": has_rivals, "play_winner": has_rivals and game.seats_people}
    return playing | {"publish": "live", "replays": "public", "stages": stages}


PRESETS = {
    "course": Preset(
        "Course",
        "Only your class list sees it. Teams of three, baselines to beat, a live leaderboard, and grades.",
        _course,
    ),
    "hackathon": Preset(
        "Hackathon",
        "One evening, open to all. A live leaderboard for the wall, and finals on the big screen.",
        _hackathon,
    ),
    "ladder": Preset(
        "Club ladder",
        "A rating that never closes, with no deadline. Each new version plays bots of its own strength.",
        lambda game: {"publish": "live", "replays": "public", "stages": [{"format": RatingLadder.name}]},
        _has_winners,
    ),
    "gauntlet": Preset(
        "Gauntlet",
        "Each bot meets only your baselines, one after another. No entrant can change another's result.",
        lambda game: {"publish": "live", "stages": [{"format": Gauntlet.name}]},
        lambda game: _has_winners(game) and bool(game.usual_house_bots()),
    ),
    "marathon": Preset(
        "Marathon",
        "Each bot solves the same cases alone. A daily leaderboard, and fresh cases after the deadline.",
        lambda game: {},
        lambda game: game.usual_seats == 1,
    ),
    "cup": Preset(
        "Cup",
        "A week or more, in the game's own format, with a daily leaderboard that hides the last day.",
        lambda game: {},
        lambda game: game.usual_seats > 1,
    ),
}


def presets_for(game: Game[Any]) -> dict[str, Preset]:
    """The presets that suit a game. The last is the game's own format."""
    return {name: each for name, each in PRESETS.items() if each.suits(game)}
