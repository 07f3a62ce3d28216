"""The Reversi solver, cut into tasks for workers.

tasks.py      what workers run
tree.py       the top of the search, from which those tasks come
"""

FUNCTION = "reversi"  # the lab's name in a task
