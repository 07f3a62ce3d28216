"""The tables of the first release."""

from sqlite_utils import Database

from judge.store.migrations.scripts import run_script


def m001_contests(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE facts (name TEXT PRIMARY KEY, value JSON TEXT NOT NULL);

        CREATE TABLE users (
            id INTEGER PRIMARY KEY,
            email TEXT NOT NULL UNIQUE,
            name TEXT NOT NULL,
            is_organizer INTEGER NOT NULL,
            is_confirmed INTEGER NOT NULL DEFAULT 0,
            password_hash TEXT NOT NULL,
            token_hash TEXT UNIQUE,
            session_stamp TEXT NOT NULL,
            created_at REAL NOT NULL
        );

        CREATE TABLE contests (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            slug TEXT NOT NULL UNIQUE,
            config JSON TEXT NOT NULL,
            secret BLOB NOT NULL,
            revision INTEGER NOT NULL DEFAULT 0,
            rehearses INTEGER REFERENCES contests ON DELETE CASCADE,
            cue JSON TEXT,
            created_at REAL NOT NULL
        );
        CREATE TABLE epochs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            rules INTEGER NOT NULL,
            settings JSON TEXT NOT NULL
        );
        CREATE TABLE stages (
            id INTEGER PRIMARY KEY,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            number INTEGER NOT NULL,
            epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
            rejudge_epoch INTEGER REFERENCES epochs ON DELETE SET NULL,
            started_at REAL NOT NULL,
            qualified JSON TEXT,
            walkovers JSON TEXT NOT NULL DEFAULT '{}',
            told JSON TEXT NOT NULL DEFAULT '[]',
            revealed_at REAL,
            UNIQUE (contest_id, number)
        );

        CREATE TABLE entrants (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            user_id INTEGER REFERENCES users,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            name_key TEXT NOT NULL,
            name_is_locked INTEGER NOT NULL DEFAULT 0,
            UNIQUE (contest_id, user_id),
            UNIQUE (contest_id, name_key)
        );
        CREATE TABLE programs (
            digest TEXT PRIMARY KEY,
            language TEXT NOT NULL,
            reference_only INTEGER NOT NULL DEFAULT 0
        );
        CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
        CREATE TABLE players (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
            program TEXT NOT NULL REFERENCES programs,
            UNIQUE (entrant_id, program)
        );
        CREATE TABLE submissions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
            player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
            received_at REAL NOT NULL,
            file_name TEXT NOT NULL,
            original TEXT NOT NULL REFERENCES blobs,
            is_practice INTEGER NOT NULL,
            opponent TEXT NOT NULL,
            status TEXT NOT NULL DEFAULT 'queued',
            has_warning INTEGER NOT NULL DEFAULT 0,
            message TEXT NOT NULL DEFAULT '',
            trial BLOB
        );
        CREATE INDEX submissions_by_entrant ON submissions (entrant_id);
        CREATE INDEX submissions_waiting ON submissions (id) WHERE status IN ('queued', 'checking');
        CREATE TABLE roster_events (
            id INTEGER PRIMARY KEY,
            entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
            at REAL NOT NULL,
            kind TEXT NOT NULL,
            submission INTEGER REFERENCES submissions ON DELETE CASCADE,
            player INTEGER REFERENCES players ON DELETE CASCADE,
            reason TEXT NOT NULL
        );
        CREATE INDEX roster_events_by_entrant ON roster_events (entrant_id);

        CREATE TABLE results (
            id INTEGER PRIMARY KEY,
            key INTEGER NOT NULL UNIQUE,
            epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
            stage INTEGER NOT NULL,
            locked INTEGER NOT NULL,
            label TEXT NOT NULL,
            players JSON TEXT NOT NULL,
            score JSON TEXT NOT NULL,
            wall_s REAL NOT NULL,
            is_starved INTEGER NOT NULL,
            is_published INTEGER NOT NULL DEFAULT 0
        );
        CREATE INDEX results_by_pool ON results (epoch, stage, locked);
        CREATE INDEX results_starved ON results (epoch) WHERE is_starved;
        CREATE TABLE seats (
            player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
            result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
            verdict TEXT NOT NULL,
            moves INTEGER NOT NULL,
            cpu_s REAL NOT NULL,
            slowest_s REAL NOT NULL,
            PRIMARY KEY (player, result_id)
        ) WITHOUT ROWID;
        CREATE INDEX seats_by_result ON seats (result_id);
        CREATE TABLE recordings (
            result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
            played_at REAL NOT NULL,
            worker TEXT NOT NULL,
            checksum BLOB NOT NULL,
            replay BLOB NOT NULL,
            reports BLOB NOT NULL
        );
        CREATE TABLE forbidden_acts (
            player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
            act TEXT NOT NULL,
            PRIMARY KEY (player, act)
        );

        CREATE TABLE boards (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            stage INTEGER NOT NULL,
            kind TEXT NOT NULL,
            day TEXT NOT NULL,
            cutoff REAL,
            made_at REAL NOT NULL,
            epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
            basis TEXT NOT NULL,
            is_complete INTEGER NOT NULL,
            content BLOB NOT NULL,
            UNIQUE (contest_id, stage, kind, day)
        );
        CREATE TABLE advancements (
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            stage INTEGER NOT NULL,
            content BLOB NOT NULL,
            PRIMARY KEY (contest_id, stage)
        );
        CREATE TABLE comparisons (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
            new INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
            old INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
            against JSON TEXT NOT NULL,
            seats INTEGER NOT NULL,
            epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
            asked_at REAL NOT NULL,
            is_running INTEGER NOT NULL DEFAULT 1,
            spent_s REAL NOT NULL DEFAULT 0,
            finding JSON TEXT,
            error TEXT NOT NULL DEFAULT '',
            games JSON TEXT NOT NULL DEFAULT '{}'
        );
        CREATE INDEX comparisons_by_entrant ON comparisons (entrant_id);
        CREATE INDEX comparisons_running ON comparisons (spent_s) WHERE is_running;

        CREATE TABLE announcements (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            at REAL NOT NULL,
            text TEXT NOT NULL
        );
        CREATE TABLE audit (
            id INTEGER PRIMARY KEY,
            at REAL NOT NULL,
            actor TEXT NOT NULL,
            slug TEXT NOT NULL,
            text TEXT NOT NULL
        );
        CREATE TABLE host_faults (
            contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
            reason TEXT NOT NULL,
            at REAL NOT NULL,
            count INTEGER NOT NULL,
            PRIMARY KEY (contest_id, reason)
        );
        CREATE TABLE outbox (
            id INTEGER PRIMARY KEY,
            recipient TEXT NOT NULL,
            subject TEXT NOT NULL,
            body TEXT NOT NULL,
            due_at REAL NOT NULL,
            attempts INTEGER NOT NULL DEFAULT 0,
            error TEXT NOT NULL DEFAULT ''
        )
        """,
    )


def m002_labs(db: Database) -> None:
    run_script(
        db,
        """
        CREATE TABLE lab_jobs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            function TEXT NOT NULL,
            argument JSON TEXT NOT NULL,
            is_eager INTEGER NOT NULL,
            created_at REAL NOT NULL,
            value JSON TEXT,
            error TEXT,
            UNIQUE (function, argument)
        );
        CREATE INDEX lab_jobs_waiting ON lab_jobs (id) WHERE value IS NULL AND error IS NULL;
        CREATE TABLE monopoly_games (
            job_id INTEGER NOT NULL REFERENCES lab_jobs ON DELETE CASCADE,
            number INTEGER NOT NULL,
            rounds INTEGER NOT NULL,
            winner INTEGER,
            players JSON TEXT NOT NULL,
            lands JSON TEXT NOT NULL,
            PRIMARY KEY (job_id, number)
        );
        CREATE TABLE reversi_solves (
            id INTEGER PRIMARY KEY,
            size TEXT NOT NULL,
            board TEXT NOT NULL,
            side TEXT NOT NULL,
            leaf_empties INTEGER NOT NULL,
            state TEXT NOT NULL DEFAULT 'stopped',
            nodes INTEGER NOT NULL DEFAULT 0,
            value INTEGER,
            line JSON TEXT,
            error TEXT,
            UNIQUE (size, board, side)
        );
        CREATE TABLE reversi_nodes (
            solve_id INTEGER NOT NULL REFERENCES reversi_solves ON DELETE CASCADE,
            board TEXT NOT NULL,
            lower INTEGER NOT NULL,
            upper INTEGER NOT NULL,
            children JSON TEXT,
            PRIMARY KEY (solve_id, board)
        )
        """,
    )
