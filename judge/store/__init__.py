"""SQLite is the only truth, and all SQL lives in this package."""
