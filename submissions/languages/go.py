"""Go, without cgo and without downloads."""

import re
from pathlib import Path, PurePosixPath

from submissions.languages.language import BINARY, Language, Project, Step, ask, compiler, run_binary


def _recipes(project: Project) -> list[list[Step]]:
    root = Path(ask("go", "env", "GOROOT") or "/usr/lib/go")
    env = {
        "GOROOT": str(root),
        "CGO_ENABLED": "0",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "GO111MODULE": "auto",
    }
    if project.libraries:
        env["GOPATH"] = str(project.libraries)
    package = f"./{PurePosixPath(project.entry).parent}"
    command: list[str | Path] = [root / "bin/go", "build", "-buildvcs=false", "-o", BINARY, package]
    # Debian's GOROOT is made of links into /usr/share.
    return [[compiler(command, [root, *root.iterdir(), *root.glob("pkg/*"), *project.library_paths], **env)]]


GO = Language(
    name="go",
    title="Go",
    suffixes=(".go",),
    flags="go build, with CGO_ENABLED=0",
    how_to_install="Install Debian's golang-go.",
    echo='package main\nimport ("io"; "os")\nfunc main() { io.Copy(os.Stdout, os.Stdin) }',
    telltale=r"^package main$",
    main_pattern=re.compile(rb"\bfunc\s+main\s*\("),
    version=lambda: ask("go", "version"),
    recipes=_recipes,
    run=run_binary,
    lone_file_name=lambda text: "main.go",
)
