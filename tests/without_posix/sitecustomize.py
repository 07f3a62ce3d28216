"""On PYTHONPATH, this takes from judge and its workers what Windows' Python lacks."""

import os
import select
import signal
import stat
import sys
from importlib import import_module
from types import SimpleNamespace

# These have their own ways on Windows. Here they need Linux's, so they come first and keep whole copies.
LIBRARIES = ("subprocess", "shutil", "selectors", "filelock", "psutil")
for name in LIBRARIES:
    import_module(name)
WHOLE = {module.__name__: SimpleNamespace(**vars(module)) for module in (os, select, signal)}
for name, module in sys.modules.items():
    if name.startswith(LIBRARIES):
        vars(module).update({key: copy for key, copy in WHOLE.items() if key in vars(module)})

for name in ("fcntl", "resource", "termios", "tty", "pty", "pwd", "grp", "landlockpy", "pyseccomp"):
    sys.modules[name] = None
LACKING = {
    select: "poll epoll",
    signal: "SIGALRM SIGCONT SIGSTOP SIGKILL SIGSYS SIGXFSZ SIGHUP SIGPIPE alarm setitimer",
    os: "fork killpg getpgid nice waitid statvfs set_blocking pread sched_getaffinity sched_setaffinity O_TMPFILE",
}
for module, names in LACKING.items():
    for name in names.split():
        delattr(module, name)


def _refuse(*arguments, **options):
    raise OSError("Windows would refuse this.")


def _select_sockets(*groups):
    descriptors = [each if isinstance(each, int) else each.fileno() for group in groups[:3] for each in group]
    if not all(stat.S_ISSOCK(os.fstat(each).st_mode) for each in descriptors):
        _refuse()
    return WHOLE["select"].select(*groups)


os.symlink, select.select = _refuse, _select_sockets
