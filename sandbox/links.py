"""Links to folders, also where the system allows none."""

import shutil
from pathlib import Path


def link_folder(link: Path, target: Path) -> None:
    """Windows lets only administrators make links, so others get a copy."""
    try:
        link.symlink_to(target, target_is_directory=True)
    except FileExistsError:
        raise
    except OSError:
        shutil.copytree(target, link)
