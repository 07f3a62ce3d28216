"""The seccomp allow-list. Anything not named here fails with ENOSYS, which makes runtimes fall back."""

import errno
import fcntl
import mmap
import os
import resource
import socket
import tempfile
import termios
from functools import cache

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

OPEN_FILES = 256
HANDOVER_FD = 1000
"""The only descriptor that sendmsg works on. It is above OPEN_FILES, so a program can never have it."""

_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 flock ftruncate fadvise64 sendto recvfrom getsockname getsockopt shutdown
    stat fstat statfs fstatfs access faccessat faccessat2
    getdents getdents64 getcwd chdir fchdir umask rmdir unlink unlinkat
    brk munmap mremap mprotect madvise mincore msync membarrier pkey_alloc pkey_free pkey_mprotect
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min getcpu getpriority
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack
    restart_syscall pause alarm setitimer getitimer timer_settime timer_gettime timer_getoverrun timer_delete
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid gettid getppid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid getgroups
    setresuid setresgid getrlimit getrandom uname sysinfo execve wait4 waitid exit exit_group
"""
# make sets its ids to what they are. Without capabilities, no other value is allowed.
# Refused with the error that programs expect, instead of ENOSYS. Landlock sees none of the first row.
_REFUSED = """
    chown fchown lchown fchownat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
    link linkat symlink symlinkat mknod mknodat setsid setpgid setpriority
    memfd_create shmget
