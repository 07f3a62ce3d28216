"""The words of UCI: what an engine is sent, and what its output amounts to. Unknown lines are ignored."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from games import BotOption, InvalidMove, Move, Reply
from games.chess.rules import ChessPosition
from games.options import name_meant

# In one go: engines load their tables on any of the three, and only a first answer has time to start up.
GREETING = b"uci\nucinewgame\nisready\n"
MAX_OUTPUT_BYTES = 1 << 20  # for one answer, with its `info` lines

# UCI leaves the rules to the engine. One that declares these options has them set before each of its moves.
_AIDS: dict[str, Callable[[ChessPosition], str]] = {
    "CurrentFEN": lambda position: position.fen,
    "LegalMoves": lambda position: " ".join(position.legal_moves()),
}
_OPTION = re.compile(r"option name (.+?) type(?: (\w+)(.*))?", re.I)
_SCORE_NOTE = re.compile(
    r"(?:(?P<pawns>[-+][0-9]+\.[0-9]{2})|(?P<mate>mated?) in (?P<moves>[0-9]+))"
    r"(?: at depth (?P<depth>[0-9]+))?(?:: |$)"
)


def _end_of_line(word: bytes) -> Callable[[bytes, bool], int | None]:
    line = re.compile(rb"^[ \t]*%b\b.*\n?" % word, re.M)

    def frame(output: bytes, ended: bool) -> int | None:
        found = line.search(output) if word in output else None
        return found.end() if found and (ended or found[0].endswith(b"\n")) else None

    return frame


_end_of_uciok = _end_of_line(b"uciok")
end_of_readyok = _end_of_line(b"readyok")
end_of_search = _end_of_line(b"bestmove")


def end_of_greeting(output: bytes, ended: bool) -> int | None:
    uciok = _end_of_uciok(output, ended)
    readyok = end_of_readyok(output, ended)
    return max(uciok, readyok) if uciok and readyok else None


def _declared_in(greeting: bytes) -> list[BotOption]:
    lines = (" ".join(line.split()) for line in greeting.decode(errors="replace").splitlines())
    return [_option_of(*found.groups("")) for found in map(_OPTION.fullmatch, lines) if found]


def _option_of(name: str, kind: str, details: str) -> BotOption:
    if name.lower() == "uci_chess960":  # the engine would name its castling otherwise, and lose by that
        return BotOption(name, choices=("false",))
    match kind.lower():
        case "check":
            return BotOption(name, choices=("true", "false"))
        case "button":
            return BotOption(name, choices=("",))
        case "combo":
            return BotOption(name, choices=tuple(re.findall(" var (.+?)(?= var | default |$)", details)))
        case "spin":
            least, most = (
                re.search(rf" {word} ([-+]?[0-9]{{1,18}})(?!\S)", details) for word in ("min", "max")
            )
            return BotOption(name, (int(least[1]), int(most[1])) if least and most else None)
    return BotOption(name)


def own_options(greeting: bytes) -> list[BotOption]:
    """The options that an engine declares, without the aids."""
    aids = [name.lower() for name in _AIDS]
    return [each for each in _declared_in(greeting) if each.name.lower() not in aids]


def read_greeting(output: bytes, params: Mapping[str, str]) -> Reply:
    """The names of the aids that an engine declares, and of the options that its parameters stand for.

    A replay keeps them, so that the engine's input can be made again.
    """
    declared = {each.name.lower() for each in _declared_in(output)}
    aids = [name for name in _AIDS if name.lower() in declared]
    return Reply([*aids, *values_for([each.name for each in own_options(output)], params)], is_move=False)


def check_greeting(names: Move, params: Mapping[str, str]) -> None:
    is_list = isinstance(names, list) and all(isinstance(each, str) for each in names)
    if not is_list or names != [*(name for name in _AIDS if name in names), *values_for(names, params)]:
        raise InvalidMove("`uci` is not answered with a move.")


def values_for(names: Sequence[str], params: Mapping[str, str]) -> dict[str, str]:
    """The values that the parameters give to these options, by name. The aids take none."""
    own = [name for name in names if name not in _AIDS]
    return {name: value for key, value in params.items() if (name := name_meant(key, own))}


def options_request(values: Mapping[str, str]) -> bytes:
    options = "".join(_setoption(name, value) for name, value in values.items())
    return f"{options}ucinewgame\nisready\n".encode()


def _setoption(name: str, value: str) -> str:
    if value.lower() in ("true", "false"):  # engines take these only in small letters
        value = value.lower()
    return f"setoption name {name} value {value}\n" if value else f"setoption name {name}\n"


def read_readyok(output: bytes) -> Reply:
    return Reply("readyok", is_move=False)


def check_readyok(move: Move) -> None:
    if move != "readyok":
        raise InvalidMove("`isready` is not answered with a move.")


def clock_limit(clocks_s: Sequence[float], increment_s: float) -> str:
    white_ms, black_ms = (max(round(1000 * each), 1) for each in clocks_s)  # to some engines, 0 is no limit
    increment_ms = round(1000 * increment_s)
    return f"wtime {white_ms} btime {black_ms} winc {increment_ms} binc {increment_ms}"


def search_request(position: ChessPosition, declared: Collection[str], limit: str) -> bytes:
    options = "".join(_setoption(name, aid(position)) for name, aid in _AIDS.items() if name in declared)
    moves = f" moves {' '.join(position.moves)}" if position.moves else ""
    start = f"fen {position.first_fen}" if position.first_fen else "startpos"
    return f"{options}position {start}{moves}\ngo {limit}\n".encode()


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
    if re.search(r" multipv (?!1\b)", info):  # a worse move's
        return ""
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


def evaluation_in(note: str) -> str:
    """The score and the depth in a note from `read_search`, as cutechess writes them: +0.25/12 or -M4/30."""
    if not (found := _SCORE_NOTE.match(note)):
        return ""
    if found["pawns"]:
        score = "0.00" if found["pawns"] == "+0.00" else found["pawns"]
    elif found["mate"] == "mate":  # counted in plies
        score = f"+M{max(2 * int(found['moves']) - 1, 0)}"
    else:
        score = f"-M{2 * int(found['moves'])}"
    return f"{score}/{found['depth'] or 0}"
