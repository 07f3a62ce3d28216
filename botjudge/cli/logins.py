"""What `judge login` remembers: a token for each server, and the last contest. Only its owner can read it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock
from msgspec import Struct

from judge.errors import InputError


class SavedLogin(Struct):
    token: str
    is_from_browser: bool = False  # it was made for this file alone, so logging out revokes it


class SavedLogins(Struct):
    contest: str = ""  # the address of the last login
    servers: dict[str, SavedLogin] = {}


def logins_path() -> Path:
    chosen = os.environ.get("XDG_CONFIG_HOME")  # on any system
    folder = Path(chosen, "judge") if chosen else platformdirs.user_config_path("judge", appauthor=False)
    return folder / "logins.json"


def read_logins() -> SavedLogins:
    path = logins_path()
    try:
        return msgspec.json.decode(path.read_bytes(), type=SavedLogins)
    except FileNotFoundError:
        return SavedLogins()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged. Delete it, and run `judge login` again.") from error


@contextmanager
def changing_logins() -> Iterator[SavedLogins]:
    """Yields the logins, and then saves them in one step."""
    path = logins_path()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), mode=0o600):
            logins = read_logins()
            yield logins
            _write(path, msgspec.json.format(msgspec.json.encode(logins)))
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Set XDG_CONFIG_HOME to another folder."
        ) from error


def _write(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent)  # which has mode 0600 from its creation
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
