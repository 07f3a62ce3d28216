"""The commands that belong to one game."""
