"""Workers on other machines, as RQ workers on Redis.

programs.py  programs on Redis, by digest
queues.py    the connection, the queues' names and the jobs
client.py    the executor of a server or a command, which enqueues tasks and reads their results
worker.py    `judge worker`: an RQ worker to a core, each with a process that keeps its bots warm

Invariants:
- Redis holds nothing that matters. It may be emptied at any moment.
- A task whose job or worker has vanished is lost, and a result that comes after that is never read.
- Everything is JSON, and a job names no function, callback or webhook that a worker would call.
"""
