"""The words of UCI: what an engine is sent, and what its output amounts to. Unknown lines are ignored."""

import re
from collections.abc import Callable, Collection, Sequence

from games import InvalidMove, Move, Reply
from games.chess.rules import ChessPosition

# In one go: engines load their tables on any of the three, and only a first answer has time to start up.
GREETING = b"uci\nucinewgame\nisready\n"
MAX_OUTPUT_BYTES = 1 << 20  # for one answer, with its `info` lines

# UCI leaves the rules to the engine. One that declares these options has them set before each of its moves.
_AIDS: dict[str, Callable[[ChessPosition], str]] = {
    "CurrentFEN": lambda position: position.fen,
    "LegalMoves": lambda position: " ".join(position.legal_moves()),
}


def _end_of_line(word: bytes) -> Callable[[bytes, bool], int | None]:
    line = re.compile(rb"^[ \t]*%b\b.*\n?" % word, re.M)

    def frame(output: bytes, ended: bool) -> int | None:
        found = line.search(output) if word in output else None
        return found.end() if found and (ended or found[0].endswith(b"\n")) else None

    return frame


_end_of_uciok = _end_of_line(b"uciok")
_end_of_readyok = _end_of_line(b"readyok")
end_of_search = _end_of_line(b"bestmove")


def end_of_greeting(output: bytes, ended: bool) -> int | None:
    uciok = _end_of_uciok(output, ended)
    readyok = _end_of_readyok(output, ended)
    return max(uciok, readyok) if uciok and readyok else None


def read_greeting(output: bytes) -> Reply:
    """The aids that an engine declares. A replay keeps them, so that its input can be made again."""
    declared = {tuple(line.split()[:4]) for line in output.decode(errors="replace").lower().splitlines()}
    return Reply(
        [name for name in _AIDS if ("option", "name", name.lower(), "type") in declared], is_move=False
    )


def check_greeting(aids: Move) -> None:
    if not isinstance(aids, list) or aids != [name for name in _AIDS if name in aids]:
        raise InvalidMove("`uci` is not answered with a move.")


def clock_limit(clocks_s: Sequence[float], increment_s: float) -> str:
    white_ms, black_ms = (max(round(1000 * each), 1) for each in clocks_s)  # to some engines, 0 is no limit
    increment_ms = round(1000 * increment_s)
    return f"wtime {white_ms} btime {black_ms} winc {increment_ms} binc {increment_ms}"


def search_request(position: ChessPosition, aids: Collection[str], limit: str) -> bytes:
    options = "".join(f"setoption name {name} value {_AIDS[name](position)}\n" for name in aids)
    moves = f" moves {' '.join(position.moves)}" if position.moves else ""
    return f"{options}position startpos{moves}\ngo {limit}\n".encode()


def read_search(output: bytes) -> Reply:
    """The best move, with the last score as a note, or else the last `info string`."""
    *infos, last = output.decode(errors="replace").rstrip().split("\n")
    move = "".join(last.split()[1:2]).lower()
    remark = ""
    for words in map(str.split, reversed(infos)):
        if words[:2] == ["info", "string"]:
            remark = remark or " ".join(words[2:])
        elif words[:1] == ["info"] and (score := _score_in(" ".join(words))):
            return Reply(move, score)
    return Reply(move, remark)


def _score_in(info: str) -> str:
    if not (score := re.search(r" score (cp|mate) ([-+]?[0-9]{1,9})\b", info)):
        return ""
    value = int(score[2])
    if score[1] == "cp":
        words = f"{value / 100:+.2f}"
    elif value > 0:
        words = f"mate in {value}"
    else:
        words = f"mated in {abs(value)}"
    if depth := re.search(r" depth ([0-9]{1,9})\b", info):
        words += f" at depth {depth[1]}"
    if line := info.partition(" pv ")[2]:
        words += f": {line}"
    return words
