"""Makes the labs' table that of all long jobs. The similarity reports and the solves' states move into it."""

from sqlite_utils import Database

from judge.store.migrations.scripts import run_script


def migrate(db: Database) -> None:
    # The table is changed in place, since `monopoly_games` refers to it, and would be emptied with it.
    run_script(
        db,
        """
        DROP INDEX lab_jobs_waiting;
        ALTER TABLE lab_jobs RENAME TO jobs;
        ALTER TABLE jobs RENAME function TO kind;
        ALTER TABLE jobs RENAME created_at TO started_at;
        ALTER TABLE jobs RENAME error TO old_error;
        ALTER TABLE jobs ADD key TEXT NOT NULL DEFAULT '';
        ALTER TABLE jobs ADD finished_key TEXT NOT NULL DEFAULT '';
        ALTER TABLE jobs ADD status TEXT NOT NULL DEFAULT 'waiting';
        ALTER TABLE jobs ADD error TEXT NOT NULL DEFAULT '';
        ALTER TABLE jobs ADD total INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE jobs ADD contest_id INTEGER REFERENCES contests ON DELETE CASCADE;
        ALTER TABLE jobs ADD revision INTEGER;
        UPDATE jobs SET status = 'done', progress = 1 WHERE value NOT NULL;
        UPDATE jobs SET status = 'stopped' WHERE old_error = 'It was stopped.';
        UPDATE jobs SET status = 'failed', error = old_error WHERE old_error != 'It was stopped.';
        ALTER TABLE jobs DROP old_error;
        ALTER TABLE jobs DROP is_eager;

        INSERT INTO jobs (kind, argument, contest_id, status, progress, started_at, value)
        SELECT 'similarity', json_object('contest', contest_id), contest_id, 'done', 1,
            json_extract(CAST(content AS TEXT), '$.made_at'), CAST(content AS TEXT)
        FROM similarity_reports;
        DROP TABLE similarity_reports;

        INSERT INTO jobs (kind, argument, status, error, started_at)
        SELECT 'solve', json_object('solve', id),
            iif(state = 'running', 'waiting', 'failed'), coalesce(error, ''), 0
        FROM reversi_solves WHERE state = 'running' OR (state = 'stopped' AND error NOT NULL);
        ALTER TABLE reversi_solves DROP state;
        ALTER TABLE reversi_solves DROP error;

        UPDATE jobs SET key = lower(hex(randomblob(8)));
        UPDATE jobs SET finished_key = key WHERE status = 'done';
        CREATE UNIQUE INDEX jobs_by_key ON jobs (key);
        CREATE INDEX jobs_by_finished_key ON jobs (finished_key);
        CREATE INDEX jobs_waiting ON jobs (kind) WHERE status = 'waiting';
        CREATE INDEX jobs_by_contest ON jobs (contest_id) WHERE contest_id NOT NULL
        """,
    )
