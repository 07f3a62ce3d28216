"""What the templates of one-seat contests share. Their tools have no statement, and seldom a bot."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from judge.importing.game_draft import GameDraft

# Neither is in a contest's tools. These are Topcoder's usual limits, and more than AtCoder's.
LIMITS = {"case_s": 10.0, "memory_mb": 1024}
SAMPLE_SUFFIXES = (".py", ".cpp", ".java", ".rs", ".cs")  # the first that a sample has is the house bot's
UNKNOWN_DIRECTION = (
    "The highest score wins. If the lowest should, set lower_is_better = true in game.toml."
    " The tools do not say which."
)
_LICENCE = re.compile(r"(?i)(licen[cs]e|copying|notice)([.-].*)?")
_PLACEHOLDER = "# Gives no answer, since the game came with no sample bot. Replace it with a simple solver.\n"
_RULES = """Your program reads the case from standard input, and writes its answer to standard output, as the
statement says. If they take turns, flush after each answer. Standard error is your own log."""


def write_rules(draft: GameDraft) -> None:
    draft.write_rules("", _RULES)
    draft.left_to_do += [
        "Put the problem's statement into rules.md. It is not in the tools. Write a dollar sign as $$.",
        f"A run may take {LIMITS['case_s']:g} s and {LIMITS['memory_mb']:,} MB."
        " Set case_s and memory_mb in game.toml to the statement's limits.",
        "Entrants get the example cases, but not the tools that score them. To hand those out, put"
        " is_public = true at the top of game.toml. The rule page then offers this folder, for judge play.",
    ]


def write_bots(draft: GameDraft, samples: Mapping[str, bytes]) -> None:
    """Makes starters of the source's samples, which are given by their paths, and house:random of one."""
    if not samples:
        draft.write("house/random.py", _PLACEHOLDER)
        draft.left_to_do.append(
            "No sample bot was found, so house/random.py gives no answer. Replace it with a simple solver,"
            " and put a copy in starters/ for entrants to begin with."
        )
        return
    for path, code in samples.items():
        draft.write(f"starters/{PurePosixPath(path).name}", code)
    first = min(samples, key=lambda path: SAMPLE_SUFFIXES.index(PurePosixPath(path).suffix))
    draft.write(f"house/random{PurePosixPath(first).suffix}", samples[first])
    draft.left_to_do.append(
        f"{first} was taken for a sample, and is house:random. Entrants can download it and all of starters/,"
        " so remove any that is a real solution."
    )


def copy_licences(draft: GameDraft, folder: Path) -> None:
    for path in sorted(folder.iterdir()):
        if _LICENCE.fullmatch(path.name) and path.is_file():
            draft.copy(path)
