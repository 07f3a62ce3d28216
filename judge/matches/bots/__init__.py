"""Bots before they play: which ones a game takes, their parameters, starters and compile errors."""
