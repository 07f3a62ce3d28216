"""Makes a game folder of somebody else's game, for `judge new-game --from KIND:WHAT`.

Each subpackage is the template for one kind of source, and is found by its name. It has:

    WHAT    what follows the colon, as the help shows it, such as "ENV"
    fill    a function of a `GameDraft` and that text, which writes the game
    files/  our own referee, driver and viewer for that kind, which `fill` copies

What the templates of one-seat contests share is in solo_games.

Nothing else in judge knows these kinds: what they write is a game folder like any other.
"""

import pkgutil
import shutil
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from judge.errors import InputError
from judge.importing.game_draft import GameDraft


class SourceTemplate(Protocol):
    WHAT: str
    fill: Callable[[GameDraft, str], None]


def templates() -> dict[str, SourceTemplate]:
    kinds = [each.name for each in pkgutil.iter_modules(__path__) if each.ispkg]
    return {kind: cast(SourceTemplate, import_module(f"{__name__}.{kind}")) for kind in kinds}


def write_game(
    name: str, folder: Path, source: str, tell: Callable[[str], None], libraries: Path | None = None
) -> list[str]:
    """Writes a game into a folder that is missing or empty. Returns what its organizer still has to do.

    If that fails, the folder is left as it was.
    """
    kind, _, what = source.partition(":")
    known = templates()
    template = known.get(kind.lower())
    if not template or not what.strip():
        forms = ", ".join(f"{kind}:{each.WHAT}" for kind, each in known.items())
        raise InputError(f"{source!r:.100} is not a source of games. Use one of: {forms}.")
    try:
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder.absolute().parent) as unfinished:
            draft = GameDraft(name, Path(unfinished), tell, libraries)
            template.fill(draft, what.strip())
            folder.mkdir(exist_ok=True)
            for path in draft.folder.iterdir():
                shutil.move(path, folder)
    except OSError as error:
        raise InputError(f"{folder} could not be made: {error}.") from error
    return draft.left_to_do
