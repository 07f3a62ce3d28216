"""The pages for entrants, spectators and whatever monitors the server."""
