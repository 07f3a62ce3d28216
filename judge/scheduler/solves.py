"""A stored solve. Every answer is saved as it comes, so it can be stopped or killed at any moment."""

from collections.abc import Iterator
from typing import Any

from games.reversi.notation import read_position
from games.reversi.rules import Position
from judge.labs.reversi import FUNCTION
from judge.labs.reversi.tree import Tree
from judge.store import Database, reversi
from judge.store.reversi import Solve
from judge.work.tasks import Compute, Computed

LEAF_EMPTIES = 24


def begin(db: Database, position: Position, leaf_empties: int = LEAF_EMPTIES) -> Solve:
    return reversi.find_or_add(
        db, str(position.shape), position.cells(), "X" if position.is_black else "O", leaf_empties
    )


def tree_of(db: Database, solve: Solve) -> Tree:
    return Tree(
        read_position(solve.size, solve.board, solve.side), solve.leaf_empties, reversi.nodes_of(db, solve.id)
    )


class Solving:
    def __init__(self, db: Database, solve: Solve) -> None:
        self._db, self._id, self.tree = db, solve.id, tree_of(db, solve)

    def wanted(self) -> Iterator[Compute]:
        return (Compute(FUNCTION, request | {"solve": self._id}) for request in self.tree.wanted())

    def take_in(self, task: Compute, answer: Any) -> None:
        request = task.argument
        with self._db.transaction():
            changed = [self.tree.root] if request["step"] == "line" else self.tree.take_in(request, answer)
            reversi.save(self._db, self._id, changed, answer["nodes"])
            if request["step"] == "line":
                line = request["after"] + answer["line"]
                reversi.change(self._db, self._id, state="done", value=self.tree.bounds[0], line=line)


class RunningSolves:
    """The solves that an organizer has started on the server."""

    is_eager = False

    def __init__(self, db: Database) -> None:
        self._db = db
        self._running: dict[int, Solving] = {}

    def wanted(self) -> Iterator[Compute]:
        running = [each for each in reversi.solves(self._db) if each.state == "running"]
        self._running = {each.id: self._running.get(each.id) or Solving(self._db, each) for each in running}
        return (task for each in self._running.values() for task in each.wanted())

    def take_in(self, task: Compute, answer: Computed) -> None:
        # If storing fails, the tree in memory is ahead of the stored one, and must be read again.
        if solving := self._running.pop(task.argument["solve"], None):
            solving.take_in(task, answer.value)
            self._running[task.argument["solve"]] = solving

    def give_up(self, task: Compute, reason: str) -> None:
        reversi.change(self._db, task.argument["solve"], state="stopped", error=reason)
