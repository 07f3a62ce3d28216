"""The labs' jobs that are one computation each."""

from judge.labs import reversi
from judge.labs.monopoly import runs
from judge.scheduler.stored_jobs import LabJobs


class ReversiAnalyses(LabJobs):
    """A visitor waits for each at a page, so they are urgent. One at a time leaves the rest to matches."""

    title = "Reversi positions"
    name = reversi.FUNCTION
    priority = "urgent"

    def places(self) -> int:
        return 1


class MonopolyRuns(LabJobs):
    title = "Monopoly runs"
    name = runs.FUNCTION
