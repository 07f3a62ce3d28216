"""One list of present problems, for the desk, /healthz, the metrics and the log.

checks.py     finds them
status.py     what the scheduler tells the desk
restoring.py  what a restored site needs, and this machine lacks
"""
