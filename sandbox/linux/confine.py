"""Starts a program inside the kernel's sandbox."""

import array  # noqa: F401 (from Python 3.14 `send_fds` imports it, when the child can no longer read it)
import ctypes
import os
import resource
import signal
import socket
import struct
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sandbox.failures import SandboxError
from sandbox.linux import files, syscalls
from sandbox.linux.gate import Gate
from sandbox.policy import MB, Launch, Policy
from sandbox.scratch import Scratch

STACK_MB = 16
_RUNTIME_RESERVE_MB = 1024  # V8 sets aside half of this for code, however small the bot

_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION_3 = 0x20080522
_SECCOMP_SET_MODE_FILTER = 1
_SECCOMP_FLAG_SPEC_ALLOW = 4
_SECCOMP_FLAG_NEW_LISTENER = 8
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)

Spawn = Callable[[Callable[[], None]], subprocess.Popen[bytes]]


def start_confined(
    spawn: Spawn, launch: Launch, policy: Policy, scratch: Scratch
) -> tuple[subprocess.Popen[bytes], Gate]:
    """Calls `spawn` with the function that its child must run between fork and exec."""
    if not files.abi_version():
        raise SandboxError("This kernel has no Landlock. `judge doctor` says how to get it.")
    # A build's only links are in a compiler's cache, and compilers look at too many files to wait each time.
    program = syscalls.compiled_filter(
        hides_links=scratch.has_links and not policy.workshop,
        hides_cores=launch.sees_one_core and not policy.children,
    )
    supervisor = os.getpid()
    ours, theirs = socket.socketpair()
    with ours, theirs, files.make_ruleset(launch, policy, scratch.path) as ruleset:

        def confine_self() -> None:
            try:
                handover = socket.socket(fileno=os.dup2(theirs.fileno(), syscalls.HANDOVER_FD, False))
                _volunteer_for_oom_killer()
                _drop_capabilities()
                _die_with(supervisor)
                files.allow_own_maps(ruleset)
                ruleset.restrict()  # this also sets no_new_privs, so exec brings no capability back
                _set_limits(policy, policy.memory_mb if launch.has_deep_stack else STACK_MB, scratch)
                socket.send_fds(handover, [b"gate"], [_load_filter(program)])
                # Last, since the listener needs a free descriptor and the supervisor may hold many.
                _limit(resource.RLIMIT_NOFILE, syscalls.OPEN_FILES)
            except Exception as error:
                os.write(theirs.fileno(), str(error).encode())
                raise

        try:
            child = spawn(confine_self)
        except subprocess.SubprocessError as error:
            theirs.close()
            reason = ours.recv(1000).decode(errors="replace")
            raise SandboxError(f"A process could not confine itself: {reason}") from error
        _, (listener,), _, _ = socket.recv_fds(ours, 100, 1, socket.MSG_CMSG_CLOEXEC)
    return child, Gate(listener, child.pid, launch, policy, scratch)


def _checked(result: int, what: str) -> int:
    if result < 0:
        raise OSError(f"{what}: {os.strerror(ctypes.get_errno())}")
    return result


def _volunteer_for_oom_killer() -> None:
    with suppress(OSError):  # some containers mount /proc read-only
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def _drop_capabilities() -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    _checked(_libc.capset(header, bytes(24)), "capset")


def _die_with(supervisor: int) -> None:
    _checked(_libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0), "prctl")
    if os.getppid() != supervisor:
        os._exit(1)


def _load_filter(program: bytes) -> int:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _BPF_INSTRUCTION_BYTES, ctypes.addressof(instructions))
    # Without SPEC_ALLOW, kernels before 5.16 slow filtered programs down, so clocks would differ by host.
    flags = _SECCOMP_FLAG_NEW_LISTENER | _SECCOMP_FLAG_SPEC_ALLOW
    result = _libc.syscall(syscalls.number_of("seccomp"), _SECCOMP_SET_MODE_FILTER, flags, header)
    return _checked(result, "seccomp")


def _set_limits(policy: Policy, stack_mb: int, scratch: Scratch) -> None:
    # The patrol holds a program to the memory that it really uses. RLIMIT_DATA counts what is merely
    # reserved, thread stacks included, so it is only a backstop for the time between two patrols.
    reserved = (_RUNTIME_RESERVE_MB + 2 * policy.memory_mb + policy.threads * stack_mb) * MB
    _limit(resource.RLIMIT_DATA, reserved)
    _limit(resource.RLIMIT_FSIZE, scratch.max_bytes + MB)
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_STACK, stack_mb * MB, raisable=True)


def _limit(kind: int, amount: int, raisable: bool = False) -> None:
    ceiling = resource.getrlimit(kind)[1]
    if ceiling != resource.RLIM_INFINITY:
        amount = min(amount, ceiling)
    resource.setrlimit(kind, (amount, ceiling if raisable else amount))
