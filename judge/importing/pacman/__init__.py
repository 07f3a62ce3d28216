"""Makes a game folder of UC Berkeley's Pacman capture-the-flag contest, or of one of its forks.

source_folder.py  finds the contest's modules, mazes, limits and template in a folder, without running them
rule_page.py      writes the rule page
"""

from pathlib import Path
from typing import Any

from judge.importing.game_draft import GameDraft
from judge.importing.pacman import rule_page
from judge.importing.pacman.source_folder import PacmanSource, text_of

WHAT = "FOLDER"

_FILES = Path(__file__).with_name("files")
_LIBRARIES = "libraries"
_MAIN_FILES = ["my_team.py", "myTeam.py"]


def fill(draft: GameDraft, what: str) -> None:
    source = PacmanSource(Path(what).expanduser())
    draft.copy(_FILES)
    for path in source.modules:
        draft.write(f"{_LIBRARIES}/{source.package}/{path.name}", text_of(path))
    if requirements := source.requirements():
        draft.install_python(draft.folder / _LIBRARIES, *requirements)
    for path in source.layouts:
        draft.write(f"layouts/{path.name}", text_of(path))
    draft.write("LICENSE", source.licence())
    draft.copy(source.baseline, "house/baseline.py")
    starter = source.template() or source.baseline
    draft.copy(starter, f"starters/{source.team_file}")

    theirs = rule_page.found_in(source.documents())
    draft.write_rules(theirs or rule_page.USUAL_RULES, rule_page.on_this_server(source))
    draft.write_manifest(
        {
            "summary": "Two teams of two agents eat each other's food in a maze, and guard their own.",
            "seats": 2,
            "limit_setting": "move_s",
            "settings": _settings_of(source),
            "trial_settings": {"length": 120},
            "referee": {"source": "referee.py", "libraries": _LIBRARIES, "cpu_s": 300},
            "bots": {"python": {"driver": "pacman_driver.py", "libraries": _LIBRARIES, "main": _MAIN_FILES}},
        }
    )
    draft.left_to_do += [
        f"Entrants can read starters/{source.team_file}, which is a copy of {starter}."
        " Replace it if it holds a solution.",
        "Read rules.md, which may speak of the original's tournament."
        if theirs
        else "The source has no rule page, so rules.md has the usual rules. Check that they are yours.",
    ]
    if unknown := source.unknown_imports():
        draft.left_to_do.append(
            f"The contest imports {', '.join(unknown)}, which its requirements.txt does not name."
            f" Add what is missing with: pip install --target {_LIBRARIES} NAME"
        )


def _settings_of(source: PacmanSource) -> dict[str, Any]:
    def seconds(rule: str, usual: float, about: str) -> dict[str, Any]:
        return {"default": float(source.limit(rule, usual)), "min": 0.01, "max": 3600, "about": about}

    return {
        "layout": {
            "default": source.usual_layout,
            "about": "A maze in layouts/, RANDOM for a new one in each match, or RANDOM13 for that one."
            " Of several with commas between them, each match draws one",
        },
        "length": {"default": 1200, "min": 4, "max": 20_000, "about": "Moves of all four agents together"},
        "startup_s": seconds("get_max_startup_time", 15, "CPU seconds for an agent to look at the maze"),
        "warning_s": seconds("get_move_warning_time", 1, "CPU seconds for a move without a warning"),
        "warnings": {
            "default": int(source.limit("get_max_time_warnings", 2)),
            "min": 0,
            "max": 20_000,
            "about": "Warnings that an agent may get. One more loses the match",
        },
        "move_s": float(source.limit("get_move_timeout", 3)),
        "agent_s": seconds("get_max_total_time", 900, "CPU seconds for one agent in a whole match"),
        "memory_mb": 1024,
    }
