"""A program's private folder, and how much it holds."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sandbox.policy import MB, Policy

_MAY_BE_OLD_LOGS = (".log", ".txt", ".out")  # zipped by accident; the bot will want to write them again


class Scratch:
    def __init__(self, policy: Policy, home: Path | None) -> None:
        self._policy = policy
        policy.site.scratch_root.mkdir(parents=True, exist_ok=True)
        self.path = Path(tempfile.mkdtemp(dir=policy.site.scratch_root)).resolve()
        # Bots read their data files and write their logs by relative paths, so one folder serves both.
        own_files = list(home.iterdir()) if home else []
        for file in own_files:
            if file.suffix in _MAY_BE_OLD_LOGS and file.is_file() and file.stat().st_size < MB // 4:
                shutil.copyfile(file, self.path / file.name)
            else:
                (self.path / file.name).symlink_to(file)
        self._max_files = policy.scratch_files + len(own_files)
        os.utime(self.path, ns=(0, 0))

    def overfull(self, thread: Path | None) -> bool:
        """Whether it holds too much. Deleted files are found through `thread`, a folder in /proc."""
        if not self._policy.workshop and self.path.stat().st_mtime_ns == 0:
            return False  # nothing was ever made here
        room = self._policy.scratch_mb * MB
        try:
            for count, size in enumerate(self._sizes(thread)):
                room -= size
                if room < 0 or count >= self._max_files:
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
            with suppress(FileNotFoundError, ProcessLookupError, PermissionError):  # it has just ended
                yield from self._deleted_sizes(thread)

    def _deleted_sizes(self, thread: Path) -> Iterator[int]:
        """A deleted file takes room for as long as it is open or mapped."""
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
            yield self._policy.scratch_mb * MB  # its size cannot be read, so assume the worst

    def remove(self) -> None:
        remove_tree(self.path)


def remove_abandoned(root: Path) -> None:
    """What killed supervisors left behind. Others may share the folder, and no program lives for a day."""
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
        subprocess.run(["chmod", "-R", "u+rwX", "--", folder], check=False, capture_output=True)
        subprocess.run(["rm", "-rf", "--", folder], check=False, capture_output=True)
