"""The logins that terminals have asked for, until they have their tokens."""

from sqlite_utils import Database

from judge.store.migrations.scripts import run_script


def migrate(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE terminal_logins (
            id INTEGER PRIMARY KEY,
            device_hash TEXT NOT NULL UNIQUE,
            user_code TEXT NOT NULL UNIQUE,
            computer TEXT NOT NULL,
            ends_at REAL NOT NULL,
            state TEXT NOT NULL DEFAULT 'waiting',
            user_id INTEGER REFERENCES users
        );
        """,
    )
