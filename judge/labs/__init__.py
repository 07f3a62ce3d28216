"""Commands and tools that belong to one game. Their mathematics stays in that game's own folder."""
