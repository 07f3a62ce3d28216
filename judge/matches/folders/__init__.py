"""Games that are a folder with a `game.toml`, and whose referee is a program in the sandbox.

manifest.py    game.toml
game.py        reads a folder or a zip, and makes a `Game` of it
tools.py       builds and starts the folder's programs
referee.py     the JSON lines of a referee program, as a generator
marathon.py    the same for a ready-made generator, scorer or tester
relay.py       joins a tester to a bot, each in its own sandbox
tested_bot.py  lets a tester run again, if its bot waited for a core
scores.py      reads a tester's score, which no bot may forge
"""
