"""Fetches the Ace editor when judge is built or installed, so that the repository holds no copy of it.

Deno, which judge needs anyway, does the fetching: it honours `.npmrc` and `NPM_CONFIG_REGISTRY`, and checks
the package against the hash below. Without the editor, the site has a plain field in its place.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VERSION = "1.45.2"
INTEGRITY = "sha512-a0IADaETGBnBW5CIkniUJn7F+NyTuHWKqlv1A8FXaMmFflJsMGnU3TzkiyslInqIZ3odfcVKOdXBGIKBefzFDA=="
FOLDER = "web/static/ace"
MODES = "c_cpp csharp golang java javascript kotlin python rust typescript".split()
SCRIPTS = ["ace", "ext-searchbox", *(f"mode-{mode}" for mode in MODES)]
FILES = ["LICENSE", "css/ace.css", "css/main-*", *(f"src-min-noconflict/{name}.js" for name in SCRIPTS)]
STAMP = " ".join([VERSION, *FILES])


class EditorHook(BuildHookInterface):
    def _is_there(self) -> bool:
        stamp = Path(self.root, FOLDER, "VERSION")
        return stamp.exists() and stamp.read_text() == STAMP

    def dependencies(self) -> list[str]:
        needed = self.metadata.core.dependencies
        return [] if self._is_there() else [each for each in needed if each.startswith("deno")]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data["artifacts"].append(f"/{FOLDER}")
        try:
            if not self._is_there():
                _fetch(Path(self.root, FOLDER))
        except (ImportError, OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"The editor could not be fetched, and is left out: {error}")


def _fetch(target: Path) -> None:
    from deno import find_deno_bin

    deno = shutil.which("deno") or find_deno_bin()  # pip's build environment has it on the PATH alone
    package = f"ace-builds@{VERSION}"
    lock = {
        "version": "5",
        "specifiers": {f"npm:{package}": VERSION},
        "npm": {package: {"integrity": INTEGRITY}},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deno.json").write_text("{}")
        Path(folder, "deno.lock").write_text(json.dumps(lock))
        subprocess.run(
            [deno, "cache", "--quiet", "--frozen", "--node-modules-dir=auto", f"npm:{package}"],
            cwd=folder,
            env={"DENO_TLS_CA_STORE": "system,mozilla", **os.environ, "DENO_DIR": str(Path(folder, "cache"))},
            check=True,
            timeout=120,
        )
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for pattern in FILES:
            for file in Path(folder, "node_modules/ace-builds").glob(pattern):
                shutil.copyfile(file, target / file.name)
    (target / "VERSION").write_text(STAMP)
