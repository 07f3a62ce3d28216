"""Opening books: lines of EPD or FEN, or games in PGN.

A match is dealt an opening as its FEN, its moves in SAN and its name, with a bar between them.
"""

import re
from collections.abc import Iterator

from games import BadOpening, BookReader
from games.chess.fen import POSITION, START, checked_fen
from games.chess.rules import BookLine, Opening

MAX_PLIES = 200
_MAX_NAME_CHARS = 100

_REMARK_LINES = r"(?:\s++|[#%;].*+)*+"
_STARTS_AS_PGN = re.compile(_REMARK_LINES + r"(?:[\[{]|1\.|[a-h][1-8](?!\S)|N[a-h][1-8](?!\S))")
_LINE = re.compile(r"^[ \t]*+([^#%;\s].*)", re.M)
_EPD = re.compile(POSITION + r"(?:[ \t]+([0-9]+)(?:[ \t]+([0-9]+))?)?(?![^\s;,])")

_TAG = re.compile(r'\[[ \t]*(\w+)[ \t]*"(.*?)"[ \t]*\](?=[ \t]*(?:$|[\[{;*0-9]))', re.M)
_RESULT = r"(?:1-0|0-1|1/2-1/2|\*)"
_MOVETEXT = rf"[^\[{{;*01\n]++|\{{[^}}]*+\}}?|;.*+|(?!{_RESULT})[01]"
_TAGGED_GAME = rf"(?:\[.*+{_REMARK_LINES})++(?:{_MOVETEXT}|\n)*+"
_BARE_GAME = rf"(?=[^\s\[])(?:{_MOVETEXT}|\n(?![ \t]*1\.[^.]))*+"  # it ends where the next has its move 1
_GAME = re.compile(rf"{_REMARK_LINES}(?:((?:{_TAGGED_GAME}|{_BARE_GAME}){_RESULT}?)|\Z)")
_TOKEN = re.compile(
    rf"(?P<ignored>\{{[^}}]*\}}|;.*|^%.*|\$[0-9]+|{_RESULT}|[0-9]+(?![-0-9])\.*|[.…]+|[!?]+|e\.p\.)"
    r"|[()]|[^\s(){};$!?*]+|\S",
    re.M,
)


def _split(text: str) -> Iterator[tuple[int, str]]:
    if _STARTS_AS_PGN.match(text):
        for game in _GAME.finditer(text):
            if game[1] and not re.fullmatch(r"(?:\{[^}]*\}|\s)*", game[1]):  # a comment between games
                yield game.start(1), game[1]
    else:
        for line in _LINE.finditer(text):
            if not _EPD.match(line[1]):
                raise BadOpening(_not_a_position(line[1]), text.count("\n", 0, line.start()))
            yield line.start(), line[1]


def _not_a_position(line: str) -> str:
    return f"{line.strip()!r:.100} is not a position in EPD or FEN."


def _read(entry: str) -> str:
    found = _EPD.match(entry)
    line, name = _read_epd(found) if found else _read_pgn(entry)
    if line.is_over:
        raise BadOpening("The game is already over in this position.")
    name = "".join(each for each in name[:_MAX_NAME_CHARS] if each.isprintable())
    return f"{line.fen or ''}|{' '.join(line.sans)}|{name}"


def _read_epd(found: re.Match[str]) -> tuple[BookLine, str]:
    operations = found.string[found.end() :]

    def operand(opcode: str, pattern: str) -> str:
        operation = re.search(rf"(?:^|;)\s*{opcode}\s+{pattern}", operations)
        return operation[1] if operation else ""

    if operand("moves", "([a-h][1-8])"):
        raise BadOpening("Moves after a position are not read. Give the position that they lead to, or PGN.")
    quiet_plies = found[5] or operand("hmvc", "([0-9]+)") or "0"
    move_number = found[6] or operand("fmvn", "([0-9]+)") or "1"
    fen = checked_fen(" ".join([*found.group(1, 2, 3, 4), quiet_plies, move_number]))
    return _line_from(fen), operand("id", '"([^"]*)"')


def _line_from(fen: str) -> BookLine:
    return BookLine(None if fen == START else fen)


def _read_pgn(game: str) -> tuple[BookLine, str]:
    tags = {}
    line = BookLine(None)
    end_of_tags = 0
    for tag in _tags_of(game):
        tags[tag[1]] = re.sub(r'\\(["\\])', r"\1", tag[2])
        end_of_tags = tag.end()
        try:
            if tag[1] == "FEN":
                line = _line_from(checked_fen(tag[2]))
            elif tag[1] == "Variant" and tag[2].lower() not in (
                "",
                "standard",
                "normal",
                "chess",
                "from position",
            ):
                raise BadOpening(f"The variant {tag[2]!r:.50} is not played here.")
        except BadOpening as error:
            raise BadOpening(str(error), game.count("\n", 0, tag.start())) from None
    for token in _main_line(game, end_of_tags):
        try:
            if len(line.sans) == MAX_PLIES:
                raise BadOpening(f"The opening is too long: the limit is {MAX_PLIES} plies.")
            line.play(token[0])
        except BadOpening as error:
            raise BadOpening(str(error), game.count("\n", 0, token.start())) from None
    known = {key: value for key, value in tags.items() if value.strip("? ")}
    name = ", ".join(known[key] for key in ("Opening", "Variation") if key in known)
    return line, name or known.get("ECO") or known.get("Eco", "")


_GAP = re.compile(_REMARK_LINES)


def _tags_of(game: str) -> Iterator[re.Match[str]]:
    position = 0
    while game.startswith("[", position):
        if not (tag := _TAG.match(game, position)):
            text = game[position:].partition("\n")[0]
            raise BadOpening(
                f'{text!r:.100} is not a tag like [Event "Test"].', game.count("\n", 0, position)
            )
        yield tag
        gap = _GAP.match(game, tag.end())
        assert gap
        position = gap.end()


def _main_line(game: str, start: int) -> Iterator[re.Match[str]]:
    """The moves of a game, without its variations, comments and numbers."""
    depth = 0
    for token in _TOKEN.finditer(game, start):
        if token["ignored"]:
            continue
        if token[0] == "{":
            raise BadOpening("A comment is never closed.", game.count("\n", 0, token.start()))
        if token[0] == "(":
            depth += 1
        elif token[0] == ")" and depth:
            depth -= 1
        elif not depth:
            yield token
    if depth:
        raise BadOpening("A variation of this game is never closed.")


def opening_of(dealt: str) -> Opening:
    """The opening that a match was dealt. It is checked again, since a replay can come from anyone."""
    fen, _, rest = dealt.partition("|")
    sans, _, name = rest.partition("|")
    line = BookLine(checked_fen(fen) if fen else None)
    moves = tuple(line.play_and_name(san) for san in sans.split()[:MAX_PLIES])
    if line.is_over:
        raise BadOpening("The game is already over in this position.")
    return Opening(name, moves, line.fen)


READER = BookReader(split=_split, read=_read)
