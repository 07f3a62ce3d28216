"""Contests: matches, formats, the store, the scheduler, workers and the command line."""
