"""What a ladder needs: each bot's rating over time, and an entrant's latest versions without reading all."""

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
        DROP INDEX roster_events_by_entrant;
        CREATE INDEX roster_events_by_entrant ON roster_events (entrant_id, at);
        CREATE INDEX roster_events_by_player ON roster_events (player, at);
        CREATE INDEX roster_rulings ON roster_events (entrant_id) WHERE kind != 'activate';
        """,
    )
