"""What is played. A game is a plug-in: an instance of `Game`, named in the `judge.games` entry points.

The names here are public. `botjudge` has them too, under a name that no other package can have.
"""

from games.books import BadOpening, BookReader
from games.game import Game, Style, UnknownGame
from games.options import BotOption
from games.referee import (
    Ask,
    Call,
    Choice,
    Fault,
    InvalidMove,
    Move,
    Outcome,
    Prompt,
    Question,
    Referee,
    Reply,
    RuleOfThumb,
    Table,
)
from games.registry import game_names, load_game
from games.settings import FROM_JSON_FILE, Memory, Seconds, Settings, about

__all__ = [
    "FROM_JSON_FILE",
    "Ask",
    "BadOpening",
    "BookReader",
    "BotOption",
    "Call",
    "Choice",
    "Fault",
    "Game",
    "InvalidMove",
    "Memory",
    "Move",
    "Outcome",
    "Prompt",
    "Question",
    "Referee",
    "Reply",
    "RuleOfThumb",
    "Seconds",
    "Settings",
    "Style",
    "Table",
    "UnknownGame",
    "about",
    "game_names",
    "load_game",
]
