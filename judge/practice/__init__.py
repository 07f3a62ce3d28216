"""An entrant's work on the server that counts for no standings: drafts, comparisons and games by hand."""
