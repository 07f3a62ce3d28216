"""A contest from its file to its podium.

config.py      the contest file
contest.py     a contest as it stands: its stages, and when each takes entries
editing.py     creating and changing one, and rejudging
entries.py     joining, uploading, and the verdict on an upload
roster.py      who is in, with which version, at any instant
plan.py        which boards are due, and the field of each: what the scheduler works towards
seeds.py       seeds and match keys, from the contest's secret
standings.py   from results to a board
cutoffs.py     whether the places that matter are within noise
comparing.py   an entrant's comparison of two versions
advancing.py   going on to the next stage, and revealing
rulings.py     withdrawing, disqualifying and reinstating
show.py        the finals, cut into steps
show_control.py the organizer's controls of that show, and its rehearsal
visibility.py  the one rule of who may see what
"""
