"""The people in a contest: teams, staff, baselines, and the rulings and extensions that entrants get."""
