"""For those who bring their own game: a plug-in to start from, and the checks that any game must pass."""
