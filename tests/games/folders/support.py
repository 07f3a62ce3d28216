"""Small game folders for tests."""

REFEREE_START = """import json, sys
def say(**line): print(json.dumps(line), flush=True)
def hear(): return json.loads(input())
table = hear()
"""

BURN = """import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def game_with(tmp_path, referee, keys="", files=None, head='seats = 1\nstyle = "program"'):
    """A game whose referee is in Python. `keys` follow the referee's source in game.toml."""
    manifest = f'name = "small"\n{head}\n[referee]\nsource = "referee.py"\n{keys}'
    own = {"game.toml": manifest, "referee.py": REFEREE_START + referee}
    return write_files(tmp_path / "small", own | (files or {}))
