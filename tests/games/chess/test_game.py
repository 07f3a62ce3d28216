"""Whole games in the sandbox: real engines, the words of UCI, clocks and faults."""

import pytest

from games.chess import uci
from judge.matches import replays
from tests.support import judge, judge_json, play, verdicts

STOCKFISH = "cmd:stockfish"


def engine(on_go):
    """An engine that logs what it is sent, and runs this line of Python for each `go`."""
    source = f"""
import sys, time
for line in sys.stdin:
    print(line, end="", file=sys.stderr, flush=True)
    if line == "uci\\n": print("id name Test\\nuciok", flush=True)
    if line == "isready\\n": print("readyok", flush=True)
    if line.startswith("position"): plies = len(line.split()[3:])
    if line.startswith("go"):
        {on_go}
"""
    return "engine.py", source


def playing(moves):
    return engine(f"print('bestmove', {moves.split()}[plies], flush=True)")


FOOLS_MATE = playing("f2f3 e7e5 g2g4 d8h4")


def frames_of(result):
    return replays.watch(replays.unpack(result.replay)).frames


def test_stockfish_mates_from_either_side_on_the_clock(tmp_path):
    for seat, bots in enumerate([(STOCKFISH, "house:random"), ("house:random", STOCKFISH)]):
        path = tmp_path / f"{seat}.replay"
        seats = judge_json("play", "chess", *bots, "--seed", 1, "--set", "game_s=3", "--replay", path)[
            "seats"
        ]
        assert (seats[seat]["score"], [each["faults"] for each in seats]) == (1, [[], []])
        assert judge_json("verify", path)["ok"]


def test_stockfish_repeats_its_game_on_nodes_and_wins_with_more(arena):
    first, second = (play(arena, "chess", STOCKFISH, STOCKFISH, nodes=20, black_nodes=5000) for _ in range(2))
    assert replays.unpack(first.replay).moves == replays.unpack(second.replay).moves
    assert (first.scores, frames_of(first)[-1]["ending"]) == ((0, 1), "checkmate")
    assert first.seats[1].notes[first.seats[1].moves].startswith("mate in 1")


def test_each_seat_is_sent_its_own_nodes_and_no_option_that_it_lacks(arena):
    result = play(arena, "chess", FOOLS_MATE, FOOLS_MATE, nodes=1000, black_nodes=2000, openings=False)
    assert result.scores == (0, 1)
    assert result.seats[0].log == (
        "uci\nucinewgame\nisready\nposition startpos\ngo nodes 1000\n"
        "position startpos moves f2f3 e7e5\ngo nodes 1000\nquit\n"
    )
    assert result.seats[1].log.count("go nodes 2000\n") == 2


def test_a_clock_loses_what_was_thought_and_gains_the_increment(arena):
    thinks = "end = time.process_time() + 0.2\n        while time.process_time() < end: pass\n        "
    white = engine(thinks + "print('bestmove', 'g2g4' if plies else 'f2f3', flush=True)")
    result = play(arena, "chess", white, FOOLS_MATE, game_s=30, increment_s=2, openings=False)
    first, second = (line.split() for line in result.seats[0].log.splitlines() if line.startswith("go"))
    assert " ".join(first) == "go wtime 30000 btime 30000 winc 2000 binc 2000"
    assert 30_000 < int(second[2]) <= 31_800 < int(second[4]) <= 32_000
    assert frames_of(result)[2]["clocks_ms"] == [int(second[2]), int(second[4])]


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("bot", "verdict", "words"),
    [
        (engine("print('bestmove e2e5', flush=True)"), "invalid_move", "It played 'e2e5' in the position"),
        (engine("print('bestmove', flush=True)"), "invalid_move", "The legal moves were a"),
        (engine("1 / 0"), "crash", "ZeroDivisionError"),
        (engine("while True: pass"), "timeout", "CPU time"),
        (engine("time.sleep(600)"), "idle", "without answering"),
        (engine("while True: print('info string', 'x' * 9999)"), "output_limit", "1,048,576 bytes"),
        (("engine.py", "print('hello')"), "crash", "before answering"),
    ],
    ids=["illegal", "empty", "crashes", "loops", "sleeps", "floods", "no UCI"],
)
def test_a_fault_loses_the_game(arena, seat, bot, verdict, words):
    bots = ["house:random", bot] if seat else [bot, "house:random"]
    result = play(arena, "chess", *bots, game_s=0.5)
    assert (result.scores[seat], result.scores[1 - seat], verdicts(result, seat)) == (0, 1, [verdict])
    assert words in result.seats[seat].faults[0].detail
    assert frames_of(result)[-1]["ending"] == verdict
    assert replays.first_flaw(replays.unpack(result.replay)) is None


@pytest.mark.parametrize(
    ("moves", "ending"),
    [
        ("g1f3 g8f6 f3g1 f6g8 " * 2, "repetition"),
        (
            "e2e3 a7a5 d1h5 a8a6 h5a5 h7h5 h2h4 a6h6 a5c7 f7f6 c7d7 e8f7 d7b7 d8d3 b7b8 d3h7 b8c8 f7g6 c8e6",
            "stalemate",
        ),
        (
            " ".join(f"{file}2{file}3 {file}7{file}6 {file}3{file}4 {file}6{file}5" for file in "acegh"),
            "max_plies",
        ),
    ],
)
def test_a_draw_is_half_a_point_each(arena, moves, ending):
    result = play(arena, "chess", playing(moves), playing(moves), openings=False, max_plies=20)
    assert (result.scores, result.ranks, frames_of(result)[-1]["ending"]) == ((0.5, 0.5), (1, 1), ending)


def test_running_out_of_time_against_a_bare_king_is_a_draw(arena):
    for seed in range(200):
        game = replays.unpack(play(arena, "chess", "house:random", "house:random", seed=seed).replay)
        frames = replays.watch(game).frames
        if bare := [
            at
            for at, each in enumerate(frames)
            if each.get("turn") == 0 and not set(each["board"]) & set("pnbrq")
        ]:
            break
    moves = " ".join(frame["move"] for frame in frames[1 : bare[0] + 1])
    stalls = engine(
        f"while plies == {bare[0]}: pass\n        print('bestmove', {moves.split()}[plies], flush=True)"
    )
    result = play(arena, "chess", stalls, playing(moves), openings=False, game_s=1)
    assert (result.scores, verdicts(result)) == ((0.5, 0.5), ["timeout"])


@pytest.mark.parametrize(
    ("output", "move", "note"),
    [
        (b"bestmove e2e4 ponder e7e5\r\n", "e2e4", ""),
        (b"  bestmove\tA7A8Q\n", "a7a8q", ""),
        (b"info string bestmove a2a3\nbestmove e2e4\n", "e2e4", "bestmove a2a3"),
        (
            b"info depth 3 score cp -25 pv e2e4 e7e5\ninfo nodes 9\nbestmove e2e4\n",
            "e2e4",
            "-0.25 at depth 3: e2e4 e7e5",
        ),
        (b"\xff\ninfo score mate -2\nbestmove e2e4\n", "e2e4", "mated in 2"),
    ],
)
def test_an_answer_is_read_however_it_is_spaced_or_cut(output, move, note):
    assert [uci.end_of_search(output[:cut], False) for cut in range(len(output))] == [None] * len(output)
    assert uci.end_of_search(output + b"info", False) == len(output)
    reply = uci.read_search(output)
    assert (reply.move, reply.note) == (move, note)


def test_a_setting_out_of_range_is_named():
    done = judge("play", "chess", "house:random", "house:random", "--set", "nodes=0", status=2)
    assert "nodes" in done.stderr
