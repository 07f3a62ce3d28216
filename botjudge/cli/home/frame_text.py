"""A frame of the plain viewer as text. docs/pictures-of-games.md has the frames' format."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct, field

_Label = str | int | float


class _Card(Struct):
    face: _Label | None = None
    note: _Label | None = None


class _CardGroup(Struct):
    seat: int | None = None
    label: _Label | None = None
    cards: list[_Card | _Label | None] | None = None
    note: _Label | None = None
    controls: bool | None = None


class _TrackPlace(Struct):
    count: int | None = None
    seat: int | None = None
    label: _Label | None = None


class _GridLine(Struct):
    start: tuple[float, float] = field(name="from")
    end: tuple[float, float] = field(name="to")
    seat: int | None = None


def frame_as_text(frame: Any, names: Sequence[str]) -> tuple[str, str]:
    """A frame's caption and its picture. Either may be empty."""
    if isinstance(frame, str):
        return "", frame
    if not isinstance(frame, dict):
        return "", ""
    names = [name if names.count(name) == 1 else f"{name} ({seat})" for seat, name in enumerate(names, 1)]
    caption, text = (frame[key] if isinstance(frame.get(key), str) else "" for key in ("caption", "text"))
    grid = _grid_lines(frame)
    if len(text.splitlines()) >= len(grid):  # the text is itself a picture of the board
        grid = []
    lines = [*grid, *_table_lines(frame, names), *_track_lines(frame), *_note_lines(frame, names)]
    by_seat = {str(seat): name for seat, name in enumerate(names)}
    caption = re.sub(r"\{(\d+)\}", lambda found: by_seat.get(found[1], found[0]), caption)
    return caption, "\n".join([*lines, *text.splitlines()])


def _read(frame: dict[str, Any], key: str, kind: Any) -> list[Any]:
    """A list in a frame. It is empty if the game uses that key for something of its own."""
    with suppress(msgspec.ValidationError):
        return list(msgspec.convert(frame.get(key), kind))
    return []


def _table_lines(frame: dict[str, Any], names: Sequence[str]) -> list[str]:
    lines = []
    for groups in _read(frame, "table", list[list[_CardGroup]]):
        for group in (each for each in groups if not each.controls):
            title = dict(enumerate(names)).get(group.seat, group.label or "")
            cards = " ".join(map(_card_as_text, group.cards or ()))
            parts = [f"{title}:" if title and cards else title, cards, group.note and f"({group.note})"]
            lines.append(" ".join(map(str, filter(None, parts))))
    return lines


def _card_as_text(card: _Card | _Label | None) -> str:
    if not isinstance(card, _Card):
        card = _Card(card)
    face = "?" if card.face is None else card.face
    return f"[{face}|{card.note}]" if card.note else f"[{face}]"


def _track_lines(frame: dict[str, Any]) -> list[str]:
    """Labels, the upper places, the lower places and their labels. An x is seat 0's, and an o seat 1's."""
    columns: list[list[_TrackPlace]] = list(filter(None, _read(frame, "track", list[list[_TrackPlace]])))
    if not columns:
        return []

    def content(place: _TrackPlace) -> str:
        owner = {0: "x", 1: "o"}.get(-1 if place.seat is None else place.seat, "")
        return f"{place.count}{owner}" if place.count else "."

    lower = [column[1] if len(column) > 1 else None for column in columns]
    rows = [
        [str(column[0].label or "") for column in columns],
        [content(column[0]) for column in columns],
        [content(place) if place else "" for place in lower],
        [str(place.label or "") if place else "" for place in lower],
    ]
    width = max(len(cell) for row in rows for cell in row)
    lines = [" ".join(cell.rjust(width) for cell in row).rstrip() for row in rows]
    dice = " ".join(map(str, _read(frame, "dice", list[_Label])))
    return [*lines, f"Dice: {dice}"] if dice else lines


def _note_lines(frame: dict[str, Any], names: Sequence[str]) -> list[str]:
    notes = _read(frame, "notes", list[_Label | None])
    return [f"{name}: {note}" for name, note in zip(names, notes, strict=False) if note]


def _with_lines(rows: list[list[str]], lines: Sequence[_GridLine], corner: str) -> list[list[str]]:
    """The squares with room between them, in which the lines that follow their sides are drawn."""
    width = max(map(len, rows), default=0)
    canvas = [[" "] * (2 * width + 1) for _ in range(2 * len(rows) + 1)]
    for row, cells in enumerate(rows):
        canvas[2 * row + 1][1 : 2 * len(cells) : 2] = cells
    for corners in canvas[::2]:
        corners[::2] = [corner] * (width + 1)
    for line in lines:
        (top, bottom), (left, right) = (sorted(pair) for pair in zip(line.start, line.end, strict=True))
        for row, cells in enumerate(canvas):
            if 2 * top <= row <= 2 * bottom and (top == bottom or left == right):
                for column in range(len(cells)):
                    if 2 * left <= column <= 2 * right and (row + column) % 2:
                        cells[column] = "-" if top == bottom else "|"
    return canvas


def _spaced(labels: list[str], at_corners: bool) -> list[str]:
    """Labels for the rows or columns of `_with_lines`."""
    spaced = [part for label in labels for part in (label, "")]
    return spaced if at_corners or not labels else ["", *spaced]


def _grid_lines(frame: dict[str, Any]) -> list[str]:
    grid = frame.get("grid")
    if not isinstance(grid, list) or not all(isinstance(row, str | list) for row in grid):
        return []
    rows = [["." if cell in (None, "") else str(cell) for cell in row] for row in grid]
    row_labels = _labels(frame.get("rows"))
    columns = _labels(frame.get("columns"))
    has_dots = frame.get("kind") == "dots"
    seats_lines = [each for each in _read(frame, "lines", list[_GridLine]) if each.seat is not None]
    if seats_lines or has_dots:
        rows = _with_lines(rows, seats_lines, "+" if has_dots else " ")
        row_labels = _spaced(row_labels, has_dots)
        columns = _spaced(columns, has_dots)
    row_labels += [""] * (len(rows) - len(row_labels))
    if columns:
        rows.insert(0, columns)
        row_labels.insert(0, "")
    width = max((len(cell) for row in rows for cell in row), default=0)
    margin = max(map(len, row_labels), default=0)
    lines = []
    for index, (label, row) in enumerate(zip(row_labels, rows, strict=False)):
        start = f"{label:>{margin}} " if margin else ""
        if frame.get("kind") == "hexes":
            start += " " * (index * (width + 1) // 2)
        lines.append(start + " ".join(cell.rjust(width) for cell in row).rstrip())
    return lines


def _labels(given: Any) -> list[str]:
    return [str(each) for each in given] if isinstance(given, str | list) else []
