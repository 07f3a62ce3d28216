"""OpenSpiel's games, as `openspiel.NAME`, and the import of OpenSpiel, which chess needs too.

catalogue.py   which games are available; this needs no OpenSpiel
adapter.py     makes a `Game` of one, with its rule page and house bots
parameters.py  the settings, and OpenSpiel's game for them
referee.py     plays, with all chance from our seed
views.py       what a seat is told
frames.py      what a replay shows, to whom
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
