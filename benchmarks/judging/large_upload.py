"""The server's and its workers' peak memory, and a match's start, with a small and with a large model."""

import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks.tools import descendants
from games import load_game
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.matches.arena import Arena
from judge.matches.bots.admitting import read_argument
from judge.matches.values import Match
from judge.people import accounts
from judge.store import Database
from judge.text.validation import game_settings
from judge.work.worker import Setup

JUDGE = [sys.executable, "-m", "botjudge"]


def peak_mb(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


def match_ms(data: Path, bot: Path) -> float:
    game = load_game("snake")
    with Arena(Setup.for_data(data).workshop()) as arena:
        match = Match.of(
            game, game_settings(game, {}), [arena.workshop.keep(read_argument(game, str(bot))[1])], 1
        )
        times = []
        for _ in range(10):
            started = time.monotonic()
            assert not arena.play_one(match).seats[0].faults
            times.append(time.monotonic() - started)
    return 1000 * min(times)


def measure(folder: Path, size_mb: int) -> None:
    with zipfile.ZipFile(bot := folder / "bot.zip", "w") as packed:
        packed.writestr("main.py", "open('model.bin', 'rb').read(9)\nprint(0)")
        packed.writestr("model.bin", os.urandom(size_mb << 20))
    db = Database(folder / "data")
    creating.create(db, read_config({"slug": "big", "game": "snake", "upload_mb": 200}), "")
    token = accounts.new_token(db, accounts.add(db, "a@example.org", "a", None))
    command = [*JUDGE, "serve", "--port", "0", "--data", db.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+", line)))
            started = time.monotonic()
            submit = [*JUDGE, "submit", bot, "--to", f"{url}/contests/big", "--token", token]
            subprocess.run(submit, check=True, capture_output=True)
            took_s = time.monotonic() - started
            own, *others = map(peak_mb, descendants(server.pid))
        finally:
            server.terminate()
    print(
        f"a model of {size_mb} MB: accepted in {took_s:.1f} s; peaks of {own} MB in the server and",
        f"{max(others)} MB in a worker; a match takes {match_ms(db.folder, bot):.0f} ms",
    )


if __name__ == "__main__":
    for size_mb in (1, 199):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size_mb)
