"""Solves of Reversi positions. Each answer is stored as it comes, so a stop or a crash loses little."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import msgspec

from games.reversi.notation import read_position
from games.reversi.rules import Position
from judge.labs.reversi import FUNCTION
from judge.labs.reversi.tree import Tree
from judge.scheduler.kind import Kind, Offer, Workload
from judge.store import Database, jobs, reversi
from judge.store.jobs import Job
from judge.store.reversi import Solve
from judge.work.tasks import Compute, Computed

LEAF_EMPTIES = 24


def begin(db: Database, position: Position, leaf_empties: int = LEAF_EMPTIES) -> Solve:
    side = "X" if position.is_black else "O"
    return reversi.find_or_add(db, str(position.shape), position.cells(), side, leaf_empties)


def tree_of(db: Database, solve: Solve) -> Tree:
    start = read_position(solve.size, solve.board, solve.side)
    return Tree(start, solve.leaf_empties, reversi.nodes_of(db, solve.id))


class Solving:
    """One solve with its tree in memory, on the server or at the command line."""

    def __init__(self, db: Database, solve: Solve) -> None:
        self._db = db
        self._id = solve.id
        self.tree = tree_of(db, solve)

    def wanted(self) -> Iterator[Compute]:
        return (Compute(FUNCTION, request | {"solve": self._id}) for request in self.tree.wanted())

    def take_in(self, task: Compute, answer: Any) -> None:
        request = task.argument
        with self._db.transaction():
            if request["step"] == "line":  # the last step
                reversi.save(self._db, self._id, [self.tree.root], answer["nodes"])
                reversi.finish(self._db, self._id, self.tree.bounds[0], request["after"] + answer["line"])
            else:
                reversi.save(self._db, self._id, self.tree.take_in(request, answer), answer["nodes"])


class SolveStep(NamedTuple):
    job: Job
    task: Compute


class ReversiSolves(Kind[SolveStep]):
    """A solve's job has many tasks at once, which come from its tree."""

    title = "Reversi solves"

    def __init__(self, db: Database, load: Workload) -> None:
        super().__init__(db, load)
        self._solving: dict[str, Solving] = {}  # by the key of the job

    def wanted(self) -> Iterator[Offer[SolveStep]]:
        if not self.load.executor.has_room():  # walking a tree takes time
            return
        waiting = jobs.waiting(self.db, reversi.SOLVE_JOB)
        self._solving = {job.key: self._solving[job.key] for job in waiting if job.key in self._solving}
        for job in waiting:
            if job.key not in self._solving:
                solve = reversi.by_id(self.db, job.argument["solve"])
                assert solve
                self._solving[job.key] = Solving(self.db, solve)
            for task in self._solving[job.key].wanted():
                yield Offer(self, SolveStep(job, task), "idle")

    def pieces(self, step: SolveStep) -> list[Hashable]:
        return [msgspec.json.encode(step.task)]

    def task_for(self, step: SolveStep) -> Compute:
        return step.task

    def take_in(self, step: SolveStep, result: Computed) -> None:
        # If storing fails, the tree in memory is ahead of the stored one, and must be read again.
        if solving := self._solving.pop(step.job.key, None):
            solving.take_in(step.task, result.value)
            self._solving[step.job.key] = solving

    def give_up(self, step: SolveStep, reason: str) -> None:
        jobs.fail(self.db, step.job, reason)
