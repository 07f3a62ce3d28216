"""Games that are a folder with a `game.toml`, and whose referee is a program in the sandbox.

manifest.py      game.toml
bundles.py       reads a folder or an archive as one source, and writes it as a zip again
game.py          makes a `Game` of that
tools.py         builds and starts the folder's programs
referee.py       the JSON lines of a referee program, as a generator
framing.py       where a bot's answer to such a referee ends
clock.py         the time limits that such a referee asks for
ready_made.py    the same generator for a ready-made tester, or a generator and a scorer
testing.py       runs a tester against the bots, and again if one waited for a core
relay.py         joins a tester to the bots, each in its own sandbox
tested_bot.py    records a bot's talk with a tester
scores.py        reads a tester's scores
score_labels.py  keeps a bot from forging one
drawings.py      the pages and pictures that a game's own visualiser writes, as frames
for_bots.py      the part of a game that entrants get, without its referee
"""
