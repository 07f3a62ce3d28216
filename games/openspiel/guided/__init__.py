"""The guided games, a folder each. ../guide.py says what is in one."""

from functools import cache
from importlib import import_module
from pathlib import Path

from games.openspiel.guide import Guide
from games.openspiel.parameters import SpielSettings, changes_in


def folder_of(name: str) -> Path:
    """A game's folder. A package's name cannot begin with a digit."""
    return Path(__file__).with_name(f"game_{name}" if name[0].isdigit() else name)


@cache
def guide_of(name: str) -> type[Guide] | None:
    folder = folder_of(name)
    if not (folder / "rules.md").is_file():
        return None
    guide: type[Guide] = import_module(f"{__name__}.{folder.name}").GUIDE
    return guide


def guide_under(settings: SpielSettings) -> type[Guide] | None:
    """A game's guide, unless the parameters make it another game, such as Gomoku in 3D."""
    guide = guide_of(settings.game)
    return None if guide and changes_in(settings).keys() & set(guide.variant_parameters) else guide
