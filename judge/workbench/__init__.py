"""An entrant's tools, for any game.

betting.py       a sequential test that may be looked at after every observation
comparison.py    which games two versions play, and what they show
reproduction.py  feeds a bot what one seat of a replay received
"""
