"""What courses need: how their lists are read, marks that staff have set, and the scores of late uploads."""

from sqlite_utils import Database

from judge.store.migrations.scripts import run_script


def migrate(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE courses (
            contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
            list_habits JSON TEXT NOT NULL DEFAULT '{}',
            late_secret BLOB
        );
        CREATE TABLE set_marks (
            id INTEGER PRIMARY KEY,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            place_id INTEGER UNIQUE REFERENCES places ON DELETE CASCADE,
            user_id INTEGER REFERENCES users,
            mark REAL NOT NULL,
            reason TEXT NOT NULL,
            UNIQUE (contest_id, user_id)
        );
        CREATE TABLE late_scores (
            epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
            players JSON TEXT NOT NULL,
            label TEXT NOT NULL,
            score JSON TEXT NOT NULL,
            PRIMARY KEY (epoch, players, label)
        ) WITHOUT ROWID;
        """,
    )
