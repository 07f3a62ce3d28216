"""A CodinGame referee's jar: one made with the SDK, or one in cg-brutaltester's older protocol.

The game folder has the jars unchanged in engine/, behind our launcher, and our referee speaks to them.
"""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from judge.errors import InputError
from judge.importing.codingame import bots
from judge.importing.codingame.jars import GameJars
from judge.importing.codingame.project import HIGHEST_LEAGUE, GameProject
from judge.importing.codingame.protocols import EngineTerms, terms_of
from judge.importing.codingame.statement import read_statement
from judge.importing.codingame.viewer import write_viewer
from judge.importing.game_draft import GameDraft

WHAT = "JAR"
_FILES = Path(__file__).with_name("files")
_MEMORY_MB = 768  # as on CodinGame
_HOW_BOTS_PLAY = (
    "## Here\n\nSend your bot as you would on CodinGame. It reads stdin and writes stdout, and its debug text"
    " belongs on stderr. JavaScript and TypeScript have `readline`, `print` and `printErr`."
)


def fill(draft: GameDraft, what: str) -> None:
    path, wanted_league = _path_and_league(what)
    with ExitStack() as stack:
        jars = GameJars(path, stack)
        project = GameProject(jars, draft.tell)
        leagues = project.count_leagues()
        highest = leagues or HIGHEST_LEAGUE
        league = highest if wanted_league is None else wanted_league
        if not 1 <= league <= highest:
            raise InputError(f"There is no league {league}. This game's are from 1 to {highest}.")
        terms = terms_of(jars, project, league)
        is_sdk = terms.protocol == "sdk"
        has_viewer = is_sdk and write_viewer(draft, jars.files_under("view/", also_nearby=True))
    if is_sdk and highest > 1:
        _add_league(terms, league, leagues)
    draft.left_to_do += terms.left_to_do

    _write_engine(draft, jars.used, {**terms.facts, "has_viewer": has_viewer})
    bots.write_bots(draft, project, league, leagues)
    statement = read_statement(project, league, draft)
    draft.write_rules(statement, f"{_HOW_BOTS_PLAY}\n\n{terms.limits}")
    if not statement:
        draft.left_to_do.append("No config/statement_en.html came with the jar. Put the rules in rules.md.")
    elif "](http" in statement and "![" in statement:
        draft.left_to_do.append(
            "The statement's pictures on the web are links. To show one, save it in pictures/."
        )
    _write_licences(draft, project, is_sdk)

    fewest, most = terms.seats
    draft.title = project.config(league).get("title", "")[:100] or draft.title
    keys = {
        "seats": most if fewest == most else terms.seats,
        "style": "program",
        "has_viewer_page": has_viewer,
        **terms.keys,
        "settings": {**terms.settings, "memory_mb": _MEMORY_MB},
        "referee": {"source": "referee", "arguments": [terms.protocol], "memory_mb": 256},
        "programs": {"engine": {"source": "engine"}},
        "bots": bots.write_provisions(draft),
    }
    draft.write_manifest(keys)


def _path_and_league(what: str) -> tuple[Path, int | None]:
    """Reads JAR, or JAR@league=2."""
    found = re.fullmatch(r"(.+)@league=(\d{1,9})", what)
    return (Path(found[1]).expanduser(), int(found[2])) if found else (Path(what).expanduser(), None)


def _add_league(terms: EngineTerms, league: int, leagues: int) -> None:
    about = "The level of the league, whose rules are played"
    terms.settings["league"] = {"default": league, "min": 1, "max": leagues or HIGHEST_LEAGUE, "about": about}
    if leagues:
        terms.limits += f" This page has the rules of league {league}, and the contest plays league $league."
    else:
        terms.left_to_do.append(
            f"No config/ says which leagues the game has, so it plays league {league}. Most games give their"
            " full rules at any high level. If this one does not, set league in game.toml."
        )


def _write_engine(draft: GameDraft, jars: list[Path], facts: dict[str, Any]) -> None:
    draft.copy(_FILES / "referee.py", "referee/referee.py")
    draft.write("referee/engine.json", json.dumps(facts, indent=2) + "\n")
    draft.copy(_FILES / "Launcher.java", "engine/Launcher.java")
    for number, jar in enumerate(jars, 1):
        draft.copy(jar, f"engine/jars/{number:03}-{re.sub(r'[^A-Za-z0-9._-]', '_', jar.stem)}.jar")


def _write_licences(draft: GameDraft, project: GameProject, is_sdk: bool) -> None:
    for name in project.named(r"(LICEN[CS]E|COPYING)[^/]*"):
        draft.write(name, project.files[name])
    advice = "Read the game's licence before you let entrants download the folder."
    if is_sdk:
        advice += (
            " It holds CodinGame's SDK from your jar, which judge does not include. The SDK is under"
            " CC BY-NC, so it is for non-commercial use only, with credit to CodinGame."
        )
    draft.left_to_do.append(advice)
