"""A match's page, the replay player, and the game's files that the player loads."""