"""
# Calls that report success and do nothing: scratch files are thrown away, and flushing them stalls a disk.
_SKIPPED = "fsync fdatasync"
SCHEDULING = ("sched_setaffinity", "sched_setscheduler")  # never carried out
# On its own files these report success, as a copy expects. Only a build's modes are really set.
# Each has the places of its descriptor and its path among the arguments.
FEIGNED = {
    "chmod": (None, 0),
    "fchmod": (0, None),
    "fchmodat": (0, 1),
    "utime": (None, 0),
    "utimes": (None, 0),
    "utimensat": (0, 1),
    "futimesat": (0, 1),
}
# The calls that can make or change a file. An open that cannot is gated only to hide cores.
WRITING = {"open": (None, 0), "openat": (0, 1), "creat": (None, 0), "mkdir": (None, 0), "mkdirat": (0, 1)}
# The calls that would tell a link from a file. They are gated only for a program that has links.
TELLING = {
    "lstat": (None, 0),
    "newfstatat": (0, 1),
    "statx": (0, 1),
    "readlink": (None, 0),
    "readlinkat": (0, 1),
    "rename": (None, 0),
    "renameat": (0, 1),
    "renameat2": (0, 1),
}
GATED = (
    *FEIGNED,
    *SCHEDULING,
    "creat",
    "mkdir",
    "mkdirat",
    "truncate",  # never carried out by the kernel, since an older Landlock does not see it
    "timer_create",
    "clone",
    "fork",
    "vfork",
    "kill",
    "tkill",
    "tgkill",
    "ptrace",
    "process_vm_readv",
    "process_vm_writev",
)

_MAP_GROWSDOWN = 0x100
_MAP_HUGETLB = 0x40000
O_TMPFILE_BIT = os.O_TMPFILE & ~os.O_DIRECTORY
CHANGING = O_TMPFILE_BIT | os.O_ACCMODE | os.O_TRUNC | os.O_CREAT  # an open without these only reads
_PR_SET_NAME = 15
_PR_GET_NAME = 16
_PR_SVE_GET_VL = 51  # for Java on ARM
SOCKET_TYPE = 0xF
_AT_SYMLINK_NOFOLLOW = 0x100


def name_of(number: int) -> str:
    return str(seccomp.resolve_syscall(seccomp.system_arch(), number).decode())


def number_of(name: str) -> int:
    return int(seccomp.resolve_syscall(seccomp.system_arch(), name))


@cache
def compiled_filter(hides_links: bool, hides_cores: bool) -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)

    def add(action: int, name: str, *conditions: Arg) -> None:
        if number_of(name) >= 0:  # not every architecture has every call
            rules.add_rule(action, name, *conditions)

    def allow(name: str, *conditions: Arg) -> None:
        add(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED.split():
        allow(name)
    for name in _REFUSED.split():
        add(seccomp.ERRNO(errno.EPERM), name)
    for name in _SKIPPED.split():
        add(seccomp.ERRNO(0), name)
    add(seccomp.ERRNO(errno.EOPNOTSUPP), "fallocate")  # fallocate could fill a disk between two patrols
    for name in ("listxattr", "llistxattr", "flistxattr"):
        add(seccomp.ERRNO(errno.EOPNOTSUPP), name)
    for name in GATED:
        add(seccomp.NOTIFY, name)
    for name in TELLING:
        if not hides_links:
            allow(name)
        elif flags := {"newfstatat": 3, "statx": 2}.get(name):
            allow(name, Arg(flags, MASKED_EQ, _AT_SYMLINK_NOFOLLOW, 0))
            add(seccomp.NOTIFY, name, Arg(flags, MASKED_EQ, _AT_SYMLINK_NOFOLLOW, _AT_SYMLINK_NOFOLLOW))
        else:
            add(seccomp.NOTIFY, name)

    # The C library tries a Unix socket whenever it looks up a user, so that one is not worth reporting.
    add(seccomp.ERRNO(errno.EACCES), "socket", Arg(0, EQ, socket.AF_UNIX))
    add(seccomp.NOTIFY, "socket", Arg(0, NE, socket.AF_UNIX))
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):  # a datagram pair could address other sockets
        allow("socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, SOCKET_TYPE, kind))
    allow("sendmsg", Arg(0, EQ, HANDOVER_FD))

    for name, flags in (("open", 1), ("openat", 2)):
        # Nameless files would escape the scratch count, and a read-only open can still truncate.
        add(seccomp.NOTIFY, name, Arg(flags, MASKED_EQ, O_TMPFILE_BIT, O_TMPFILE_BIT))
        if hides_cores:
            # The libraries that count cores open files plainly. Python and the loader ask for O_CLOEXEC,
            # so the thousands of files of an import do not wait at the gate.
            allow(name, Arg(flags, MASKED_EQ, CHANGING | os.O_CLOEXEC, os.O_CLOEXEC))
            add(seccomp.NOTIFY, name, Arg(flags, MASKED_EQ, CHANGING | os.O_CLOEXEC, 0))
        else:
            allow(name, Arg(flags, MASKED_EQ, CHANGING, 0))
        add(seccomp.NOTIFY, name, Arg(flags, MASKED_EQ, CHANGING, os.O_CREAT))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(seccomp.NOTIFY, name, Arg(flags, MASKED_EQ, O_TMPFILE_BIT | os.O_ACCMODE, mode))

    # Shared anonymous pages can leave the process's count and still hold memory.
    uncounted = _MAP_GROWSDOWN | _MAP_HUGETLB
    allow("mmap", Arg(3, MASKED_EQ, uncounted | mmap.MAP_SHARED, 0))
    allow("mmap", Arg(3, MASKED_EQ, uncounted | mmap.MAP_ANONYMOUS, 0))
    shared_anonymous = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    add(seccomp.ERRNO(errno.ENOMEM), "mmap", Arg(3, MASKED_EQ, shared_anonymous, shared_anonymous))

    # Left out: F_SETOWN and F_SETSIG send signals, F_SETLEASE blocks others, F_SETPIPE_SZ takes memory.
    for command in ["DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK", "SETLKW"]:
        allow("fcntl", Arg(1, EQ, getattr(fcntl, f"F_{command}")))
    for request in ["TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"]:
        allow("ioctl", Arg(1, EQ, getattr(termios, request)))
    for option in (_PR_SET_NAME, _PR_GET_NAME, _PR_SVE_GET_VL):
        allow("prctl", Arg(0, EQ, option))

    # Only the program's own limits. RLIMIT_CPU is left out: its SIGKILL would look like the host's.
    allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    for limit in ["STACK", "NOFILE", "CORE", "AS", "DATA"]:
        allow("prlimit64", Arg(0, EQ, 0), Arg(1, EQ, getattr(resource, f"RLIMIT_{limit}")))
        allow("setrlimit", Arg(0, EQ, getattr(resource, f"RLIMIT_{limit}")))

    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
