"""Rust, with rustc alone: Cargo would run build scripts and fetch crates."""

import re
from pathlib import Path

from submissions.languages.language import BINARY, Language, Project, Step, ask, compiler, run_binary


def _recipes(project: Project) -> list[list[Step]]:
    # Past rustup's proxy, which needs a home folder of its own.
    sysroot = Path(ask("rustc", "--print", "sysroot") or "/usr")
    crates = []
    for folder in project.library_paths:
        crates.append(f"-L{folder}")
        for file in sorted(folder.glob("lib*.rlib")):
            crates.append(f"--extern={file.stem.removeprefix('lib').partition('-')[0]}={file}")
    command: list[str | Path] = [
        sysroot / "bin/rustc",
        "--edition=2021",
        "-O",
        "--crate-name=bot",
        *crates,
        "-o",
        BINARY,
    ]
    readable = [sysroot / "bin", sysroot / "lib", *project.library_paths]
    return [[compiler([*command, f"./{project.entry}"], readable)]]


RUST = Language(
    name="rust",
    title="Rust",
    suffixes=(".rs",),
    flags="rustc --edition=2021 -O",
    how_to_install="Install Debian's rustc.",
    echo='fn main() { for line in std::io::stdin().lines() { println!("{}", line.unwrap()); } }',
    telltale=r"^fn main\(",
    main_pattern=re.compile(rb"\bfn\s+main\s*\("),
    version=lambda: ask("rustc", "--version"),
    recipes=_recipes,
    run=run_binary,
    lone_file_name=lambda text: "main.rs",
)
