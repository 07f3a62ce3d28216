"""A way in for those who train their bots. docs/training.md has examples.

stepping.py        a match in the caller's process, one turn at a time
questions.py       what it asks the caller
zoo.py             such a match as a PettingZoo environment
spiel_tensor.py    the usual observation of an OpenSpiel game in which all is seen
spiel_text.py      the usual observation of any other OpenSpiel game
"""
