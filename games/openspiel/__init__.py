"""OpenSpiel's games, as `openspiel.NAME`, and the import of OpenSpiel, which chess needs too.

catalogue.py        which games are available; this needs no OpenSpiel
adapter.py          makes a `Game` of one, with its house bots
parameters.py       the settings, and OpenSpiel's game for them
referee.py          plays, with all chance from our seed
views.py            the engine's text for a seat, less what the rules keep from it
narrator.py         what the referee needs in order to tell more, and to show the game
examples.py         a position for a rule page

A guided game has a folder in guided/:

guide.py            what such a folder declares
guided_narrator.py  its `state` and its frames
guided_page.py      its rule page

Any other has the engine's raw text:

readable.py         its `view`
moves.py            the names of its moves, and who may know of each
frames.py           its narrator
raw_page.py         its rule page
"""

from typing import Any

from games.game import UnknownGame

REQUIREMENT = "open-spiel==2.0.2"  # as the `openspiel` extra has it


def import_pyspiel() -> Any:
    """OpenSpiel's module, which only the extra installs. Without it, the game that asks cannot be loaded."""
    try:
        import pyspiel
    except ImportError as error:
        raise UnknownGame(
            f"This game needs OpenSpiel. Install it beside judge: pip install {REQUIREMENT}"
        ) from error
    return pyspiel
