"""Runs a stranger's code.

Theory of operation. The *supervisor* is the process that imports this package: a worker, or the command
line. For each program it forks a child, which confines itself and then executes the program, so that no
memory of the supervisor's is inherited. Nothing here needs any privilege.

    policy.py     what a program is, and what it may do; runtimes.py has Python and Deno as such
    scratch.py    its private folder
    process.py    one exchange over the three pipes, with a patrol of the limits every 10 ms
    child.py      what process.py needs from the system: linux/ gives it confined, and portable/ unconfined
    meters.py     CPU time, memory and waiting, as the kernel counts them
    reaper.py     kills what is left if the supervisor dies; windows.py does so there
    failures.py   who is to blame for no answer; logs.py keeps what the program said
    probes.py     proves each protection, where systems.py says that there can be any
    think/        hosts for `think` functions, built on process.py

Invariants:
- A program never runs unconfined unless its `Site` says so, which only `--no-sandbox` or its variable does.
- `Failure` is the program's fault and `SandboxError` is ours or the host's. One never stands for the other.
- Whatever a program writes is bytes, bounded, and untrusted, even when it comes through one of our hosts.
- Only linux/ needs Linux, and it is imported on first use.
"""

from sandbox.failures import Cause, Failure, SandboxError
from sandbox.logs import Log
from sandbox.policy import Launch, Policy, Site
from sandbox.process import Process, Usage

__all__ = ["Cause", "Failure", "Launch", "Log", "Policy", "Process", "SandboxError", "Site", "Usage"]
