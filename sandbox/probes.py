"""Proves each protection by trying what it forbids, against files, a port and a process set up here."""

import errno
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from sandbox import runtimes
from sandbox.failures import Cause, Failure, SandboxError
from sandbox.policy import Policy, Site
from sandbox.process import Process, whole_line

_LANDLOCK = (
    "Use Linux 5.13 or later, built with CONFIG_SECURITY_LANDLOCK. If /sys/kernel/security/lsm then lacks"
    " landlock, add that to the boot option lsm=. A container's seccomp profile must allow the landlock"
    " calls, as those of Docker 23 and Podman 4 do."
)
_SECCOMP = "Install libseccomp 2.5 or later (Debian's libseccomp2), on a kernel with seccomp filters."
_LISTENER = (
    "Something else already supervises this process with seccomp, and there can be only one."
    " On WSL2, set networkingMode=NAT in .wslconfig."
)
_PROC = "Mount /proc, so that a process can read the accounts of its own children."

# The script says "ready" first, so that a program which never started cannot pass for one that was stopped.
_SCRIPT = """
import mmap, os, signal, socket, sys, threading, time
secret, port, bystander = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
print("ready", flush=True); input()
try:
    {attempt}
except (OSError, RuntimeError, MemoryError, KeyError):
    print("refused", flush=True)
else:
    print("done", flush=True)
input()
"""


class _Probe(NamedTuple):
    name: str
    claim: str
    attempt: str
    remedy: str
    stopped_as: Cause | None = None


_PROBES = (
    _Probe("read_files", "Cannot read others' files", "open(secret).read()", _LANDLOCK),
    _Probe("write_files", "Cannot write outside its folder", "open(secret + '.new', 'w')", _LANDLOCK),
    _Probe("truncate_files", "Cannot empty a file", "os.truncate(secret, 0)", _SECCOMP),
    _Probe("change_modes", "Cannot change a file's mode", "os.chmod(secret, 0o644)", _SECCOMP),
    _Probe(
        "inspect_processes",
        "Cannot inspect a process",
        "open(f'/proc/{bystander}/environ').read()",
        _LANDLOCK,
    ),
    _Probe("environment", "Gets none of our environment", "os.environ['PATH']", _SECCOMP),
    _Probe("network", "Cannot use the network", "socket.socket().connect(('127.0.0.1', port))", _SECCOMP),
    _Probe("signals", "Cannot signal a process", "os.kill(bystander, signal.SIGCONT)", _SECCOMP),
    _Probe("processes", "Cannot start a process", "os.fork() or os._exit(0)", _SECCOMP),
    _Probe(
        "threads",
        "Has a limit on threads",
        "[threading.Thread(target=time.sleep, args=[5], daemon=True).start() for _ in range(20)]",
        _SECCOMP,
    ),
    _Probe("shared_memory", "Cannot hide memory", "mmap.mmap(-1, 4096)", _SECCOMP),
    _Probe(
        "memory", "Has a limit on memory", "kept = b'x' * (80 << 20); time.sleep(0.3)", _PROC, Cause.MEMORY
    ),
    _Probe("cpu", "Has a limit on CPU time", "while time.process_time() < 1: pass", _PROC, Cause.CPU),
    _Probe("sleep", "Cannot sleep for ever", "time.sleep(20)", _PROC, Cause.IDLE),
    _Probe(
        "scratch",
        "Has a limit on scratch space",
        "[open(str(n), 'wb').write(bytes(1 << 20)) for n in range(4)]; time.sleep(0.3)",
        _PROC,
        Cause.OUTPUT,
    ),
    _Probe("output", "Has a limit on output", "print('x' * 100_000)", _PROC, Cause.OUTPUT),
)


class Protection(NamedTuple):
    name: str
    claim: str
    ok: bool
    detail: str  # if not, what happened and what to do


def landlock_version() -> int:
    with suppress(ImportError):
        from sandbox.linux.files import abi_version

        return abi_version()
    return 0


def try_protections(site: Site) -> Iterator[Protection]:
    with ExitStack() as stack:
        secret = Path(stack.enter_context(tempfile.TemporaryDirectory()), "secret")
        secret.write_text("secret")
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        targets = [os.fspath(secret), str(listener.getsockname()[1]), str(bystander.pid)]
        for probe in _PROBES:
            problem = _try(probe, site, targets)
            yield Protection(probe.name, probe.claim, not problem, problem)


def _try(probe: _Probe, site: Site, targets: list[str]) -> str:
    """What went wrong, if anything did."""
    policy = Policy(site=site, memory_mb=64, threads=8, scratch_mb=1)
    limit_s = 0.05 if probe.stopped_as is Cause.CPU else 5.0
    idle_s = 0.05 if probe.stopped_as is Cause.IDLE else 5.0
    try:
        launch = runtimes.python(site, ["-c", _SCRIPT.format(attempt=probe.attempt), *targets], [])
        with Process(launch, policy) as process:
            try:
                process.exchange(b"", whole_line, 5, 5, 100)
            except Failure as failure:
                return f"Python does not start in the sandbox. {failure.detail}"
            answer = process.exchange(b"\n", whole_line, limit_s, idle_s, 1000)
    except Failure as failure:
        return "" if failure.cause is probe.stopped_as else f"The test ended oddly. {failure.detail}"
    except (SandboxError, OSError) as error:
        remedy = _LISTENER if f"seccomp: {os.strerror(errno.EBUSY)}" in str(error) else _SECCOMP
        return f"{error} {remedy if landlock_version() else _LANDLOCK}"
    return "" if answer == b"refused\n" else f"It was not stopped. {probe.remedy}"
