"""Whoever answers at a match's seat: a `think` function, a program, or a file of answers."""
