"""A finished contest as one zip that anyone can check.

manifest.py    what it says of the contest, as contest.json
collecting.py  from the database to a manifest, replays and sources
packing.py     writing and reading the zip, within limits
checking.py    whether all in it follows from the secret, the roster and the moves

It has the deciding matches: all that were played after entries locked. Those before that decide nothing.
"""
