"""Ten minutes of judging, uploads, readers, spectators, walls and studios. Nothing may pile up."""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from benchmarks.crowd import Client, Hall, busy_server, walls_and_studios
from benchmarks.tools import descendants, memory_mb

PAGES = (
    "/contests/big/leaderboard",
    "/contests/big/leaderboard?page=2",
    "/contests/big/bots/5",
    "/contests/big",
    "/",
)


def sample(hall: Hall) -> dict[str, float]:
    family = descendants(hall.pid)
    descriptors = 0
    for pid in family:
        with suppress(OSError):
            descriptors += len(list(Path(f"/proc/{pid}/fd").iterdir()))
    folders = (hall.temporary, hall.db.folder / "cache" / "scratch")
    return {
        "server MB": memory_mb(hall.pid),
        "all MB": sum(map(memory_mb, family)),
        "server descriptors": len(list(Path(f"/proc/{hall.pid}/fd").iterdir())),
        "all descriptors": descriptors,
        "processes": len(family),
        "temporary files": sum(len(dirs + files) for each in folders for _, dirs, files in os.walk(each)),
        "write-ahead log MB": (hall.db.folder / "judge.db-wal").stat().st_size / 2**20,
    }


async def soak(hall: Hall, seconds: float) -> None:
    end = time.monotonic() + seconds
    answered = []
    samples = []

    async def visit(path: str) -> None:
        while True:
            client = Client(hall.port)
            for _ in range(20):
                answered.append((await client.ask(path))[0])
                await asyncio.sleep(1)
            client.close()

    async def upload() -> None:
        client = Client(hall.port)
        for turn in count():
            answered.append((await client.upload(hall.tokens[turn % 50], f"{hall.bot}// {turn}"))[0])
            await asyncio.sleep(3)

    paths = [*PAGES * 4, *[f"/api/v1/contests/{hall.show}/show"] * 50]
    tasks = [asyncio.create_task(each) for each in (upload(), *map(visit, paths))]
    async with walls_and_studios(hall):
        while time.monotonic() < end:
            await asyncio.sleep(2)
            samples.append(sample(hall))
    assert not any(task.done() for task in tasks)
    print(
        f"{seconds / 60:.0f} minutes: {len(answered):,} requests,",
        f"{sum(status >= 400 for status in answered)} refused; {hall.count('submissions')} uploads,",
        f"{hall.count('results'):,} matches, {hall.bot_faults()} faults of bots",
    )
    size = len(samples) // 5
    for name in samples[0]:
        fifths = [
            statistics.median(each[name] for each in samples[at * size : (at + 1) * size]) for at in range(5)
        ]
        print(f"{name:19} median by fifth:", *(f"{each:5.0f}" for each in fifths))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, busy_server(Path(name)) as hall:
        asyncio.run(soak(hall, float(sys.argv[1]) if sys.argv[1:] else 600))
