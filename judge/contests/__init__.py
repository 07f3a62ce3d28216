"""A contest from its file to its podium. Each part imports only those that are listed before it.

times.py        instants in a contest's own time zone
keys/           how a contest key is declared, read and written
marking.py      the keys that turn results into marks
config.py       every key of a contest
contest_file.py reads and writes them, and checks the rules that concern more than one
contest.py      a contest as it stands: its stages, and when each takes entries
stage_rules.py  the rules that each stage is played by
occasions.py    the event, date and round of a match, for its exports
differences.py  two configs, compared in words
visibility.py   the one rule of who may see what
joining.py      who may join, and the names of bots
boards/         who plays a stage, which boards are due, and their standings
lifecycle.py    the life of a stage, and every change of its state
finalists.py    who goes on from a stage, and the notices that say so
effects.py      what a change does, in words
changes.py      the one path that every change takes
clock.py        takes back what was done while the clock ran ahead
uploads/        from an upload to its verdict
people/         teams, staff, baselines, rulings and extensions
finals/         the freeze, advancing, and the show
setup/          creating, editing and rejudging a contest, and its announcements
actions.py      the table of what an organizer can do, for the desk, the commands and the API
performing.py   an action's preview and its confirmation, for a command or the API
reports.py      what the organizer looks through and downloads
schedule.py     the changes that happen by themselves as time passes
"""
