"""From a contest's uploads to its standings.

roster.py     who is in the contest, with which version, at any instant
seeds.py      seeds and match keys, from the contest's secret
fields.py     who plays a stage
plan.py       which boards are due: what the scheduler works towards
audiences.py  which matches may share a bot's process
counting.py   which matches and versions count for a board
standings.py  from results to a board
cutoffs.py    whether the ranks that matter are within noise
"""
