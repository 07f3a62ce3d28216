"""Schedules all the work that the database says is missing: one loop, over any number of kinds of work.

Invariants:
- It keeps nothing that cannot be derived again. Killed at any moment, it loses only the work in flight.
- A match's key has one result: a second one is dropped by the store.
- A board that decides anything, or is dated, is stored only when every match behind it has a result.
- A fault of ours or of the host is retried, and shown to the organizer. It never becomes a bot's loss.
- Work fails alone: an error stops neither another kind of work nor another contest.
- Only as much work is handed out as the workers can start, so priorities take effect at once.

scheduler.py      the loop: plan, hand out, take in, publish
kind.py           the interface of a kind of work
kinds/            a file for each kind, and their order
stored_jobs.py    the base of the kinds whose work is a row of the table `jobs`
job_processes.py  runs the jobs that read the database, each in a process of the server's
lane.py           the failures of one kind of work in one contest: retries, parking and pauses
contest_state.py  what is planned for one contest
board_job.py      one board that is due, and the matches that it lacks
result_cache.py   a pool's results in memory
service.py        runs all this in a server, with the mail and the tidying up
"""
