"""The arithmetic of the formats that rank by a rating. It needs numpy, so they import it only when they play.

bradley_terry.py  ratings from finishing orders
history.py        all of a ladder's results in a compact form, with ratings that follow them
scale.py          how unsure the distances between far ratings are
matchmaking.py    who plays next on a ladder, and against whom
seating.py        tables at which everyone plays equally often, and in each seat
"""
