"""Text that people type or take away: names, settings and spreadsheets."""
