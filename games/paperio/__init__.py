"""paper.io, as played in Mini AI Cup #4 (2019)."""

from pathlib import Path

from games import Game
from games.paperio.protocol import sample_input
from games.paperio.referee import PaperioSettings, referee
from games.paperio.visio import read_visio

GAME = Game(
    name="paperio",
    title="paper.io",
    summary="Six players draw loops to claim land. Leave home for too long, and someone cuts your trail.",
    other_names=("paper io", "splix", "territory"),
    folder=Path(__file__).parent,
    rules_version=1,
    style="program",
    seats=range(1, 7),
    settings=PaperioSettings,
    referee=referee,
    house_bots_by_strength=("random", "nibbler", "planner"),
    stages=(
        {"format": "tables", "advance": "25%"},
        {"format": "tables", "open_days": 7, "advance": 12},
        {"format": "tables", "games": 60},
    ),
    trial_settings={"ticks": 300},
    seat_seconds=lambda settings: (settings.game_s / 5, settings.game_s),
    demo={
        "settings": {"ticks": 600, "tick_s": 1, "game_s": 10},
        "stages": [{"format": "tables", "open_games": 6, "games": 12}],
    },
    sample_input=sample_input(),
    foreign_replay=read_visio,
)
