"""Reversi on 4x4, 6x6 and 8x8 boards, over GTP. Its solver, in `solver`, is imported only when it is used."""

from pathlib import Path

from games import Game
from games.reversi.referee import ReversiSettings, referee

_FOLDER = Path(__file__).parent
_SOLVER_FILES = {
    path.relative_to(_FOLDER.parents[1]).as_posix(): path
    for pattern in ("rules.py", "solver/*.py", "solver/*.npz", "solver/*.json")
    for path in _FOLDER.glob(pattern)
}

GAME = Game(
    name="reversi",
    title="Reversi",
    summary="Trap your opponent's discs to turn them over. Whoever has more when nobody can move wins.",
    other_names=("Othello",),
    folder=_FOLDER,
    rules_version=1,
    style="program",
    seats=range(2, 3),
    settings=ReversiSettings,
    referee=referee,
    lists_choices=True,
    score_unit="discs",
    stages=({"format": "league", "legs": 4, "advance": 8}, {"format": "knockout", "best_of": [2, 4]}),
    seat_seconds=lambda settings: (settings.game_s / 2, settings.game_s),
    demo={"settings": {"game_s": 3}, "stages": [{"format": "league", "advance": 4}, {"format": "knockout"}]},
    sample_input="boardsize 8\nclear_board\nplay black f5\ngenmove white\n",
    house_bots_by_strength=("random", "greedy", "search"),
    slow_house_bots=("solver",),
    house_bot_files={"solver": _SOLVER_FILES},
    exhibitions={
        f"the solver on {size}×{size}": {
            "bot": "solver",
            "settings": {"size": size, "opening": 0, "game_s": 120},
        }
        for size in (4, 6, 8)
    },
)
