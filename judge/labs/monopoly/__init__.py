"""The Monopoly lab.

config.py     the original's config.ini, read and written back
runs.py       a request to simulate, sweep or balance, and running it
report.py     what a run found, as sections for a terminal, a file or a page
charts.py     those sections' charts
"""
