"""Contests: matches, formats, the store, the scheduler and the workers."""
