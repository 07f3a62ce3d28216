"""The Reversi solver as a service.

tasks.py      what workers run
tree.py       the top of the search, from which those tasks come
solves.py     a stored solve, for the command line and for the server
analysis.py   the value of each move of one position, for a visitor
commands.py   judge reversi
"""
