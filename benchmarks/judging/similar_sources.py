"""`judge similar` on 300 different Python programs of 500 lines, one of which is a renamed copy."""

import sysconfig
import tempfile
from pathlib import Path

import numpy

from benchmarks.tools import timed_judge, use_one_core

COUNT = 300
LINES = 500
STANDARD = Path(sysconfig.get_path("stdlib"))


def programs() -> list[str]:
    """Real code: the standard library's and numpy's, without its comments and empty lines."""
    found = []
    for path in (*sorted(STANDARD.rglob("*.py")), *sorted(Path(numpy.__file__).parent.rglob("*.py"))):
        if (
            not {"encodings", "test", "tests"} & set(path.parts)
            and STANDARD / "site-packages" not in path.parents
        ):
            code = [
                each
                for each in path.read_text(errors="replace").splitlines()
                if each.strip() and not each.lstrip().startswith("#")
            ]
            found += ["\n".join(code[at : at + LINES]) for at in range(0, len(code) - LINES, LINES)]
    return found


def main() -> None:
    use_one_core()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        texts = programs()[: COUNT - 1]
        for number, text in enumerate([*texts, texts[0].replace("self", "this")]):
            (folder / f"bot{number:03}.py").write_text(text)
        found, took_s = timed_judge(folder, "similar", *sorted(folder.glob("*.py")))
        print(f"{len(texts) + 1} programs of {LINES} lines: {took_s:.1f} s.", end=" ")
        print(f"The first pairs: {found['pairs'][:3]}")


if __name__ == "__main__":
    main()
