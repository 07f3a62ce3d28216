"""The migrations from format 1 to format 2."""

from sqlite_utils import Database

from judge.store.migrations import stage_states
from judge.store.migrations.scripts import run_script
from judge.text.names import name_key


def m003_stage_states(db: Database) -> None:
    run_script(
        db,
        """
        ALTER TABLE stages ADD state TEXT NOT NULL DEFAULT 'open';
        ALTER TABLE stages ADD deadline REAL;
        ALTER TABLE stages ADD roll JSON TEXT;
        ALTER TABLE stages ADD rules JSON TEXT;
        ALTER TABLE stages ADD shown JSON TEXT NOT NULL DEFAULT '{}';
        ALTER TABLE stages ADD shown_at REAL;
        ALTER TABLE stages ADD tells_finalists INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE stages ADD corrected JSON TEXT NOT NULL DEFAULT '[]';
        CREATE INDEX audit_by_slug ON audit (slug)
        """,
    )
    stage_states.record(db)
    db.execute("ALTER TABLE stages DROP walkovers")
    # More characters count as invisible. Of two names that are now twins, both stay.
    for id, name in db.execute("SELECT id, name FROM entrants").fetchall():
        db.execute("UPDATE OR IGNORE entrants SET name_key = ? WHERE id = ?", [name_key(name), id])


def m004_judging(db: Database) -> None:
    run_script(
        db,
        """
        ALTER TABLE epochs ADD game JSON TEXT;
        ALTER TABLE players ADD match_s REAL NOT NULL DEFAULT 0;
        ALTER TABLE entrants ADD last_turn INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE lab_jobs ADD progress REAL NOT NULL DEFAULT 0;
        ALTER TABLE lab_jobs ADD state JSON TEXT
        """,
    )


def m005_uploaded_games(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE uploaded_games (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            bundle TEXT NOT NULL,
            referee TEXT NOT NULL,
            uploaded_at REAL NOT NULL
        )
        """,
    )


def m006_accounts(db: Database) -> None:
    """A released cookie holds its account's stamp, so that becomes the key of one session."""
    run_script(
        db,
        """
        ALTER TABLE users ADD is_proven INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE users ADD promotions INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE users ADD is_erased INTEGER NOT NULL DEFAULT 0;
        UPDATE users SET promotions = 1
            WHERE is_organizer AND email || ' is now an organizer.' IN (SELECT text FROM audit);
        UPDATE users SET is_proven = is_confirmed OR (is_organizer AND NOT promotions);
        CREATE TABLE credentials (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            user_id INTEGER NOT NULL REFERENCES users,
            kind TEXT NOT NULL,
            key TEXT NOT NULL,
            name TEXT NOT NULL,
            created_at REAL NOT NULL,
            UNIQUE (kind, key)
        );
        CREATE INDEX credentials_by_user ON credentials (user_id);
        INSERT INTO credentials (user_id, kind, key, name, created_at)
            SELECT id, 'token', token_hash, '', created_at FROM users WHERE token_hash NOT NULL;
        INSERT OR IGNORE INTO credentials (user_id, kind, key, name, created_at)
            SELECT id, 'session', session_stamp, 'Browsers from before the upgrade', strftime('%s', 'now')
            FROM users WHERE password_hash != '';
        UPDATE users SET token_hash = NULL /* SQLite cannot drop a column that is unique */
        """,
    )


def m007_courses(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE members (
            id INTEGER PRIMARY KEY,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
            user_id INTEGER NOT NULL REFERENCES users,
            joined_at REAL NOT NULL,
            left_at REAL
        );
        CREATE UNIQUE INDEX members_present ON members (contest_id, user_id) WHERE left_at IS NULL;
        CREATE INDEX members_by_entrant ON members (entrant_id);
        CREATE INDEX members_by_user ON members (user_id);
        INSERT INTO members (contest_id, entrant_id, user_id, joined_at)
            SELECT contest_id, id, user_id, coalesce(
                (SELECT min(received_at) FROM submissions WHERE entrant_id = entrants.id),
                (SELECT created_at FROM contests WHERE id = contest_id))
            FROM entrants WHERE user_id NOT NULL;
        ALTER TABLE submissions ADD sent_by INTEGER REFERENCES users;
        UPDATE submissions SET sent_by = (SELECT user_id FROM entrants WHERE id = entrant_id);
        UPDATE entrants SET user_id = NULL /* SQLite cannot drop a column that is unique */;

        ALTER TABLE entrants ADD invitation TEXT;
        CREATE UNIQUE INDEX entrants_by_invitation ON entrants (invitation);
        ALTER TABLE entrants ADD listed_as TEXT NOT NULL DEFAULT '';
        ALTER TABLE entrants ADD baseline INTEGER;
        ALTER TABLE stages ADD extensions JSON TEXT NOT NULL DEFAULT '{}';
        CREATE TABLE places (
            id INTEGER PRIMARY KEY,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            email TEXT NOT NULL,
            name TEXT NOT NULL,
            student_id TEXT NOT NULL,
            team TEXT NOT NULL,
            user_id INTEGER REFERENCES users,
            entrant_id INTEGER REFERENCES entrants ON DELETE SET NULL,
            link TEXT UNIQUE,
            UNIQUE (email, contest_id),
            UNIQUE (contest_id, user_id)
        );
        CREATE INDEX places_by_entrant ON places (entrant_id);
        CREATE TABLE assistants (
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            user_id INTEGER NOT NULL REFERENCES users,
            PRIMARY KEY (contest_id, user_id)
        );
        CREATE TABLE similarity_reports (
            contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
            content BLOB NOT NULL
        )
        """,
    )


def m008_studio(db: Database) -> None:
    run_script(
        db,
        """
        ALTER TABLE submissions ADD opponent_player INTEGER;
        ALTER TABLE submissions ADD seed_of INTEGER;
        ALTER TABLE submissions ADD is_free INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE entrants ADD takes_challenges INTEGER NOT NULL DEFAULT 0;
        CREATE TABLE person_games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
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
        );
        CREATE INDEX person_games_thinking ON person_games (moved_at) WHERE state = 'thinking';
        CREATE INDEX person_games_by_user ON person_games (user_id)
        """,
    )


def m009_events(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE pictures (
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            name TEXT NOT NULL,
            media_type TEXT NOT NULL,
            digest TEXT NOT NULL,
            data BLOB NOT NULL,
            UNIQUE (contest_id, name)
        );
        CREATE TABLE news (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            kind TEXT NOT NULL,
            subject TEXT NOT NULL,
            at REAL NOT NULL
        );
        CREATE INDEX news_by_contest ON news (contest_id);
        CREATE TABLE receivers (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            contest_id INTEGER REFERENCES contests ON DELETE CASCADE,
            url TEXT NOT NULL,
            title TEXT NOT NULL,
            told_up_to INTEGER NOT NULL,
            wants_test INTEGER NOT NULL DEFAULT 0,
            sent_at REAL,
            error TEXT NOT NULL DEFAULT ''
        );
        CREATE TABLE wall_freezes (
            contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
            at REAL NOT NULL,
            content BLOB NOT NULL
        )
        """,
    )


def m010_workbench(db: Database) -> None:
    run_script(db, "ALTER TABLE comparisons ADD measure TEXT NOT NULL DEFAULT 'outcome'")
