"""A game in Portable Game Notation, made from its frames."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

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
    last = replay["frames"][-1]
    plies = [frame for frame in replay["frames"] if "san" in frame]
    termination, remark = _ENDINGS.get(last["ending"], _OTHER_ENDING)
    remark = remark.format(side=_SIDES[last["seat"]], verdict=last["ending"].replace("_", " "))
    tags = {
        "Event": "?",
        "Site": "?",
        "Date": "????.??.??",
        "Round": "?",
        "White": replay["names"][0],
        "Black": replay["names"][1],
        "Result": _RESULTS[last["scores"][0]],
        **({"Opening": plies[0]["opening"]} if plies and "opening" in plies[0] else {}),
        "PlyCount": str(len(plies)),
        "Termination": termination,
        "TimeControl": _time_control(settings["game_s"], settings["increment_s"]),
    }
    lines = [""]
    for token in (*_movetext(plies), f"{{{remark}}}", tags["Result"]):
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


def _movetext(plies: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for index, ply in enumerate(plies):
        number = f"{index // 2 + 1}{'...' if index % 2 else '.'}"
        if "opening" in ply:
            yield ply["san"] if index % 2 else f"{number} {ply['san']}"
        else:  # after a comment, Black's move needs its number too
            minutes, ms = divmod(ply["clocks_ms"][ply["seat"]], 60_000)
            yield f"{number} {ply['san']} {{[%clk {minutes // 60}:{minutes % 60:02}:{ms / 1000:06.3f}]}}"
