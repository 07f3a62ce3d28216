"""An entrant's own pages: the studio, their versions, reports, comparisons and games by hand."""

from pathlib import Path


def editor_version() -> str | None:
    """The version of Ace that the install fetched, if it could."""
    stamp = Path(__file__).parents[1] / "static/ace/VERSION"
    return stamp.read_text().split()[0] if stamp.exists() else None
