"""judge's public Python surface: playing and training bots, a contest's API, and all that a game needs.

docs/library.md has examples. Every module of the other packages is internal, except that `games` has the
same names for a game.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

__all__ = [
    "FROM_JSON_FILE",
    "Ask",
    "BadOpening",
    "BookReader",
    "BotOption",
    "Call",
    "Choice",
    "Client",
    "Env",
    "EnvQuestion",
    "Fault",
    "Finding",
    "Game",
    "InputError",
    "InvalidMove",
    "Ladder",
    "MatchReplay",
    "MatchResult",
    "Memory",
    "Move",
    "Outcome",
    "Prompt",
    "Question",
    "Referee",
    "Reply",
    "RuleOfThumb",
    "SeatDecision",
    "SeatResult",
    "Seconds",
    "Settings",
    "Style",
    "Table",
    "TournamentResult",
    "UnknownGame",
    "about",
    "compare",
    "env",
    "game_names",
    "load_game",
    "pettingzoo_env",
    "play",
    "read_replay",
    "tournament",
]

if TYPE_CHECKING:
    from botjudge.client import Client
    from botjudge.home_ladder import Ladder
    from botjudge.library import compare, env, pettingzoo_env, play, read_replay, tournament
    from botjudge.results import MatchReplay, MatchResult, SeatResult, TournamentResult
    from botjudge.training.questions import EnvQuestion
    from botjudge.training.stepping import Env
    from games import (
        FROM_JSON_FILE,
        Ask,
        BadOpening,
        BookReader,
        BotOption,
        Call,
        Choice,
        Fault,
        Game,
        InvalidMove,
        Memory,
        Move,
        Outcome,
        Prompt,
        Question,
        Referee,
        Reply,
        RuleOfThumb,
        Seconds,
        Settings,
        Style,
        Table,
        UnknownGame,
        about,
        game_names,
        load_game,
    )
    from judge.errors import InputError
    from judge.workbench.decisions import SeatDecision
    from judge.workbench.evidence import Finding
else:
    # Each is imported on first use, since judge itself imports plug-ins, which import this package.
    _HOMES = {  # of the names that `games` does not have
        "Client": "botjudge.client",
        "SeatDecision": "judge.workbench.decisions",
        "Env": "botjudge.training.stepping",
        "EnvQuestion": "botjudge.training.questions",
        "Finding": "judge.workbench.evidence",
        "InputError": "judge.errors",
        "Ladder": "botjudge.home_ladder",
        "MatchReplay": "botjudge.results",
        "MatchResult": "botjudge.results",
        "SeatResult": "botjudge.results",
        "TournamentResult": "botjudge.results",
        "compare": "botjudge.library",
        "env": "botjudge.library",
        "pettingzoo_env": "botjudge.library",
        "play": "botjudge.library",
        "read_replay": "botjudge.library",
        "tournament": "botjudge.library",
    }

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'botjudge' has no attribute {name!r}")
        _require_our_own("games")
        if name in _HOMES:
            _require_our_own("judge", "sandbox", "submissions")
        value = globals()[name] = getattr(import_module(_HOMES.get(name, "games")), name)
        return value

    def __dir__() -> list[str]:
        return __all__


def _require_our_own(*packages: str) -> None:
    """Explains the failure that would follow if a file beside the user's script had one of these names."""
    for package in packages:
        found = find_spec(package)
        ours = Path(__file__).parents[1] / package / "__init__.py"
        if found and found.origin and Path(found.origin).resolve() != ours.resolve():
            theirs = Path(found.origin).parent if found.submodule_search_locations else found.origin
            raise ImportError(
                f"{theirs} hides judge's own package `{package}`, which botjudge needs."
                " Rename it, or move your script to another folder. The `judge` command is not affected."
            )
