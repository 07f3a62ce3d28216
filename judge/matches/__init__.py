"""Plays matches: a game's referee on one side, sandboxed bots on the other."""
