"""A plug-in game that servers and workers find as they would an installed one, and that a test can break."""

import shutil

SOURCE = """
from pathlib import Path
from games import Call, Game, Outcome, Settings

class Options(Settings, frozen=True, kw_only=True):
    {setting}: int = 2

def referee(table):
    totals = [0] * table.seats
    for _ in range(table.settings.{setting}):
        moves = yield [Call(seat, 1.0, lambda move: None, ()) for seat in range(table.seats)]
        {quirk}
        totals = [total + (move if type(move) is int else 0) for total, move in zip(totals, moves)]
        table.show(str(totals))
    return Outcome(totals)

GAME = Game(
    name="dice", title="Dice", summary="The highest number wins.", folder=Path(__file__).parent,
    rules_version={version}, style="function", seats=range(2, 3), settings=Options, referee=referee,
)
{epilogue}
"""


class Plugin:
    def __init__(self, folder, monkeypatch):
        self.folder = folder
        monkeypatch.setenv("PYTHONPATH", str(folder))
        monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def install(self, version=1, setting="rounds", quirk="", epilogue=""):
        files = {
            "judge_dice/__init__.py": SOURCE.format(
                version=version, setting=setting, quirk=quirk, epilogue=epilogue
            ),
            "judge_dice/rules.md": f"Version {version} has ${setting} rounds.",
            "judge_dice/house/random.js": "function think() { return 1; }",
            "judge_dice-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: judge-dice\nVersion: 1\n",
            "judge_dice-1.dist-info/entry_points.txt": "[judge.games]\ndice = judge_dice:GAME\n",
        }
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def uninstall(self):
        shutil.rmtree(self.folder)
        self.folder.mkdir()
