"""Whether a folder can take more files."""

import errno
import shutil
import tempfile
from pathlib import Path

_LEAST_FREE_MB = 1


def why_unwritable(folder: Path) -> str | None:
    """What is wrong with its disk, such as "full" or "read-only". None if a file can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"?")
        return "full" if shutil.disk_usage(folder).free < _LEAST_FREE_MB << 20 else None
    except OSError as error:
        words = {
            errno.ENOSPC: "full",
            errno.EDQUOT: "full",
            errno.EROFS: "read-only",
            errno.EACCES: "read-only",
        }
        return words.get(error.errno or 0, f"unusable ({error.strerror})")
