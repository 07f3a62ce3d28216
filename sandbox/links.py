"""Links to folders, also where the system allows none."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def link_folder(link: Path, target: Path) -> None:
    """Windows lets only administrators make links, so others get a copy."""
    with suppress(OSError):
        link.symlink_to(target, target_is_directory=True)
    if not os.path.lexists(link):  # Wine reports success, and makes nothing
        shutil.copytree(target, link)
