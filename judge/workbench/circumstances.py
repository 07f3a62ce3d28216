"""All that can change a local match's result, so that only the very same run is resumed."""

import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from judge.matches.bots.admitting import Bot
from judge.matches.bots.params import paths_in
from judge.workbench.lineup import Lineup
from submissions.builds import installed_program
from submissions.languages import LANGUAGES, is_source
from submissions.sources import COMMAND

_SYSTEM = Path("/usr")
_MAX_FILES = 200_000  # files that are looked at below one folder


def circumstances(lineup: Lineup, bots: Iterable[Bot]) -> object:
    """A run's circumstances, as a value for JSON.

    A digest stands for an upload's files, but not for what it finds on this machine.
    """
    game = lineup.game
    setup = lineup.setup
    # An installed game may be edited, with its house bots, without a new rules version.
    rules = game.digest or _stamps(filter(_is_code, _files_in(game.folder)))
    house = _stamps(file for path in game.house_bots().values() for file in _files_in(path))
    libraries = _stamps(_files_in(Path(setup.libraries))) if setup.libraries else []
    return {
        "judge": version("botjudge"),
        "game": (game.address, game.rules_version, rules, house, lineup.settings),
        "bots": [(bot.source.digest(), bot.params, _runtime_of(bot)) for bot in bots],
        "host": (libraries, setup.confined, lineup.redis),
        "seed": lineup.seed if lineup.is_seeded else None,
    }


def _runtime_of(bot: Bot) -> object:
    if bot.source.language != COMMAND:
        return LANGUAGES[bot.source.language].version()
    named = list(_paths_in(bot.source.entry))
    readable = installed_program(bot.source.entry).readable
    own = [path for path in readable if not path.resolve().is_relative_to(_SYSTEM)]
    # Without the sandbox, a script can import its neighbours.
    beside = [file for path in named if _is_code(path) for file in _files_in(path.parent) if _is_code(file)]
    return _stamps(
        [*(file for path in (*named, *own, *paths_in(bot.params)) for file in _files_in(path)), *beside]
    )


def code_of_command(command_line: str) -> list[Path]:
    """The files that hold a command's code: its scripts with their neighbours, or else the program itself.

    Empty if there is no telling, as for a module or a jar that another program runs.
    """
    named = list(dict.fromkeys(_paths_in(command_line)))
    if scripts := [path for path in named if _is_code(path)]:
        return [file for path in scripts for file in _files_in(path.parent) if _is_code(file)]
    return named[:1] if len(shlex.split(command_line)) == 1 else []


def _paths_in(command_line: str) -> Iterator[Path]:
    """The absolute paths in a command line, including those inside a word, as in --weights=/data/net.bin or
    sh -c '/bin/solver --fast'.
    """
    for word in shlex.split(command_line):
        for part in (word, *word.replace("=", " ").split()):
            if (path := Path(part)).is_absolute() and path.name:
                yield path


def _is_code(path: Path) -> bool:
    return is_source(path.name) or path.suffix in (".sh", ".rb", ".pl", ".lua", ".php")


def _files_in(path: Path) -> Iterator[Path]:
    """The file itself, or those below a folder, without hidden folders and Python's caches."""
    count = 0
    for folder, folders, names in os.walk(path, followlinks=True):
        folders[:] = sorted(each for each in folders if not each.startswith(".") and each != "__pycache__")
        yield from (Path(folder, name) for name in sorted(names))
        if (count := count + 1 + len(names)) > _MAX_FILES:
            return
    if not count:
        yield path


def _stamps(files: Iterable[Path]) -> list[tuple[bytes, int, int, int]]:
    """What changes whenever a file is written or replaced."""
    stamps = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps.append((os.fsencode(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamps
