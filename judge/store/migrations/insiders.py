"""What a private site needs: whom an organizer has vouched for, second factors, and projectors' links."""

from sqlite_utils import Database

from judge.store.migrations.scripts import run_script


def migrate(db: Database) -> None:
    # An address that was proven by no mail, sign-on or class list was proven by an organizer's word.
    run_script(
        db,
        """
        ALTER TABLE users ADD COLUMN is_vouched_for INTEGER NOT NULL DEFAULT 0;
        UPDATE users SET is_vouched_for = 1 WHERE is_proven AND NOT is_confirmed
            AND id NOT IN (SELECT user_id FROM credentials WHERE kind = 'sign-on')
            AND id NOT IN (SELECT user_id FROM places WHERE user_id NOT NULL);
        UPDATE users SET is_vouched_for = 1 WHERE NOT is_erased AND id IN (
            SELECT user_id FROM mentions JOIN audit ON audit.id = entry_id
            WHERE role = 'person' AND kind IN ('ADDED_ACCOUNT', 'ADDED_ORGANIZER', 'CONFIRMED_ADDRESS')
        );
        ALTER TABLE users ADD COLUMN renamed_at REAL;
        CREATE TABLE second_factors (
            id INTEGER PRIMARY KEY,
            user_id INTEGER NOT NULL UNIQUE REFERENCES users,
            secret TEXT NOT NULL,
            last_step INTEGER NOT NULL,
            recovery_hashes JSON TEXT NOT NULL,
            wrong_codes INTEGER NOT NULL DEFAULT 0,
            wrong_at REAL NOT NULL DEFAULT 0
        );
        CREATE TABLE wall_links (
            contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
            key TEXT NOT NULL UNIQUE
        );
        """,
    )
