"""What one slow but legal bot costs the others, on a server with `--jobs 1`, and how true the estimate is."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.tools import enter, predictors
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.health import status
from judge.store import Database
from tests.server import Server, wait_for

SLOW = 'function think() {{ for (const end = Date.now() + {}; Date.now() < end; ); return "block"; }}'


@contextmanager
def league(folder: Path, call_ms: int, others: int) -> Iterator[tuple[Server, Database, Callable[[], None]]]:
    """A server on which the quick bots have all met, and what enters the newcomer."""
    folder.mkdir()
    *quick, newcomer = predictors(folder, others + 1)
    (slow := folder / "slow.js").write_text(SLOW.format(call_ms))
    with Server(folder / "data", "--jobs", 1) as server:
        db = Database(server.data)
        contest = creating.create(
            db, read_config({"slug": "cup", "game": "duragonball", "publish": "live"}), ""
        )
        for path in (slow, *quick):
            enter(db, contest, path.stem, path)
        wait_for(lambda: db.value("SELECT count() FROM results") >= others * (others - 1), 600)
        yield server, db, lambda: enter(db, contest, "newcomer", newcomer)


def estimate_s(db: Database) -> float:
    return wait_for(lambda: max((each.seconds_left or 0 for each in status.read(db).progress), default=0))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        with league(Path(name, "slow"), 900, 19) as (server, db, enter_newcomer):
            time.sleep(10)  # until the worker is deep in a slow match

            def lacks_only_slow_matches() -> bool:
                rows = server.standings("cup")["standings"]
                return any(row["name"] == "newcomer" and row["pending"] <= 2 for row in rows)

            started = time.perf_counter()
            enter_newcomer()
            wait_for(lacks_only_slow_matches, 600)
            took_s = time.perf_counter() - started
            print(f"0.9 s a call: the newcomer's quick matches are shown after {took_s:.0f} s")
            print(f"  the desk expects {estimate_s(db) / 3600:.1f} hours for the 40 slow ones")
        # That league would take hours, so the estimate is checked on one that ends.
        with league(Path(name, "less slow"), 50, 6) as (server, db, _):
            wait_for(lambda: db.value("SELECT count() FROM results") > 6 * 5, 600)
            time.sleep(2)  # until the desk has heard of it
            expected_s = estimate_s(db)
            started = time.perf_counter()
            wait_for(lambda: server.standings("cup")["complete"], 3600)
            took_s = time.perf_counter() - started
            print(f"50 ms a call: the desk expects {expected_s:.0f} s, and it takes {took_s:.0f} s")


if __name__ == "__main__":
    main()
