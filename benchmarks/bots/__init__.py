"""What it costs to run a bot."""
