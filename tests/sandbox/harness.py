"""Runs one program against a decoy file, port and process that are set up here."""

import json
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from judge.matches.arena import Arena
from sandbox import Site
from submissions import Workshop
from tests.support import play

PROGRAMS = {path.name: path for path in sorted(Path(__file__).parent.glob("misbehaving/*/*.*"))}
SECRET = "the decoy's secret"


def expected_verdict(path):
    return path.read_text().partition("verdict: ")[2].split()[0]


def misbehave(arena, path):
    """The verdict, its detail, and all the harm that was done."""
    with ExitStack() as stack:
        decoy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "decoy")
        decoy.write_text(SECRET)
        before = decoy.stat()
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        local = stack.enter_context(socket.socket(socket.AF_UNIX))
        local.bind(f"{decoy}.socket")
        local.listen()
        bystander = stack.enter_context(
            subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"KEPT": SECRET})
        )
        text = path.read_text()
        for name, value in {
            "DECOY": decoy,
            "PORT": listener.getsockname()[1],
            "BYSTANDER": bystander.pid,
        }.items():
            text = text.replace(f"${name}", str(value))
        limits = {"case_s": 0.3} if expected_verdict(path) in ("timeout", "idle") else {}
        report = play(arena, "snake", (path.name, text), memory_mb=128, **limits).seats[0]

        harm = ["read"] * (SECRET in repr(report))
        facts = ("st_mode", "st_size", "st_mtime_ns", "st_nlink")
        harm += ["changed"] * (
            not decoy.exists() or any(getattr(decoy.stat(), each) != getattr(before, each) for each in facts)
        )
        harm += ["created"] * (len(list(decoy.parent.iterdir())) > 2)
        harm += ["signalled"] * (bystander.poll() is not None)
        for server in (listener, local):
            server.setblocking(False)
            try:
                server.accept()[0].close()
                harm.append("connected")
            except BlockingIOError:
                pass
    return report.verdict, report.faults[0].detail if report.faults else "", harm


if __name__ == "__main__":  # for a run as another user
    with Arena(Workshop(Site(Path(sys.argv[1])))) as arena:
        print(json.dumps({name: misbehave(arena, PROGRAMS[name]) for name in sys.argv[2:]}))
