"""A game from the local tools of an AtCoder heuristic contest: gen and vis, and perhaps a tester.

download.py   finds the tools in a folder or in tools.zip
commands.py   reads from their sources how each is called, and what it prints and draws
crates.py     gathers the crates that they are built with
"""

from pathlib import Path

from judge.importing import solo_games
from judge.importing.atcoder import commands, crates
from judge.importing.atcoder.download import read_download
from judge.importing.game_draft import GameDraft
from submissions.languages import is_source

WHAT = "TOOLS_FOLDER"

_TOOLS = "tools"
_CRATES = "crates"


def fill(draft: GameDraft, what: str) -> None:
    path = Path(what).expanduser()
    download = read_download(path)
    tables = commands.tables_for(download.files)
    has_crates = crates.gather(draft, download, _CRATES)
    for name, content in download.files.items():
        is_bot_or_script = is_source(name) and not name.endswith(".rs") and not name.startswith("src/")
        if not is_bot_or_script:
            draft.write(f"{_TOOLS}/{name}", content)
    if path.is_dir():
        solo_games.copy_licences(draft, path.resolve().parent if path.resolve().name == _TOOLS else path)

    seeds = [line.split()[0] for line in download.text("seeds.txt").splitlines() if line.strip()]
    first_seed = 1 if seeds[:1] == ["1"] else 0
    shared = {"source": _TOOLS, "libraries": _CRATES} if has_crates else {"source": _TOOLS}
    draft.write_manifest(
        {
            "seats": 1,
            "lower_is_better": False,
            "settings": solo_games.LIMITS,
            "stages": [{"format": "marathon", "rank_by": "score", "first_seed": first_seed}],
            **{role: shared | table for role, table in tables.items()},
        }
    )

    solo_games.write_rules(draft)
    draft.left_to_do += [
        solo_games.UNKNOWN_DIRECTION,
        'The total score ranks. If the statement has relative scores, set rank_by = "relative" in game.toml.',
    ]
    if seeds != [str(first_seed + index) for index in range(len(seeds))]:
        draft.left_to_do.append(
            f"The examples are the seeds from {first_seed} on, and seeds.txt has others."
            " So tell entrants that the examples are not the files in AtCoder's in/."
        )
    if not any("draws" in table for table in tables.values()):
        draft.left_to_do.append("Replays have no picture, since these tools write none.")
    solo_games.write_bots(draft, download.samples)
