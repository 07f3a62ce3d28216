"""Lets a person's game belong to no contest. SQLite drops a NOT NULL only by making the table again."""

from sqlite_utils import Database

_STATEMENTS = (
    "ALTER TABLE person_games RENAME TO old_person_games",
    """CREATE TABLE person_games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        contest_id INTEGER REFERENCES contests ON DELETE CASCADE,
        key TEXT NOT NULL UNIQUE,
        user_id INTEGER REFERENCES users,
        opponent TEXT NOT NULL,
        owner INTEGER REFERENCES entrants ON DELETE CASCADE,
        seat INTEGER NOT NULL,
        state TEXT NOT NULL DEFAULT 'thinking',
        step INTEGER NOT NULL DEFAULT 0,
        started_at REAL NOT NULL,
        moved_at REAL NOT NULL,
        match JSON TEXT NOT NULL,
        given JSON TEXT NOT NULL DEFAULT '[]',
        content BLOB
    )""",
    "INSERT INTO person_games SELECT * FROM old_person_games",
    "DROP TABLE old_person_games",
    "CREATE INDEX person_games_thinking ON person_games (moved_at) WHERE state = 'thinking'",
    "CREATE INDEX person_games_by_user ON person_games (user_id)",
)


def migrate(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
