"""The store keeps all state in one SQLite file in the data folder.

All SQL is in this package, a module per subject.
"""

from judge.store.database import Database

__all__ = ["Database"]
