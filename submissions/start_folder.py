"""Finds the folder that a compiled program was run from, by the data files that its code names."""

import posixpath
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from submissions.languages import is_source

BELOW = ".run"  # stands in for a folder such as build/, from which the data is at ../
_QUOTED = re.compile(rb'(include\w{0,6}!?[ (]{0,9}|embed )?"([^"\s(),;]{1,200})"')
_MOST_PATHS = 5000


def start_folder(files: Mapping[str, bytes], data_files: Collection[str], root: str) -> str:
    """The folder to start in.

    It is the root, unless another folder finds all the data files that the root does, and more.
    """
    paths = dict.fromkeys(
        path.decode(errors="replace")
        for name, data in files.items()
        if is_source(name)
        for is_compiled_in, path in _QUOTED.findall(data)
        if not is_compiled_in
    )
    above = [str(folder) for folder in PurePosixPath(root).parents]
    targets = {*data_files, *(str(folder) for name in data_files for folder in PurePosixPath(name).parents)}
    targets -= {root, ".", *above}

    def found_from(folder: str) -> set[str]:
        whole = {path: posixpath.normpath(posixpath.join(folder, path)) for path in list(paths)[:_MOST_PATHS]}
        # A path may be only the beginning of a name, or a format such as data/%d.bin.
        return {path for path, each in whole.items() if {each, posixpath.dirname(each)} & targets}

    best = root
    found = found_from(root)
    for folder in (*above, posixpath.join(root, BELOW)):
        if (more := found_from(folder)) > found:
            best = "" if folder == "." else folder
            found = more
    return best
