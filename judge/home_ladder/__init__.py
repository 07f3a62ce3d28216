"""`judge ladder`: one person's table of their own versions, with no server and no account.

It is a contest in a store of its own, in the format `ladder` or, for one seat, `marathon`. Each version is an
entrant, so that all stay in play. The command that adds a version plays its matches.

keeping.py  the store, and the versions in it
playing.py  plays the matches that are new
tables.py   standings, whole and in slices
"""
