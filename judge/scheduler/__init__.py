"""Gets played whatever the database says is missing.

Invariants:
- It keeps nothing that cannot be derived again. Killed at any moment, it loses only the work in flight.
- A match's key has one result: a second one is dropped by the store.
- A board that decides anything, or is dated, is stored only when every match behind it has a result.
- A fault of ours or of the host is retried, and shown to the organizer. It never becomes a bot's loss.
- A contest fails alone: an error in its work pauses it, and is listed among the problems.
- Only as much work is handed out as the workers can start, so priorities take effect at once.

scheduler.py        the loop: plan, hand out, take in, publish
upload_work.py      uploads' trials
person_work.py      bots' turns against people
match_work.py       the matches that boards lack
supplying.py        what a worker is given with a task
contest_state.py    all that is in hand for one contest
board_job.py        one board that is due, and the matches that it lacks
result_cache.py     a pool's results in memory
retries.py          retries after host faults
comparison_work.py  entrants' comparisons, on workers that no match needs
lab_work.py         the labs' tasks, likewise
lab.py, solves.py
service.py          runs all this in a server, with the mail and the tidying up
"""

from judge.scheduler.scheduler import Scheduler

__all__ = ["Scheduler"]
