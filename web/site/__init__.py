"""What every request shares: its context, sessions and limits; and the demo's data."""
