"""Reversi on 4x4, 6x6 and 8x8 boards, over GTP. Its solver, in `solver`, is imported only when it is used."""

from pathlib import Path

from games import Game
from games.reversi.referee import ReversiSettings, referee

GAME = Game(
    name="reversi",
    title="Reversi",
    summary="Trap your opponent's discs to turn them over. Whoever has more when nobody can move wins.",
    folder=Path(__file__).parent,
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
)
