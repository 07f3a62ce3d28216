"""Games between two Stockfishes on one core, all counted, against a bare UCI loop that keeps its engines.

Both play the very same games. `python -m benchmarks.games.chess_league 10` plays ten.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.tools import timed_judge, use_one_core
from games import load_game
from games.chess.rules import opening_for
from games.openspiel import import_pyspiel
from judge.formats.league import League
from judge.matches.bots.admitting import read_bot
from judge.work.tournament import Tournament

STOCKFISH = "/usr/games/stockfish"
NODES = (1000, 2000)  # White's and Black's
SEED = 1
MAX_PLIES = 600


class Engine:
    def __init__(self) -> None:
        self.process = subprocess.Popen([STOCKFISH], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask("uci\n", b"uciok")

    def ask(self, text: str, last_word: bytes) -> bytes:
        os.write(self.process.stdin.fileno(), text.encode())
        return next(line for line in self.process.stdout if line.startswith(last_word))

    def close(self) -> None:
        self.process.communicate(b"quit\n")


def league_openings(games: int) -> list[tuple[str, ...]]:
    game = load_game("chess")
    league = League(legs=games)
    field = Tournament(game, {}, [read_bot(game, f"cmd:{STOCKFISH}")] * 2, league, SEED).field
    return [opening_for(league.seed_of(field, fixture)).moves for fixture in league.fixtures(field, {})]


def play_bare(openings: list[tuple[str, ...]]) -> int:
    """Returns the number of answers. The rules are asked only whether a game is over."""
    chess = import_pyspiel().load_game("chess")
    engines = [Engine(), Engine()]
    answers = 0
    for opening in openings:
        state = chess.new_initial_state()
        moves = list(opening)
        for move in moves:
            state.apply_action(state.parse_move_to_action(move))
        for engine in engines:
            engine.ask("ucinewgame\nisready\n", b"readyok")
        while not state.is_terminal() and len(moves) < MAX_PLIES:
            side = len(moves) % 2
            request = f"position startpos moves {' '.join(moves)}\ngo nodes {NODES[side]}\n"
            moves.append(engines[side].ask(request, b"bestmove").split()[1].decode())
            state.apply_action(state.parse_move_to_action(moves[-1]))
        answers += len(engines) + len(moves) - len(opening)
    for engine in engines:
        engine.close()
    return answers


def cpu_s() -> float:
    """Of this process and of all that it has waited for."""
    return sum(os.times()[:4])


def play_judged(games: int, keep_engines: str) -> int:
    """Returns the number of answers."""
    settings = {
        "nodes": NODES[0],
        "black_nodes": NODES[1],
        "max_plies": MAX_PLIES,
        "keep_engines": keep_engines,
    }
    options = [f"--set={key}={value}" for key, value in settings.items()]
    options += [f"--legs={games}", f"--seed={SEED}", "--jobs=1"]
    with tempfile.TemporaryDirectory() as folder:
        return timed_judge(Path(folder), "league", "chess", *[f"cmd:{STOCKFISH}"] * 2, *options)[0]["moves"]


def measured(play: Callable[[], int]) -> tuple[int, float, float]:
    """The answers, the wall seconds and the CPU seconds."""
    started = time.perf_counter()
    started_cpu_s = cpu_s()
    return play(), time.perf_counter() - started, cpu_s() - started_cpu_s


def main(games: int) -> None:
    use_one_core()
    answers, bare_s, bare_cpu_s = measured(partial(play_bare, league_openings(games)))
    print(
        f"bare loop            {bare_s:5.1f} s  {bare_cpu_s:5.1f} CPU s  ({games} games, {answers:,} answers)"
    )
    for title, keep_engines in (("judge, engines kept", "true"), ("judge, started anew", "false")):
        judged, wall_s, used_s = measured(partial(play_judged, games, keep_engines))
        assert judged == answers, "judge played other games than the bare loop."
        ratios = f"{wall_s / bare_s:.2f} times as long, {used_s / bare_cpu_s:.2f} times the CPU"
        print(f"{title}  {wall_s:5.1f} s  {used_s:5.1f} CPU s  {ratios}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
