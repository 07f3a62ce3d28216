"""Turns data into what a browser shows: text, charts, the replay player and the archive's pages."""
