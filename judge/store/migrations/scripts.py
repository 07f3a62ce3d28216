"""Runs a migration's SQL."""

from sqlite_utils import Database


def run_script(db: Database, script: str) -> None:
    """Runs one statement at a time, since `executescript` would end the migration's transaction."""
    for statement in script.split(";\n"):
        db.execute(statement)
