"""Records which memberships ended because the member joined the staff, so that they can return."""

from sqlite_utils import Database


def migrate(db: Database) -> None:
    db.execute("ALTER TABLE members ADD COLUMN left_for_staff INTEGER NOT NULL DEFAULT 0")
