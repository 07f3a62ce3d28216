"""Starts judge's processes as forks of a Python that has already imported judge.

Importing is most of what a short command costs. A fork is a real process, with its own id, streams, folder,
environment and exit status. It takes the shortcuts of shortcuts.py, and forks its workers in the same way.

A test of the process itself starts `support.JUDGE` instead: one about imports, encodings, inherited limits,
the tree of processes, or the proof of the sandbox with which a server starts.

    test --- request, with streams and a reply socket ---> template --- fork ---> process
         <-- the process's id, and later its status ------
"""

import atexit
import gc
import importlib
import inspect
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections import deque
from contextlib import contextmanager, suppress
from pathlib import Path

from games import registry
from sandbox import reaper

CONSTANTS = "JUDGE_TESTS_CONSTANTS"  # a variable with JSON, which `shorten` sets
_LONGEST_REQUEST = 200_000
_ALSO_IMPORTED = (
    "judge.work.remote.client",
    "judge.work.remote.worker",
    "rich.progress",
    "sandbox.linux.child",
    "web.server",
)
_WORKER = ["-m", "judge.work.worker"]

# Forks of one template share a hash seed. Two take turns, so that a result which depends on it still differs.
_templates = deque()


@contextmanager
def templates(shared_folder):
    """Keeps the templates running. They import judge when the first request comes."""
    processes = []
    for _ in range(2):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [sys.executable, "-P", "-m", "tests.speed.forking", str(theirs.fileno()), shared_folder]
            processes.append(subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()]))
        _templates.append(ours)
    _fork_workers_too()
    yield
    while _templates:
        _templates.pop().close()
    for process in processes:
        process.kill()
        process.wait()


def shorten(monkeypatch, constants):
    """Sets constants, such as time limits, in all forks that start from now on. Each is "module:NAME"."""
    monkeypatch.setenv(CONSTANTS, json.dumps(constants))


def start(command, **options):
    """Like `subprocess.Popen`, for `python -P -m MODULE ...` or `python -P -c CODE ...`.

    It starts a new Python if `env` changes what Python reads at its start, and outside of pytest.
    """
    if _templates and _for_python(options.get("env", os.environ)) == _for_python(os.environ):
        return _Fork(command, **options)
    return subprocess.Popen(command, **options)


def _for_python(environment):
    return {name: text for name, text in environment.items() if name.startswith(("PYTHON", "LANG", "LC_"))}


class _Fork(subprocess.Popen):
    """Popen makes the pipes and does the talking. Only starting and waiting are replaced."""

    def _execute_child(self, *values):
        given = inspect.signature(super()._execute_child).bind(*values).arguments
        python, safe_path, *arguments = map(os.fsdecode, given["args"])
        assert (python, safe_path, given["preexec_fn"]) == (sys.executable, "-P", None)
        request = {
            "arguments": arguments,
            "folder": str(Path(given["cwd"] or ".").absolute()),
            "environment": dict(os.environ if given["env"] is None else given["env"]),
            "cores": sorted(os.sched_getaffinity(0)),
            "group": os.getpgrp() if given["process_group"] == -1 else given["process_group"],
        }
        ends = [given[name] for name in ("p2cread", "c2pwrite", "errwrite")]
        streams = [standard if end == -1 else end for standard, end in enumerate(ends)]
        self._replies, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        _templates.rotate()
        with theirs:
            descriptors = [theirs.fileno(), *streams, *(each.fileno() for each in _templates)]
            socket.send_fds(_templates[0], [json.dumps(request).encode()], descriptors)
        pipes = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
        self._close_pipe_fds(*(given[name] for name in pipes))
        self.pid = int(self._replies.recv(100))

    def _try_wait(self, wait_flags):
        try:
            status = self._replies.recv(100, socket.MSG_DONTWAIT if wait_flags else 0)
        except BlockingIOError:
            return 0, 0
        self._replies.close()
        return self.pid, int(status)

    def _internal_poll(self, _deadstate=None):
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode


