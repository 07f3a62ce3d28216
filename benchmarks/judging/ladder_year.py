"""What a result costs a ladder's server in its first week, and after a year with two million of them.

The scheduler, the store and the format are real, and the results are simulated. The months between the two
measurements are written in bulk, and the server is then started again.
"""

import os
import resource
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path
from random import Random

import msgspec

from benchmarks.tools import activate, memory_mb
from judge.contests import joining
from judge.contests.contest import find
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.matches.values import Result, SeatReport
from judge.scheduler.job_processes import JobProcesses
from judge.scheduler.scheduler import Scheduler
from judge.store import Database, entrants
from judge.work.tasks import Played

ENTRANTS = 1000
VERSIONS = 20_000
RESULTS = 2_000_000
UPLOADS_A_DAY = 52
MEASURED_DAYS = 2
DAY_S = 86_400
START = 1_800_000_000


def elo_of(program: str) -> float:
    return Random(program).gauss(0, 250)


class SimulatedExecutor:
    jobs = 2
    workers = ()
    problems = ()

    def __init__(self) -> None:
        self.in_flight = []
        self.matches = 0
        self._outcomes = []
        self._random = Random(1)

    def supply(self, program, read) -> None:
        pass

    def has_room(self, urgent: bool = False) -> bool:
        return len(self.in_flight) < self.jobs

    def _result(self, first: str, second: str) -> Result:
        first_wins = self._random.random() < 1 / (1 + 10 ** ((elo_of(second) - elo_of(first)) / 400))
        scores, ranks = ((1, 0), (1, 2)) if first_wins else ((0, 1), (2, 1))
        return Result(scores, ranks, [SeatReport(), SeatReport()], b"", "00")

    def submit(self, task, ticket, priority="boards") -> None:
        self.matches += len(task.matches)
        self.in_flight.append(ticket)
        self._outcomes.append(Played([self._result(*match.programs) for match in task.matches]))

    def collect(self, timeout_s: float) -> list:
        done = list(zip(self.in_flight, self._outcomes, strict=True))
        self.in_flight = []
        self._outcomes = []
        return done


class Club:
    def __init__(self, folder: Path, day: int) -> None:
        self.now = START + day * DAY_S
        self.db = Database(folder, lambda: self.now)
        self._random = Random(day)

    def upload(self) -> None:
        entrant = entrants.by_id(self.db, self._random.randint(1, ENTRANTS))
        activate(self.db, find(self.db, "club"), entrant, "bot.js", f"{self.now}")


def measure(folder: Path, day: int) -> float:
    """The CPU seconds of a result, over some days of uploads, hourly budgets and daily boards."""
    club = Club(folder, day)
    executor = SimulatedExecutor()
    scheduler = Scheduler(club.db, executor, JobProcesses(club.db))
    started = time.process_time()
    scheduler.settle()
    start_s = time.process_time() - started
    executor.matches = 0
    started = time.process_time()
    for _ in range(MEASURED_DAYS * UPLOADS_A_DAY):
        club.now += DAY_S / UPLOADS_A_DAY
        club.upload()
        scheduler.settle()
    each_s = (time.process_time() - started) / executor.matches
    assert not scheduler.problems, scheduler.problems
    versions, results = (club.db.value(f"SELECT count() FROM {table}") for table in ("players", "results"))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"day {day + MEASURED_DAYS}: {versions:,} versions and {results:,} results.",
        f"Catching up {start_s:.1f} s, then {1000 * each_s:.2f} ms for each of {executor.matches:,} results.",
        f"{memory_mb(os.getpid()):.0f} MB, and {peak_mb:.0f} MB at the peak",
        flush=True,
    )
    return each_s


def begin(folder: Path, day: int) -> None:
    club = Club(folder, day)
    config = read_config({"slug": "club", "game": "duragonball", "stages": [{"format": "ladder"}]})
    contest = creating.create(club.db, config, "")
    with club.db.transaction():
        for number in range(ENTRANTS):
            entrant = joining.add_entrant(club.db, contest.id, None, "ranked", str(number))
            activate(club.db, contest, entrant, "bot.js", str(number))


def fill_the_year(folder: Path, day: int) -> None:
    """Adds versions, each with its results against near ratings, and the daily boards, up to day 363."""
    club = Club(folder, day)
    db = club.db
    random = Random(2)
    sql = "SELECT entrant_id, max(id), program FROM players GROUP BY entrant_id"
    present = {entrant: (player, elo_of(program)) for entrant, player, program in db.rows(sql)}
    versions = VERSIONS - db.value("SELECT count() FROM players")
    games_each = -(-(RESULTS - db.value("SELECT count() FROM results")) // versions)
    with db.transaction():
        for number in range(versions):
            club.now += (363 - day) * DAY_S / versions
            club.upload()
            entrant, player, program = db.rows("SELECT entrant_id, max(id), program FROM players").fetchone()
            elo = elo_of(program)
            present.pop(entrant)
            near = sorted(present.values(), key=lambda other: abs(other[1] - elo))[:400]
            present[entrant] = (player, elo)
            rows = []
            for game, (other, others_elo) in enumerate(random.choices(near, k=games_each)):
                wins = random.random() < 1 / (1 + 10 ** ((others_elo - elo) / 400))
                score = "[[1,0],[1,2]]" if wins else "[[0,1],[2,1]]"
                players = msgspec.json.encode([player, other]).decode()
                rows.append((random.getrandbits(62), f"new.{number}.{game}", players, score))
            db.connection.executemany(
                "INSERT INTO results (key, epoch, stage, locked, label, players, score, wall_s, is_starved,"
                " is_published) VALUES (?, 1, 0, 0, ?, ?, ?, 0.03, 0, 1)",
                rows,
            )
        db.write(
            "INSERT OR IGNORE INTO seats SELECT value, results.id, 'ok', 0, 0, 0"
            " FROM results, json_each(players) ORDER BY 1, 2"
        )
        db.write("INSERT OR IGNORE INTO recordings SELECT id, ?, '', '', '', '' FROM results", club.now)
        db.write(
            """WITH RECURSIVE later(days) AS (SELECT 1 UNION ALL SELECT days + 1 FROM later WHERE days < ?)
            INSERT INTO boards
                (contest_id, stage, kind, day, cutoff, made_at, epoch, basis, is_complete, content)
            SELECT contest_id, stage, kind, date(day, days || ' days'), cutoff + days * 86400,
                made_at + days * 86400, epoch, basis, 1, content
            FROM later, (SELECT * FROM boards WHERE kind = 'daily' ORDER BY day DESC LIMIT 1)""",
            363 - day,
        )


if __name__ == "__main__":
    # A process for each step, so that each peak of memory is that of one server.
    with tempfile.TemporaryDirectory() as name, get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        pool.apply(begin, (Path(name), 5))
        first_s = pool.apply(measure, (Path(name), 5))
        pool.apply(fill_the_year, (Path(name), 7))
        last_s = pool.apply(measure, (Path(name), 363))
        print(f"A result costs {last_s / first_s:.2f} times what it did in the first week.")
