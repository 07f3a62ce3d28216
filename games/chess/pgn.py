"""A game in Portable Game Notation, made from its frames."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from games.chess.uci import evaluation_in

_MAX_TAG_CHARS, _MAX_LINE_CHARS = 255, 79  # the standard's
_SIDES = ("White", "Black")
_RESULTS = {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}  # by White's score
_ENDINGS = {  # the Termination tag, and the last comment
    "checkmate": ("normal", "{side} mates"),
    "stalemate": ("normal", "Stalemate"),
    "repetition": ("normal", "Threefold repetition"),
    "fifty_moves": ("normal", "Fifty moves without a capture or a pawn move"),
    "insufficient_material": ("normal", "Insufficient material"),
    "max_plies": ("adjudication", "The limit on moves is reached"),
    "timeout": ("time forfeit", "{side} runs out of time"),
    "invalid_move": ("rules infraction", "{side} makes an illegal move"),
}
_OTHER_ENDING = ("abandoned", "{side} makes no move: {verdict}")


def to_pgn(replay: Mapping[str, Any]) -> str:
    settings = replay["settings"]
    frames = replay["frames"]
    first = frames[0]
    last = frames[-1]
    termination, remark = _ENDINGS.get(last["ending"], _OTHER_ENDING)
    remark = remark.format(side=_SIDES[last["seat"]], verdict=last["ending"].replace("_", " "))
    tags = {  # the seven that every game has, and then the others in the order of their names
        "Event": replay["event"] or "?",
        "Site": replay["site"] or "?",
        "Date": replay["date"].replace("-", ".") or "????.??.??",
        "Round": replay["round"] or "-",
        "White": replay["names"][0],
        "Black": replay["names"][1],
        "Result": _RESULTS[last["scores"][0]],
    }
    further = {
        "FEN": first.get("fen"),
        "Opening": next((frame["opening"] for frame in frames if "opening" in frame), None),
        "PlyCount": str(sum("san" in frame for frame in frames)),
        "SetUp": "1" if "fen" in first else None,
        "Stage": replay["stage"],
        "Termination": termination,
        "TimeControl": _time_control(settings["game_s"], settings["increment_s"]),
    }
    tags |= {name: text for name, text in further.items() if text}
    lines = [""]
    for token in (*_movetext(frames, replay["notes"]), f"{{{remark}}}", tags["Result"]):
        if len(lines[-1]) + len(token) >= _MAX_LINE_CHARS:
            lines.append("")
        lines[-1] = f"{lines[-1]} {token}".lstrip()
    return "\n".join([*(f'[{name} "{_escaped(text)}"]' for name, text in tags.items()), "", *lines, "", ""])


def _time_control(game_s: float, increment_s: float) -> str:
    return f"{game_s:g}+{increment_s:g}" if increment_s else f"{game_s:g}"


def _escaped(text: str) -> str:
    """A tag's text, in which a name cannot end the tag or the line."""
    printable = "".join(each if each.isprintable() else " " for each in text[:_MAX_TAG_CHARS])
    return printable.replace("\\", "\\\\").replace('"', '\\"')


def _movetext(frames: Sequence[Mapping[str, Any]], notes: Sequence[Mapping[str, str]]) -> Iterator[str]:
    number = int(frames[0]["fen"].split()[5]) if "fen" in frames[0] else 1
    for frame, by_seat in zip(frames, notes, strict=True):
        if "san" not in frame:
            continue
        seat = frame["seat"]
        dots = "..." if seat else "."  # after a comment, Black's move needs its number too
        yield f"{number}{dots} {frame['san']} {{{_comment(frame, by_seat.get(str(seat), ''))}}}"
        if seat:
            number += 1


def _comment(ply: Mapping[str, Any], note: str) -> str:
    """A move's comment, as cutechess and fastchess write it. Of a bot's own words, it has only numbers."""
    if "opening" in ply:
        return "book"
    spent_ms = ply.get("spent_ms", 0)  # the stored frames of an older game by hand have none
    return f"{evaluation_in(note)} {spent_ms / 1000:.3f}s".lstrip()
