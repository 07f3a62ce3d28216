"""judge's public Python surface: playing bots, a contest's API, and all that a game needs.

docs/library.md has examples. Every module of the other packages is internal, except that `games` has the
same names for a game.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from games import (
    FROM_JSON_FILE,
    Ask,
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
    Seconds,
    Settings,
    Style,
    Table,
    UnknownGame,
    about,
    game_names,
    load_game,
)

__all__ = [
    "FROM_JSON_FILE",
    "Ask",
    "Call",
    "Choice",
    "Client",
    "Fault",
    "Finding",
    "Game",
    "InputError",
    "InvalidMove",
    "MatchReplay",
    "MatchResult",
    "Memory",
    "Move",
    "Outcome",
    "Prompt",
    "Question",
    "Referee",
    "Reply",
    "SeatResult",
    "Seconds",
    "Settings",
    "Style",
    "Table",
    "TournamentResult",
    "UnknownGame",
    "about",
    "compare",
    "game_names",
    "load_game",
    "play",
    "read_replay",
    "tournament",
]

if TYPE_CHECKING:
    from botjudge.client import Client
    from botjudge.library import compare, play, read_replay, tournament
    from botjudge.results import MatchReplay, MatchResult, SeatResult, TournamentResult
    from judge.errors import InputError
    from judge.workbench.evidence import Finding
else:
    # They are imported on first use, since judge itself imports plug-ins, which import this.
    _HOMES = {
        "judge.errors": ["InputError"],
        "botjudge.client": ["Client"],
        "judge.workbench.evidence": ["Finding"],
        "botjudge.library": ["compare", "play", "read_replay", "tournament"],
        "botjudge.results": ["MatchReplay", "MatchResult", "SeatResult", "TournamentResult"],
    }

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'botjudge' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
