"""The Reversi solver's runs, and the top of each one's search tree."""

from typing import Literal

from msgspec import Struct

from judge.labs.reversi.tree import Node
from judge.store import jobs
from judge.store.database import Database

SOLVE_JOB = "solve"


class Solve(Struct, frozen=True):
    id: int
    size: str
    board: str
    side: str
    leaf_empties: int  # a position with no more is one task
    state: Literal["running", "stopped", "done"]  # running means on the server
    nodes: int
    value: int | None
    line: list[str] | None
    error: bool  # a fault stopped it


_SELECT = f"""
    SELECT solve.*, coalesce(jobs.error, '') != '' AS error,
        CASE WHEN solve.value NOT NULL THEN 'done'
            WHEN jobs.status = 'waiting' THEN 'running'
            ELSE 'stopped' END AS state
    FROM reversi_solves AS solve
    LEFT JOIN jobs ON kind = '{SOLVE_JOB}' AND argument = json_object('solve', solve.id)"""


def find_or_add(db: Database, size: str, board: str, side: str, leaf_empties: int) -> Solve:
    db.insert("reversi_solves", "IGNORE", size=size, board=board, side=side, leaf_empties=leaf_empties)
    (found,) = db.all(Solve, f"{_SELECT} WHERE size = ? AND board = ? AND side = ?", size, board, side)
    return found


def solves(db: Database) -> list[Solve]:
    return db.all(Solve, f"{_SELECT} ORDER BY solve.id DESC")


def by_id(db: Database, id: int) -> Solve | None:
    return db.one(Solve, f"{_SELECT} WHERE solve.id = ?", id)


def start(db: Database, id: int) -> None:
    """Has the server work on a solve."""
    jobs.start(db, SOLVE_JOB, {"solve": id})


def stop(db: Database, id: int) -> bool:
    """Stops the server's work on a solve. Returns whether there was any."""
    job = jobs.find(db, SOLVE_JOB, {"solve": id})
    return bool(job and jobs.stop(db, job))


def finish(db: Database, id: int, value: int, line: list[str]) -> None:
    with db.transaction():
        db.update("reversi_solves", id, value=value, line=line)
        if job := jobs.find(db, SOLVE_JOB, {"solve": id}):
            jobs.finish(db, job, {"value": value})


def nodes_of(db: Database, id: int) -> list[Node]:
    return db.all(Node, "SELECT * FROM reversi_nodes WHERE solve_id = ?", id)


def save(db: Database, id: int, changed: list[Node], searched: int) -> None:
    """Bounds only ever tighten, so two that work on one solve cannot undo each other."""
    with db.transaction():
        for node in changed:
            db.write(
                """INSERT INTO reversi_nodes VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                lower = max(lower, excluded.lower), upper = min(upper, excluded.upper),
                children = coalesce(children, excluded.children)""",
                *(id, node.board, node.lower, node.upper, node.children),
            )
        db.write("UPDATE reversi_solves SET nodes = nodes + ? WHERE id = ?", searched, id)


def known_bounds(db: Database, size: str, board: str) -> tuple[int | None, int | None]:
    sql = """
        SELECT max(lower), min(upper) FROM reversi_solves JOIN reversi_nodes AS node ON solve_id = id
        WHERE size = ? AND node.board = ?"""
    ((lower, upper),) = db.rows(sql, size, board)
    return lower, upper
