"""How a format is shown to an audience. A view is the JSON that web/static/show/scenes.js draws."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from judge.formats.values import Column, Fixture, Row, Score

View: TypeAlias = dict[str, Any]
Namer: TypeAlias = Callable[[int], str]  # from a player to its bot's name

_PLACES_PER_SCREEN = 10


class Scene(NamedTuple):
    """One thing that is revealed, such as a place or a tie. Its beats: `opening`, the matches, `closing`.

    No view may depend on a later scene, nor change with a ruling once the hall has seen it.
    """

    id: str  # the id is stored, so it names the place or the tie and never a position in a list
    section: str  # Skip goes to the end of it
    closing: Callable[[], View]
    opening: Callable[[], View] | None = None
    matches: Sequence[Fixture] = ()
    during: Callable[[Sequence[Score]], View] | None = None  # beside a match, given the earlier ones' results
    is_abandoned: bool = False  # the scene's matches no longer count, so they stop where the hall left them


def place_id(player: int) -> str:
    return f"Place of {player}"


def place_view(row: Row, columns: Sequence[Column], name: Namer) -> View:
    figures = [f"{each.text(row.figures)} {each.title.lower()}" for each in columns[:1]]
    return {"rank": row.rank, "name": name(row.player), "figure": "".join(figures)}


def place_scenes(rows: Sequence[Row], columns: Sequence[Column], name: Namer) -> list[Scene]:
    """A scene for each place, from the last up."""

    def view(index: int) -> View:
        hidden = (rows[index].rank - 1) % _PLACES_PER_SCREEN
        on_screen = [
            row for row in rows[index : index + _PLACES_PER_SCREEN] if _screen(row) == _screen(rows[index])
        ]
        return {
            "kind": "places",
            "hidden": hidden,
            "places": [place_view(row, columns, name) for row in on_screen],
        }

    return [
        Scene(place_id(row.player), _screen(row), partial(view, index)) for index, row in enumerate(rows)
    ][::-1]


def _screen(row: Row) -> str:
    return f"Screen {(row.rank - 1) // _PLACES_PER_SCREEN}"
