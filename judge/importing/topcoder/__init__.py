"""A game from the tester.jar of a Topcoder Marathon Match.

tester_jar.py   reads the jar's options, the direction of its score, and its score for a wrong answer
files/          Launcher.java starts the tester for the score. Painter.java starts it again on the bot's
                recorded answers, with the stand-ins for a window in offscreen/, and saves what it paints
"""

import re
from pathlib import Path
from typing import Any

from judge.importing import solo_games
from judge.importing.game_draft import GameDraft
from judge.importing.topcoder.tester_jar import TesterJar, read_jar

WHAT = "JAR"

_FILES = Path(__file__).with_name("files")
_TESTER = "tester"
_MOST_SAMPLE_BYTES = 4000  # a larger file of the sample's name is somebody's solution
_SAMPLE_FOLDER = re.compile(r"(?i)(starter|sample|example)s?")
# Older testers leave an answer that they cannot read to Java, which ends them with no score.
_UNREADABLE_ANSWER = (
    r"^(Exception in thread .*)?java\.\w+\."
    r"(NumberFormat|\w*IndexOutOfBounds|NullPointer|NegativeArraySize|NoSuchElement|InputMismatch)Exception"
)
_PICTURES = {
    "default": 1,
    "min": 1,
    "max": 200,
    "about": "The most pictures in a replay, which end with the last",
}


def fill(draft: GameDraft, what: str) -> None:
    path = Path(what).expanduser()
    jar = read_jar(path)
    project = _project_of(path.resolve())
    draft.copy(path, f"{_TESTER}/tester.jar")
    solo_games.copy_licences(draft, project)

    keys: dict[str, Any] = {
        "seats": 1,
        "lower_is_better": jar.is_maximised is False,
        "settings": solo_games.LIMITS,
        "tester": _tester(jar),
    }
    if jar.draws:
        draft.copy(_FILES, _TESTER)
        keys["settings"] = solo_games.LIMITS | {"pictures": _PICTURES}
        keys["visualiser"] = _visualiser(jar)
    else:
        draft.copy(_FILES / "Launcher.java", f"{_TESTER}/Launcher.java")
    draft.write_manifest(keys)

    solo_games.write_rules(draft)
    if jar.is_maximised is None:
        draft.left_to_do.append(solo_games.UNKNOWN_DIRECTION)
    if jar.error_score is not None and jar.error_score < -1:
        draft.left_to_do.append(
            f"This tester scores an error {jar.error_score:,}. See in the statement whether a valid answer"
            " can score below 0, since judge takes any such answer for invalid."
        )
    if not jar.draws:
        draft.left_to_do.append("Replays have no picture, since this tester draws none.")
    solo_games.write_bots(draft, _samples(path.resolve().parent, project, jar.problem))


def _start(jar: TesterJar) -> list[str]:
    return [jar.main_class, "{seed}", str(jar.largest_seed)]


def _tester(jar: TesterJar) -> dict[str, Any]:
    """The tester gets no time limit of its own, since the bot is on judge's clock."""
    invalid = [_UNREADABLE_ANSWER]
    if jar.error_score is not None and jar.error_score >= 0:
        invalid.append(rf"{jar.score_words} *{_as_java_prints(jar.error_score)}(?![\d.E])")
    return {
        "source": f"{_TESTER}/Launcher.java",
        "arguments": [*_start(jar), "-exec", "{bot}", *_if_known(jar, "-novis")],
        "score": rf"{jar.score_words} *([^\s,]+)",
        "invalid": "|".join(invalid),
    }


def _visualiser(jar: TesterJar) -> dict[str, Any]:
    options = [
        *_if_known(jar, "-vis"),
        *_if_known(jar, "-delay", "0"),
        *_if_known(jar, "-windowPos", "0,0,900,680"),
    ]
    return {
        "source": f"{_TESTER}/Painter.java",
        "arguments": ["{pictures}", *_start(jar), "-exec", "sh judge-answers.sh {output}", *options],
        "draws": "*.png",
    }


def _if_known(jar: TesterJar, option: str, *values: str) -> list[str]:
    return [option, *values] if option in jar.options else []


def _as_java_prints(number: int) -> str:
    """A pattern for a whole number, as Java prints an int or a double."""
    digits = str(number)
    return rf"({digits}(\.0)?|{digits[0]}\.{digits[1:].rstrip('0') or 0}E{len(digits) - 1})"


def _project_of(jar: Path) -> Path:
    """The jar's folder, or the one above if the jar lies in a project's tester/."""
    is_in_project = jar.parent.name.lower() in ("tester", "tools", "lib")
    return jar.parent.parent if is_in_project else jar.parent


def _samples(folder: Path, project: Path, problem: str) -> dict[str, bytes]:
    """Topcoder's examples, named after the problem. They lie beside the jar, or in a folder of samples."""
    paths = [folder / f"{problem}{suffix}" for suffix in solo_games.SAMPLE_SUFFIXES]
    for pattern in ("*", "src/**"):
        for place in sorted(project.glob(pattern)):
            if _SAMPLE_FOLDER.fullmatch(place.name):
                paths += [place / f"{problem}{suffix}" for suffix in solo_games.SAMPLE_SUFFIXES]
    by_name = {
        path.name: path for path in paths if path.is_file() and path.stat().st_size <= _MOST_SAMPLE_BYTES
    }
    return {path.relative_to(project).as_posix(): path.read_bytes() for path in by_name.values()}
