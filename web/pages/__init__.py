"""The pages for entrants and spectators."""
