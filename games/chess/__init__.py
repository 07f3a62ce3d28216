"""Chess over UCI, on OpenSpiel's rules."""

from pathlib import Path

from games import Game
from games.chess.book import READER
from games.chess.pgn import to_pgn
from games.chess.referee import ChessSettings, option_trial, referee
from games.openspiel import REQUIREMENT

GAME = Game(
    name="chess",
    title="Chess",
    summary="Checkmate the other king. Any UCI engine can play, and a starter only has to pick a legal move.",
    other_names=("UCI chess",),
    folder=Path(__file__).parent,
    rules_version=1,
    style="program",
    seats=range(2, 3),
    settings=ChessSettings,
    referee=referee,
    option_trial=option_trial,
    book_reader=READER,
    lists_choices=True,
    stages=({"format": "league", "legs": 4, "advance": 8}, {"format": "knockout", "best_of": [2, 4]}),
    seat_seconds=lambda settings: (settings.most_s / 2, settings.most_s),
    demo={
        "settings": {"game_s": 3, "max_plies": 200},
        "stages": [{"format": "league", "advance": 4}, {"format": "knockout", "best_of": [2]}],
    },
    sample_input=(
        "uci\nucinewgame\nisready\n"
        "setoption name CurrentFEN value rnbqkbnr/ppppp1pp/8/5p1Q/4P3/8/PPPP1PPP/RNB1KBNR b KQkq - 1 2\n"
        "setoption name LegalMoves value g7g6\n"
        "position startpos moves e2e4 f7f5 d1h5\ngo wtime 1000 btime 1000 winc 0 binc 0\n"
    ),
    exports={"pgn": to_pgn},
    joinable_exports=("pgn",),
    keeps_commands=lambda settings: settings.keep_engines,
    requirements=(REQUIREMENT,),
)
