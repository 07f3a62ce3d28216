"""The Landlock rules of one program.

Rights that a kernel's Landlock does not know are covered by syscalls.py on every kernel:

    ABI 1 (Linux 5.13)  files can be moved only within one folder, which is stricter than we ask
    below 3 (6.2)       truncation is not covered: truncate(2) and read-only opens with O_TRUNC are refused
    below 4 (6.7)       TCP is not covered: no socket can be made
    below 5 (6.10)      device ioctls are not covered: only a few harmless ones are allowed
    below 6 (6.12)      signals are not scoped: each one passes through the gate
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import landlockpy
from landlockpy import AccessFS, Ruleset, Scope
from landlockpy.flags import fs_for_abi, net_for_abi, scope_for_abi

from sandbox.policy import Launch, Policy

_READ = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
_WRITE = (
    _READ
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)
_FOR_FILES = AccessFS.READ_FILE | AccessFS.EXECUTE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE

_SYSTEM = tuple(
    Path(name)
    for name in (
        "/lib",
        "/lib64",
        "/usr/lib",
        "/usr/lib64",
        "/usr/share/zoneinfo",
        "/etc/ld.so.cache",
        "/dev/random",
        "/dev/urandom",
        "/proc/cpuinfo",
        "/proc/meminfo",
        "/sys/devices/system/cpu",
        # The host's CPU quota. joblib and others see that these exist, and fail if they cannot read them.
        "/sys/fs/cgroup/cpu.max",
        "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
        "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    )
)


def abi_version() -> int:
    """The Landlock version of this kernel, or 0 if it has none."""
    try:
        return landlockpy.abi_version()
    except OSError:  # a container's own filter refused the call
        return 0


def make_ruleset(launch: Launch, policy: Policy, scratch: Path) -> Ruleset:
    abi = abi_version()
    ruleset = Ruleset(
        handled_fs=fs_for_abi(abi),
        handled_net=net_for_abi(abi),
        scoped=scope_for_abi(abi) & (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET),
    )

    wanted = (*_SYSTEM, *launch.readable, *filter(None, [launch.home]))
    for path, is_folder in _readable_parts(wanted, (*policy.site.secrets, policy.site.root)):
        with suppress(FileNotFoundError):
            ruleset.allow_path(path, _READ if is_folder else _READ & _FOR_FILES)
    for folder in launch.listable:
        ruleset.allow_path(folder, AccessFS.READ_DIR)
    for folder in filter(None, (scratch, policy.workshop)):
        ruleset.allow_path(folder, _WRITE)
    ruleset.allow_path("/dev/null", _WRITE & _FOR_FILES & ~AccessFS.EXECUTE)
    return ruleset


def allow_own_maps(ruleset: Ruleset) -> None:
    """Lets a program read /proc/self/maps, where the C library finds the main stack.

    Only the child can add this rule, since "self" is whoever names it.
    """
    with suppress(OSError):
        ruleset.allow_path("/proc/self/maps", AccessFS.READ_FILE)


@lru_cache(maxsize=256)
def _readable_parts(wanted: tuple[Path, ...], secrets: tuple[Path, ...]) -> list[tuple[str, bool]]:
    """The paths that a program may read, without the secrets.

    They are cached, since resolving them takes a quarter of a start.
    """
    hidden = [path.resolve() for path in secrets]
    roots = {path.resolve() for path in wanted if path.exists()}
    return [(str(part), part.is_dir()) for root in roots for part in _around(root, hidden)]


def _around(root: Path, secrets: Sequence[Path]) -> Iterator[Path]:
    """All of `root` but the secrets. Landlock can only allow, so we allow their neighbours one by one."""
    if root in secrets:
        return
    beneath = [secret for secret in secrets if secret.is_relative_to(root)]
    if not beneath:
        yield root
        return
    for child in root.iterdir():
        if not child.is_symlink():  # a rule would follow the link, perhaps into a secret
            yield from _around(child, beneath)
