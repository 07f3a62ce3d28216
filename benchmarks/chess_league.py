"""Games between two Stockfishes on one core, all counted, against a bare UCI loop that keeps its engines.

Both play the very same games. `python -m benchmarks.chess_league 10` plays ten.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tools import timed_judge, use_one_core
from games import load_game
from games.chess.openings import opening_for
from games.spiel import import_pyspiel
from judge.formats.league import League
from judge.matches.bots import read_argument
from judge.work.tournament import Tournament

STOCKFISH = "/usr/games/stockfish"
NODES = (1000, 2000)  # White's and Black's
SEED, MAX_PLIES = 1, 600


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
    game, league = load_game("chess"), League(legs=games)
    field = Tournament(game, {}, [read_argument(game, f"cmd:{STOCKFISH}")[1]] * 2, league, SEED).field
    return [opening_for(league.seed_of(field, fixture)).moves for fixture in league.fixtures(field, {})]


def play_bare(openings: list[tuple[str, ...]]) -> int:
    """Returns the number of answers. The rules are asked only whether a game is over."""
    chess, engines, answers = import_pyspiel().load_game("chess"), [Engine(), Engine()], 0
    for opening in openings:
        state, moves = chess.new_initial_state(), list(opening)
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


def start_up_s(times: int = 10) -> float:
    """What an engine's own start costs, which judge pays twice a game and the loop twice in all."""
    started = cpu_s()
    for _ in range(times):
        Engine().close()
    return (cpu_s() - started) / times


def main(games: int) -> None:
    use_one_core()
    openings, starts_s = league_openings(games), 2 * (games - 1) * start_up_s()
    started, started_cpu_s = time.perf_counter(), cpu_s()
    answers = play_bare(openings)
    bare_s, bare_cpu_s = time.perf_counter() - started, cpu_s() - started_cpu_s
    print(f"bare loop {bare_s:6.1f} s  {bare_cpu_s:6.1f} CPU s  ({games} games, {answers:,} answers)")

    settings = {"nodes": NODES[0], "black_nodes": NODES[1], "max_plies": MAX_PLIES}
    options = ["--legs", games, "--seed", SEED, "--jobs", 1, *(f"--set={k}={v}" for k, v in settings.items())]
    started_cpu_s = cpu_s()
    with tempfile.TemporaryDirectory() as folder:
        league, judge_s = timed_judge(Path(folder), "league", "chess", *[f"cmd:{STOCKFISH}"] * 2, *options)
    judge_cpu_s = cpu_s() - started_cpu_s
    assert (league["matches"], league["moves"]) == (games, answers), "The two played different games."
    print(
        f"judge     {judge_s:6.1f} s  {judge_cpu_s:6.1f} CPU s  (about {starts_s:.1f} to start engines anew)"
    )
    print(f"ratio     {judge_s / bare_s:6.2f}    {judge_cpu_s / bare_cpu_s:6.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
