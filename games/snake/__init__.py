"""SnakeCharmer: Topcoder's Marathon Match 114 (2020)."""

from pathlib import Path

from games import Game
from games.snake.cases import case_for, parameters_of
from games.snake.referee import SnakeSettings, referee

GAME = Game(
    name="snake",
    title="SnakeCharmer",
    summary="Coil a snake of digits on a board so that equal digits touch. Beat the best score.",
    other_names=("digit snake", "snake of digits"),
    folder=Path(__file__).parent,
    rules_version=1,
    style="program",
    seats=range(1, 2),
    settings=SnakeSettings,
    referee=referee,
    case_parameters=parameters_of,
    seat_seconds=lambda settings: (0.9 * settings.case_s, settings.case_s),
    demo={
        "settings": {"case_s": 3},
        "stages": [{"format": "marathon", "examples": 2, "provisional": 6, "system": 12}],
    },
    sample_input=case_for(1).text,
)
