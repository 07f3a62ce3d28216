"""Workers on other machines, over RQ on Redis.

A *station* is one `judge worker`: a machine's local executor with an RQ queue of its own. A *client* is a
server or a command, and gives each task to a station that has room and is able to run it.

Invariants:
- Redis holds nothing that matters. It may be emptied at any moment.
- A task lives on a lease: its station names it in every heartbeat. One that goes unnamed for `LEASE_S` is
  lost, whatever the cause, and an outcome that comes after that is dropped.
- Everything is JSON. RQ's default is pickle, so both ends name the serializer.
- RQ's own `Worker` is not used: it calls whatever function a job names, and takes minutes to be missed.
"""
