"""From an upload to its verdict.

admission.py       whether an upload is taken now
languages.py       the languages and libraries that bots may use
entries.py         stores an upload; answer_files.py does so for an output-only marathon
opponents.py       whom a practice game or a person may play
starting_limits.py which settings to raise for bots that cannot start
upload_trials.py   an upload's trial and its verdict
"""
