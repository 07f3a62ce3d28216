"""What several benchmarks need."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from games import load_game
from judge.contests import joining
from judge.contests.contest import Contest
from judge.contests.uploads import entries
from judge.matches.bots.admitting import read_upload
from judge.people import accounts
from judge.store import Database, contests, entrants, uploads
from judge.store.entrants import Entrant, Event

JUDGE = [sys.executable, "-P", "-m", "botjudge"]
CHECKOUT = Path(__file__).parents[1]
RELEASE = "785b1d0"


def release_in(folder: Path) -> Path:
    """The first release's code, for PYTHONPATH."""
    code = folder / "release"
    code.mkdir()
    packed = subprocess.check_output(["git", "archive", RELEASE], cwd=CHECKOUT)
    subprocess.run(["tar", "-x", "-C", code], input=packed, check=True)
    return code


def use_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def predictors(folder: Path, count: int, language: str = "js") -> list[Path]:
    """Distinct bots that all learn their opponent, each with its own opinion of what mp is worth."""
    if language == "js":
        template = load_game("duragonball").house_bots()["predictor"].read_text()
    else:
        template = Path(__file__).with_name("predictor_bot.py").read_text()
    assert "MP_WORTH = 1.4" in template
    paths = [folder / f"bot{index:03}.{language}" for index in range(count)]
    for index, path in enumerate(paths):
        path.write_text(template.replace("MP_WORTH = 1.4", f"MP_WORTH = {0.8 + 1.2 * index / count:.4f}"))
    return paths


def timed_judge(folder: Path, *arguments: object) -> tuple[dict, float]:
    """The JSON output and the wall seconds of a whole command, which starts with an empty cache."""
    started = time.perf_counter()
    done = subprocess.run(
        [*JUDGE, *map(str, arguments), "--json"],
        env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache")},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout), time.perf_counter() - started


def reference_data() -> Path:
    folder = Path(__file__).parents[2] / "shared" / "games"
    if not folder.is_dir():
        print("Skipped: the original engines' data, in ../shared/games, is not beside this clone.")
        sys.exit()
    return folder


def enter(db: Database, contest: Contest, name: str, path: Path) -> None:
    email = f"{name}@example.org"
    user = accounts.find(db, email) or accounts.add(db, email, name, None)
    upload = entries.Upload(path.name, path.read_bytes(), db.now())
    entries.submit(db, contest, joining.join(db, contest, user), upload)


def activate(db: Database, contest: Contest, entrant: Entrant, name: str, text: str) -> None:
    """Puts a bot in play without its trial."""
    program = uploads.keep_source(db, read_upload(contest.game, name, text.encode()))
    player = entrants.player_for(db, entrant.id, program)
    entrants.add_event(db, Event(entrant.id, db.now(), "activate", None, player, ""))
    contests.touch(db, contest.id)


def descendants(pid: int) -> list[int]:
    """The ids of a process and of all its descendants."""
    found = [pid]
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            found += (
                each for child in (task / "children").read_text().split() for each in descendants(int(child))
            )
    return found


def memory_mb(pid: int) -> float:
    """A process's own pages, without those of the files that it maps."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()[0]) / 1024
    return 0.0


class MemoryWatch:
    """Samples a process, and all its descendants, twice a second. It prints the peak of each quarter."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._samples = []
        self._stop = threading.Event()

    def _sample(self) -> None:
        while not self._stop.wait(0.5):
            self._samples.append((memory_mb(self._pid), sum(map(memory_mb, descendants(self._pid)))))

    def __enter__(self) -> "MemoryWatch":
        threading.Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()

    def __str__(self) -> str:
        size = -(-len(self._samples) // 4) or 1
        quarters = [self._samples[start : start + size] for start in range(0, len(self._samples), size)]
        own, whole = (" ".join(f"{max(each[at] for each in part):.0f}" for part in quarters) for at in (0, 1))
        return f"MB by quarter: {own}, with workers and bots {whole}"
