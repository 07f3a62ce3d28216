"""An exact solver.

bits.py       moves, flips and stable discs on 64-bit words
memory.py     the one block of memory that a search works in
estimate.py   a trained guess at a position's value, which only ever orders moves
search.py     null-window alpha-beta with a transposition table
engine.py     all that for Python: values, bounds and lines
book.py       the first moves of 6x6, solved ahead of time
train.py      makes the weights of the guess from the solver's own results
symmetry.py   a position's one form among its rotations and reflections; needs no numba
"""
