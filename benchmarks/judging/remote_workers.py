"""The same league on two local workers, and on two `judge worker`s over a Redis on loopback."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.tools import JUDGE, predictors, timed_judge

BOTS = 40


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        league = ["league", "duragonball", *predictors(folder, BOTS), "--seed", 1]
        local, local_s = timed_judge(folder, *league, "--jobs", 2)

        def start(*command: object, **options: object) -> subprocess.Popen:
            process = stack.enter_context(subprocess.Popen(list(map(str, command)), cwd=folder, **options))
            stack.callback(process.terminate)
            return process

        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        start("redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", stdout=subprocess.DEVNULL)
        time.sleep(1)
        url = f"redis://127.0.0.1:{port}"
        env = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
        for core in sorted(os.sched_getaffinity(0))[:2]:
            worker = start(
                "taskset", "-c", core, *JUDGE, "worker", "--redis", url, env=env, stdout=subprocess.PIPE
            )
            worker.stdout.readline()
        remote, remote_s = timed_judge(folder, *league, "--redis", url)
    assert remote == local
    print(f"{local['matches']:,} matches: local {local_s:.1f} s, over Redis {remote_s:.1f} s")
    print(f"throughput over Redis: {local_s / remote_s:.0%}")


if __name__ == "__main__":
    main()
