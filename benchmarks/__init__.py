"""Speed and memory, as ratios from one run. Run them on an otherwise idle machine.

Each module in a folder here is one benchmark. Beside the folders is what they share:

tools.py          bots, timed commands and memory readings
crowd.py          a busy server, and many clients for it
predictor_bot.py  a Python `think` bot
"""