def _fork_workers_too():
    start_anew = reaper.start

    def start_process(command, **options):
        if not _templates or list(command[2:4]) != _WORKER:
            return start_anew(command, **options)
        worker = _Fork(command, process_group=0, **options)
        reaper.watch(worker.pid)
        return worker

    reaper.start = start_process


# The template's side.


def _import_judge(shared_folder):
    import click

    from botjudge.cli import main
    from sandbox.linux import syscalls
    from tests.speed import shortcuts

    for name in main.list_commands(click.Context(main)):
        main.get_command(click.Context(main), name)
    for name in _ALSO_IMPORTED:
        importlib.import_module(name)
    for point in registry._installed():
        point.load()
    for hides_cores in (False, True):
        syscalls.compiled_filter(hides_links=False, hides_cores=hides_cores)
    shortcuts.take(shared_folder)
    gc.freeze()


def _serve(requests):
    """Forks for each request, and reports each fork's end. It returns only in a fork."""
    running = {}  # a fork's id and reply socket, by a descriptor that is readable once it has ended
    while True:
        for ready in select.select([requests, *running], [], [])[0]:
            if ready in running:
                pid, replies = running.pop(ready)
                os.close(ready)
                with replies, suppress(OSError):  # whoever asked for it may have been killed
                    replies.send(b"%d" % os.waitpid(pid, 0)[1])
                continue
            message, descriptors, _, _ = socket.recv_fds(requests, _LONGEST_REQUEST, 10)
            if not message:
                sys.exit()
            request, replies = json.loads(message), socket.socket(fileno=descriptors.pop(0))
            if not (pid := os.fork()):
                for end, (_, others_replies) in running.items():
                    os.close(end)
                    others_replies.close()
                os.setpgid(0, request["group"])
                with requests, replies:
                    replies.send(b"%d" % os.getpid())
                return request, descriptors
            running[os.pidfd_open(pid)] = pid, replies
            for descriptor in descriptors:
                os.close(descriptor)


def _settle_in(request, descriptors):
    """Makes a fork what a new Python would have been."""
    for standard, stream in enumerate(descriptors[:3]):
        os.dup2(stream, standard)
        os.close(stream)
    for descriptor in descriptors[3:]:
        os.set_inheritable(descriptor, False)
        _templates.append(socket.socket(fileno=descriptor))
    os.chdir(request["folder"])
    os.sched_setaffinity(0, request["cores"])
    os.environ.clear()
    os.environ.update(request["environment"])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if import_path := os.environ.get("PYTHONPATH"):  # it may have a plug-in
        folders = import_path.split(os.pathsep)
        if {each.name for each in pkgutil.iter_modules(folders)} & {"sitecustomize", *sys.modules}:
            # It is too late to hide a module that is already imported.
            os.execv(sys.executable, [sys.executable, "-P", *request["arguments"]])
        sys.path[:0] = folders
        importlib.invalidate_caches()
        registry._installed.cache_clear()
    sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
    for name, value in json.loads(os.environ.get(CONSTANTS, "{}")).items():
        module, _, constant = name.partition(":")
        assert hasattr(pkgutil.resolve_name(module), constant), name
        setattr(pkgutil.resolve_name(module), constant, value)


def _run(option, target, *arguments):
    """Runs a module or code as Python does, and returns the exit status."""
    sys.argv = [option, *arguments]
    try:
        if option == "-m":
            sys.modules.pop(target, None)
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            exec(target, {"__name__": "__main__"})
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def _main(requests, shared_folder):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    select.select([requests], [], [])
    _import_judge(shared_folder)
    request, descriptors = _serve(requests)
    _settle_in(request, descriptors)
    if request["arguments"][2:3] in (["serve"], ["demo"], ["worker"]):
        from tests.speed import shortcuts

        shortcuts.share_proofs(shared_folder)
    _fork_workers_too()
    status = _run(*request["arguments"])
    # All that Python does at its end, except for taking every module apart.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    _main(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
