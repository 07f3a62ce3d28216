"""An entrant's tools, for any game.

lineup.py        a game with its bots, ready to play without a server
running.py       plays a match or a comparison to its end
circumstances.py what makes two runs the same, for resuming one
option_check.py  checks parameters against the options that a bot declares
exporting.py     writes all matches of a run to one file
decisions.py     what each seat of a replay was asked and answered, as data to learn from
betting.py       a sequential test that may be looked at after every observation
choosing.py      which program of a project is the bot
comparison.py    which games two versions play, and what each is worth
evidence.py      what those prove so far
wording.py       that, in sentences
tuning.py        a search for a bot's best parameters
search_space.py  the parameters and the cases that it searches over
reproduction.py  feeds a bot what one seat of a replay received
without_referee.py stands in for a game whose referee is private, with a bot's recorded input
debugging/       stops a bot in a debugger, at one move of that input
slices.py        cuts results by seat, by a case's parameters or by what a bot logs
source_diff.py   two uploads, line by line
"""
