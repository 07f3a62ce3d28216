"""The scheduler and a bot's page with 100 to 1,000 entrants. Results are made up, so no bot is timed."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tools import activate, memory_mb
from games import load_game
from judge.contests import joining
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.matches.arena import Arena
from judge.matches.bots.admitting import house_bot
from judge.matches.values import Match, Result
from judge.scheduler.board_job import BoardJob
from judge.scheduler.job_processes import JobProcesses
from judge.scheduler.scheduler import Scheduler
from judge.store import Database, entrants
from judge.work.tasks import Played
from judge.work.worker import Setup
from web.app import create_app
from web.core.context import Website


class InstantExecutor:
    """Answers every match at once with one real result."""

    jobs = 2
    workers = ()
    problems = ()

    def __init__(self, result: Result) -> None:
        self.in_flight = []
        self._outcomes = []
        self._result = result
        self.first_task_at = None
        self.matches = 0

    def supply(self, program, read) -> None:
        pass

    def has_room(self, urgent: bool = False) -> bool:
        return len(self.in_flight) < self.jobs

    def submit(self, task, ticket, priority="boards") -> None:
        self.first_task_at = self.first_task_at or time.perf_counter()
        self.matches += len(task.matches)
        self.in_flight.append(ticket)
        self._outcomes.append(Played([self._result] * len(task.matches)))

    def collect(self, timeout_s: float) -> list:
        done = list(zip(self.in_flight, self._outcomes, strict=True))
        self.in_flight = []
        self._outcomes = []
        return done


def bot_page_ms(db: Database, count: int) -> float:
    """The median over different bots, so that no page is asked for twice."""
    client = create_app(Website(db)).test_client()
    times = []
    for id in range(1, count, count // 20):
        started = time.perf_counter()
        assert client.get(f"/contests/big/bots/{id}").text.count('<td class="name">') == 100
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def measure(folder: Path, count: int) -> None:
    db = Database(folder / str(count))
    game = load_game("duragonball")
    contest = creating.create(db, read_config({"slug": "big", "game": game.name, "publish": "live"}), "")
    with Arena(Setup.for_data(db.folder).workshop()) as arena:
        programs = (arena.workshop.keep(house_bot(game, "predictor")),) * 2
        result = arena.play_one(Match(game.name, game.rules_version, contest.config.settings, programs, 1))
    with db.transaction():
        for number in range(count):
            entrant = joining.add_entrant(db, contest.id, None, "ranked", str(number))
            activate(db, contest, entrant, "bot.js", str(number))
        # In bulk, since storing a million one at a time is not what is measured.
        db.write(
            """INSERT INTO results (key, epoch, stage, locked, label, players, score, wall_s, is_starved)
            SELECT a.id * 10000 + b.id, 1, 0, 0, 1 + (a.id > b.id), json_array(a.id, b.id),
                iif((a.id * 7 + b.id) % 3, '[[6,2],[1,2]]', '[[3,6],[2,1]]'), 0.03, 0
            FROM players AS a, players AS b WHERE a.id != b.id"""
        )
        db.write(
            "INSERT INTO seats SELECT value, results.id, 'ok', 0, 0, 0"
            " FROM results, json_each(players) ORDER BY 1, 2"
        )

    publish = BoardJob.publish
    standings_s = []

    def timed_publish(job: BoardJob, db: Database) -> None:
        started = time.perf_counter()
        publish(job, db)
        standings_s.append(time.perf_counter() - started)

    BoardJob.publish = timed_publish
    executor = InstantExecutor(result)
    started = time.perf_counter()
    scheduler = Scheduler(db, executor, JobProcesses(db))
    scheduler.settle()
    start_s = time.perf_counter() - started
    started = time.perf_counter()
    activate(db, contest, entrants.by_id(db, count // 2), "bot.js", "a new version")
    scheduler.settle()
    whole_s = time.perf_counter() - started - standings_s[-1]
    BoardJob.publish = publish
    assert executor.matches == 2 * (count - 1)
    print(
        f"{count:5} entrants: start {start_s:.2f} s, standings {standings_s[-1]:.2f} s,",
        f"first batch of a resubmission {executor.first_task_at - started:.2f} s,",
        f"all {executor.matches:,} scheduled and stored {whole_s:.2f} s",
        f"({1000 * whole_s / executor.matches:.2f} ms each), {memory_mb(os.getpid()):.0f} MB,",
        f"a bot's page {bot_page_ms(db, count):.1f} ms",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for count in map(int, sys.argv[1:] or (100, 300, 1000)):
            measure(Path(name), count)
