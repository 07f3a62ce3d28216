"""Workers and what they are given to do. A worker keeps nothing that cannot be made again."""
