"""Prints the schema that the migrations make. `make docs` keeps it as judge/store/schema.sql."""

from sqlite_utils import Database
from sqlite_utils.db import Table

from judge.store.migrations import MIGRATIONS

_HEADING = "-- The database as the migrations leave it. `make docs` writes this file, and no code reads it.\n"


def _described(table: Table) -> str:
    """A table's statement with a line for each column and constraint, and then its indexes."""
    head, _, body = table.schema.partition("(")
    body, _, options = body.rpartition(")")
    lines, depth = [""], 0
    for character in " ".join(body.split()):
        depth += {"(": 1, ")": -1}.get(character, 0)
        if character == "," and not depth:
            lines.append("")
        else:
            lines[-1] += character
    columns = ",\n".join(f"    {line.strip()}" for line in lines)
    sql = (
        "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND type != 'table' AND sql NOT NULL ORDER BY name"
    )
    indexes = [" ".join(statement.split()) + ";\n" for (statement,) in table.db.execute(sql, [table.name])]
    return f"{head.strip()} (\n{columns}\n){options};\n{''.join(indexes)}"


def schema_text() -> str:
    db = Database(memory=True)
    MIGRATIONS.apply(db)
    ours = [table for table in db.tables if "sqlite_" not in table.name]
    return "\n".join([_HEADING, *map(_described, sorted(ours, key=lambda table: table.name))])


if __name__ == "__main__":
    print(schema_text(), end="")
