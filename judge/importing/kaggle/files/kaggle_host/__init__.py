"""Runs a Kaggle environment and its agents under judge. This package is copied into a game's libraries.

For the referee:

    referee.py     speaks judge's protocol
    episode.py     one match, played by Kaggle's own runner
    frames.py      what the replay keeps of each step, and who may see it
    describe.py    tells `judge new-game` about an environment

For an agent:

    agent.py       loads and calls it as Kaggle does
    paths.py       makes Kaggle's paths lead to its own folder
    programs.py    explains that it cannot start other programs

For both:

    chance.py      makes random numbers repeatable
"""
