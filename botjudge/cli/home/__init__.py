"""The commands that need no server: playing, comparing and tuning bots, and starting a bot or a game."""
