"""What ladders need: ratings over time, seasons, versions kept at home, and indexes for the latest."""

from sqlite_utils import Database

from judge.store.migrations.scripts import run_script


def migrate(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE rating_points (
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            stage INTEGER NOT NULL,
            day TEXT NOT NULL,
            player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
            at REAL NOT NULL,
            rating REAL NOT NULL,
            margin REAL NOT NULL,
            PRIMARY KEY (contest_id, stage, day, player)
        ) WITHOUT ROWID;
        CREATE INDEX rating_points_by_player ON rating_points (player);
        CREATE TABLE home_versions (
            id INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE,
            added_at REAL NOT NULL,
            params JSON TEXT NOT NULL,
            note TEXT NOT NULL DEFAULT '',
            seeds JSON TEXT NOT NULL DEFAULT '[]'
        );
        ALTER TABLE submissions ADD COLUMN note TEXT NOT NULL DEFAULT '';
        CREATE TABLE seasons (
            contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
            follows INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE
        );
        DROP INDEX roster_events_by_entrant;
        CREATE INDEX roster_events_by_entrant ON roster_events (entrant_id, at);
        CREATE INDEX roster_events_by_player ON roster_events (player, at);
        CREATE INDEX roster_rulings ON roster_events (entrant_id) WHERE kind != 'activate';
        """,
    )
