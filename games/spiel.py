"""OpenSpiel, which only the `openspiel` extra installs."""

from typing import Any

from games.game import UnknownGame

REQUIREMENT = "open-spiel==2.0.2"  # the extra's


def import_pyspiel() -> Any:
    """The module `pyspiel`. Without it, the game that asks cannot be loaded."""
    try:
        import pyspiel
    except ImportError as error:
        raise UnknownGame(
            f"This game needs OpenSpiel. Install it beside judge: pip install {REQUIREMENT}"
        ) from error
    return pyspiel
