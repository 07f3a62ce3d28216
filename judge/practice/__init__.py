"""An entrant's work on the server that counts for no standings: drafts, comparisons, games, and downloads."""
