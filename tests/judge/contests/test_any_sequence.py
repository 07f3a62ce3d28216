"""Whatever entrants, the organizer, the clock and the scheduler do, in any order, a contest stays true.

For a long run: CONTEST_RUNS=2000 CONTEST_SEED=1 pytest -s --timeout 0 tests/judge/contests/test_any_sequence.py
"""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from judge.archive import checking, packing
from judge.formats import FORMATS
from tests.judge.contests.sequences.contests import CONTESTS
from tests.judge.contests.sequences.model import DESK, HOUR, tally
from tests.judge.contests.sequences.organizer import OrganizerSteps


class ContestMachine(OrganizerSteps):
    """Begins a contest, lets time and the scheduler go on, and takes it to its archive."""

    @initialize(
        size=st.sampled_from([5, 4, 7, 2, 12]),
        publish=st.sampled_from(["live", "daily"]),
        head_start=st.integers(0, 4),
        baselines=st.sampled_from([[], ["house:random"]]),
    )
    def begin(self, size, publish, head_start, baselines):
        self.world.add_contest(
            stages=self.stages,
            publish=publish,
            replays="public",
            closes="2027-04-15",
            team_size=2,
            baselines=baselines,
        )
        self.names = [f"bot{number}" for number in range(size + 1)]
        for person in range(size):
            self.upload(person, person % 4, False)
        self.join_a_team(size, 0)
        if head_start < 2:
            self.extend(1, 20, is_from_page=False, is_used=False)
        for _ in range(head_start):
            self.go_on()
            self.check()
        if head_start:
            self.make_a_ruling(size - head_start % 2 - 1, "disqualify", is_from_page=False)

    @rule(hours=st.sampled_from([1, 25]))
    def wait(self, hours):
        self.world.now += hours * HOUR

    @rule(times=st.sampled_from([1, 2, 100]))
    def schedule(self, times):
        for _ in range(times):
            if not self.world.scheduler.step(0):
                break

    @rule()
    def restart(self):
        self.slow_uploads.clear()  # never acknowledged
        self.world.restart()

    def teardown(self):
        with self.folder:
            if self.is_sound:
                self.finish()
            self.world.db.connection.close()

    def finish(self):
        """Takes the contest to its end, and verifies its archive."""
        tally["contests"] += 1
        while self.slow_uploads:
            self.store_it()
        if not self.erased:  # so that every run has had both
            self.freeze_and_play_on(is_from_page=True, person=1)
            self.check()
            self.erase(len(self.good_uploads))
            self.check()
        for _ in range(9):
            if self.contest.is_over:
                break
            self.go_on()
            if self.contest.in_last_stage:
                self.reveal(len(self.stages) - 1, False)
            self.check()
        if not self.contest.is_over:
            assert "no bot goes on" in self.world.organizer.text(DESK)
            tally["contests in which no bot went on"] += 1
            return
        for page in ("", "/rules", "/leaderboard", "/desk"):
            self.world.organizer.text(f"/contests/cup{page}")
        self.verify_the_archive()

    def verify_the_archive(self):
        archive = Path(self.folder.name, "cup.zip")
        archive.write_bytes(self.world.archive())
        replayed = []
        with packing.Reader(archive) as reader:
            flaw = checking.first_flaw(reader, None, self.published["digest"], lambda: replayed.append(1))
            assert flaw is None
            assert len(replayed) == reader.manifest.match_count
        tally["archives verified"] += 1
        tally["matches verified"] += len(replayed)


def test_every_format_is_among_the_contests():
    assert {stages[0]["format"] for stages in CONTESTS.values() if len(stages) == 1} == FORMATS.keys()


@pytest.mark.parametrize("name", CONTESTS)
def test_a_contest_stays_true(stand_in_game, name):
    class Counted(ContestMachine):
        steps = 0

        @invariant()
        def count(self):
            tally["steps"] += bool(self.steps)  # the first call comes before any step
            self.steps += 1

    @seed(f"{name} {os.environ.get('CONTEST_SEED', 0)}")
    def machine():
        return Counted(CONTESTS[name])

    tally.clear()
    runs = max(int(os.environ.get("CONTEST_RUNS", 5 * len(CONTESTS))) // len(CONTESTS), 1)
    options = settings(
        max_examples=runs,
        stateful_step_count=50,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(machine, settings=options)
    print(name, dict(sorted(tally.items())))
    reached = ("freeze made", "checks behind a freeze", "erasures", "steps of the show", "matches verified")
    assert [each for each in reached if not tally[each]] == []
    assert tally["contests"] >= runs
    assert tally["archives verified"] == tally["contests"] - tally["contests in which no bot went on"]
