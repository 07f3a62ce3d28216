"""Workers on other machines, as RQ workers on Redis.

transfers.py       brings a file from a client to a worker, a piece at a time
programs.py        a program as such files
library_sets.py    a language's libraries as a list of files, with a digest
library_offers.py  a client's side of them: it tells the workers what it has
library_copies.py  a worker's side: it fetches and proves them
shortage.py        notices a Redis that is short of memory
queues.py          the connection, the queues' names and the jobs
client.py          the executor of a server or a command, which enqueues tasks and reads their results
worker.py          `judge worker`: an RQ worker to a core, each with a process that keeps its bots warm

Invariants:
- Redis holds nothing that matters. It may be emptied at any moment.
- A task whose job or worker has vanished is lost, and a result that comes after that is never read.
- No program or library is stored on Redis, and none runs outside the sandbox.
- Tasks and results are JSON, and a job names no function, callback or webhook that a worker would call.
"""
