"""From an upload to its verdict.

admission.py          whether an upload is taken now
languages.py          the languages that a contest takes
entries.py            stores an upload; answer_files.py does so for an output-only marathon
opponents.py          whom a practice game or a person may play
upload_trials.py      an upload's trial and its verdict
offered_libraries.py  the libraries that a version may count on
"""
