"""A program's private folder, with a copy of its own files, and the count of how much the folder holds.

Also the helpers that link and remove folders on any system, whatever a program has left in them.
"""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sandbox.policy import MB, Launch, Policy

_COPIED_MB = 8  # of a program's smallest files. The others are links, until the program could notice
_COUNT_S = 50e-6  # for each of a program's files, between two counts, so that counting cannot fill a core
_LONGEST_S = 0.2
_PAUSE_PER_COUNT = 10  # times as long as the last count took, in the host's own work


class Scratch:
    def __init__(self, policy: Policy, launch: Launch) -> None:
        self._policy = policy
        policy.site.scratch_root.mkdir(parents=True, exist_ok=True)
        self._outer = Path(tempfile.mkdtemp(dir=policy.site.scratch_root)).resolve()
        self.path = self._outer / "bot" if launch.beside else self._outer
        self.max_bytes = policy.scratch_mb * MB
        self._own_files = 0
        self.has_links = False
        self.is_touched = False  # the gate has let the program write
        self._count_at = 0.0
        try:
            self.path.mkdir(exist_ok=True)
            for name, target in launch.beside.items():
                link_folder(self._outer / name, target)
            if launch.home:
                self._copy(launch.home, (launch.home / launch.subfolder / launch.command[0]).resolve())
        except OSError:
            self.remove()
            raise

    def _copy(self, home: Path, program: Path) -> None:
        files = []
        for folder, subfolders, names in os.walk(home):
            into = self.path / Path(folder).relative_to(home)
            for name in subfolders:
                (into / name).mkdir()
            for name in names:
                with suppress(FileNotFoundError):  # a shared cache may be trimmed meanwhile
                    files.append((Path(folder, name).stat().st_size, Path(folder, name), into / name))
            self._own_files += len(subfolders) + len(names)
        # Without the gate, a write would go through a link to the original.
        room = _COPIED_MB * MB if self._policy.site.confined else math.inf
        for size, original, copy in sorted(files):
            room = room - size
            self.max_bytes = self.max_bytes + size
            if room < 0 and original.resolve() != program:  # a program finds its folder by its own real path
                copy.symlink_to(original)
                self.has_links = True
            else:
                with suppress(FileNotFoundError):
                    shutil.copy2(original, copy)  # with its time, by which Python trusts its bytecode

    def replace_link(self, path: Path, keeps_content: bool) -> None:
        """Replaces a link to one of the program's large files by a copy.

        A program cannot make links, and ours lead only to its own files. So whatever it renames meanwhile,
        nothing else can be read or replaced here.
        """
        if path.is_relative_to(self.path):
            with suppress(OSError):  # the path is no link, or else the program gets Landlock's refusal
                original = path.readlink()
                with tempfile.NamedTemporaryFile(dir=self._outer.parent, delete=False) as copy:
                    if keeps_content:
                        with original.open("rb") as content:
                            shutil.copyfileobj(content, copy, MB)
                try:
                    Path(copy.name).replace(path)
                finally:
                    Path(copy.name).unlink(missing_ok=True)

    def overfull(self, thread: Path | None) -> bool:
        """Whether the folder holds too much. Deleted files are found through `thread`, a folder in /proc."""
        if not self.is_touched or (thread and time.monotonic() < self._count_at):
            return False
        started = time.monotonic()
        is_overfull = self._holds_too_much(thread)
        if self._policy.is_hosts_own:  # such work may have a great many files, and waits during a count
            ended = time.monotonic()
            self._count_at = ended + max(_LONGEST_S, _PAUSE_PER_COUNT * (ended - started))
        else:
            self._count_at = started + min(self._own_files * _COUNT_S, _LONGEST_S)
        return is_overfull

    def _holds_too_much(self, thread: Path | None) -> bool:
        room = self.max_bytes
        try:
            for count, size in enumerate(self._sizes(thread)):
                room -= size
                if room < 0 or count >= self._policy.scratch_files + self._own_files:
                    return True
        except OSError:  # nested too deeply to be counted
            return True
        return False

    def _sizes(self, thread: Path | None) -> Iterator[int]:
        folders = [str(path) for path in (self.path, self._policy.workshop) if path]
        while folders:
            folder = folders.pop()
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        yield entry.stat(follow_symlinks=False).st_size
        if thread:
            with suppress(
                FileNotFoundError, ProcessLookupError, PermissionError
            ):  # the thread has just ended
                yield from self._deleted_sizes(thread)

    def _deleted_sizes(self, thread: Path) -> Iterator[int]:
        """The sizes of the program's deleted files.

        A deleted file takes room for as long as it is open or mapped.
        """
        still_open = {}
        for link in (thread / "fd").iterdir():
            with suppress(FileNotFoundError):
                if (status := link.stat()).st_nlink == 0:
                    still_open[status.st_ino] = status.st_size
        yield from still_open.values()
        ours = os.fsencode(self.path)
        mappings = (thread / "maps").read_bytes().splitlines()
        mapped = {int(row.split()[4]) for row in mappings if row.endswith(b"(deleted)") and ours in row}
        for _ in mapped - still_open.keys():
            yield self.max_bytes  # the file's size cannot be read, so assume the worst

    def remove(self) -> None:
        remove_tree(self._outer)


def remove_abandoned(root: Path) -> None:
    """Removes what killed supervisors left behind.

    Others may share the folder, and no program lives for a day.
    """
    for folder in root.glob("*"):
        with suppress(OSError):
            if folder.stat().st_ctime < time.time() - 86_400:
                remove_tree(folder)


def remove_tree(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):  # folders made unreadable, or nested beyond Python's reach
        if sys.platform == "win32":
            _remove_on_windows(folder)
            return
        subprocess.run(["chmod", "-R", "u+rwX", "--", folder], check=False, capture_output=True)
        subprocess.run(["rm", "-rf", "--", folder], check=False, capture_output=True)


def _remove_on_windows(folder: Path) -> None:
    """Removes a folder with retries.

    Windows deletes no read-only file, and none that an ending program or a virus scanner still has open.
    """
    for path in folder.rglob("*"):
        with suppress(OSError):
            path.chmod(0o700)
    for _ in range(20):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        time.sleep(0.05)


def link_folder(link: Path, target: Path) -> None:
    """Links to a folder or a file. Windows lets only administrators make links, so others get a copy."""
    with suppress(OSError):
        link.symlink_to(target, target_is_directory=target.is_dir())
    if not os.path.lexists(link):  # Wine reports success, and makes nothing
        copy = shutil.copytree if target.is_dir() else shutil.copy
        copy(target, link)
