"""The Reversi solver's runs, and the top of each one's search tree."""

from typing import Literal

from msgspec import Struct

from judge.labs.reversi.tree import Node
from judge.store.database import Database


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
    error: str | None


def find_or_add(db: Database, size: str, board: str, side: str, leaf_empties: int) -> Solve:
    db.insert("reversi_solves", "IGNORE", size=size, board=board, side=side, leaf_empties=leaf_empties)
    (found,) = db.all(
        Solve, "SELECT * FROM reversi_solves WHERE size = ? AND board = ? AND side = ?", size, board, side
    )
    return found


def solves(db: Database) -> list[Solve]:
    return db.all(Solve, "SELECT * FROM reversi_solves ORDER BY id DESC")


def by_id(db: Database, id: int) -> Solve | None:
    return db.one(Solve, "SELECT * FROM reversi_solves WHERE id = ?", id)


def change(db: Database, id: int, **values: object) -> None:
    db.update("reversi_solves", id, **values)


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
