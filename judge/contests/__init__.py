"""A contest from its file to its podium.

What it is
  config.py        the contest file
  contest.py       a contest as it stands: its stages, and when each takes entries
  lifecycle.py     the life of a stage, and every change of its state
  stage_rules.py   the rules that each stage is played by
  visibility.py    the one rule of who may see what
From an upload to a board
  entries.py       joining, uploading, and the verdict on an upload; answer_files.py if it is output-only
  roster.py        who is in, with which version, at any instant
  fields.py        who plays a stage
  plan.py          which boards are due: what the scheduler works towards
  seeds.py         seeds and match keys, from the contest's secret
  standings.py     from results to a board
  schedule.py      what happens by itself as time passes
The organizer's changes
  changes.py       the one path that they all take; effects.py and differences.py put them into words
  creating.py, editing.py, rejudging.py, rulings.py, advancing.py, clock.py
  finalists.py     who goes on, and the notices that say so
The show
  show.py, show_control.py, rehearsal.py
For the desk and the entrant
  cutoffs.py       whether the places that matter are within noise
  estimates.py, reports.py, comparing.py, languages.py, times.py
"""
