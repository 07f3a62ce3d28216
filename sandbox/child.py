"""What `Process` needs from the system: a started program, with its pipes and its meter.

There are two kinds: confined_child.py, for Linux, and portable_child.py, for an unconfined site anywhere.
"""

import subprocess
from collections.abc import Mapping
from typing import Any, Protocol

from sandbox import reaper
from sandbox.meters import Meter
from sandbox.policy import Launch, Policy
from sandbox.scratch import Scratch

PATROL_MS = 10
CHUNK = 65_536


class Child(Protocol):
    """A started program. Whatever it writes to stderr goes to the log that it was started with."""

    pid: int
    meter: Meter
    has_hung_up: bool  # the last `receive` found that it has closed its end, so it may be over

    @property
    def denied(self) -> list[str]:
        """What the program was refused, in words, apart from libraries' probes.

        Each refusal makes a new list.
        """

    @property
    def advice(self) -> str:
        """Advice on the latest honest thing that the program could not do, if any."""

    def send(self, request: bytes, is_last: bool) -> None:
        """Sends a request without blocking: the rest goes as the program reads.

        After the last request, stdin is closed.
        """

    def receive(self, wait_ms: int = PATROL_MS) -> bytes:
        """More of the program's output. This may return before `wait_ms` with nothing."""

    def descriptors(self) -> tuple[list[int], list[int]]:
        """The descriptors to read and to write on which `receive` would wait, if it waits on any."""

    def read_log(self) -> None:
        """Keeps the program's stderr from filling up while nothing is received."""

    def pause(self) -> None: ...

    def resume(self) -> None: ...

    def exit_status(self) -> int | None:
        """The exit status: None while the program runs, and negative for a signal."""

    def was_killed_from_outside(self) -> bool: ...

    def drain(self, max_bytes: int) -> bytes:
        """Once the program has ended: kills its children, completes its log and returns the rest of its
        output.
        """

    def close(self) -> None: ...


def spawn(
    launch: Launch, policy: Policy, scratch: Scratch, env: Mapping[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    """Starts a program in its folder, with three pipes, and with `env` on top of its own environment."""
    home = str(scratch.path)
    start = (policy.workshop or scratch.path) / launch.subfolder
    program, *arguments = launch.command
    return reaper.start(
        [start / program if program.startswith("./") else program, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        cwd=start,
        env={"HOME": home, "TMPDIR": home, "LANG": "C.UTF-8", **launch.env, **env},
        **options,
    )
