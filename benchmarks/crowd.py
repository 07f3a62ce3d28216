"""A real server on loopback, busy judging, and many light HTTP clients for it."""

import asyncio
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.tools import JUDGE, activate, predictors
from judge.contests import joining
from judge.contests.contest import reloaded
from judge.contests.contest_file import read_config
from judge.contests.finals import show_control
from judge.contests.setup import creating, rehearsal
from judge.people import accounts
from judge.store import Database

ENTRANTS = 300
WALLS = 3
STUDIOS = 10
BETWEEN_RUNS_S = 20
PASSWORD = "for-a-benchmark"
# It uses nine tenths of its time, so any time that the site's load added to its bill would show.
NEAR_THE_LIMIT = """
import time
n = int(input())
while time.process_time() < 0.9:
    pass
print(n * n - 1, *"".join("RULD"[run % 4] * (run // 2 + 1) for run in range(2 * n))[: n * n - 1], sep="\\n")
"""


class Client:
    """One connection, kept alive."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams = None
        self.cookie = ""

    async def ask(self, path: str, body: bytes | None = None, **headers: str) -> tuple[int, dict, bytes]:
        self._streams = reader, writer = self._streams or await asyncio.open_connection(
            "127.0.0.1", self._port
        )
        headers |= {"Host": "localhost", "Cookie": self.cookie, "Content-Length": str(len(body or b""))}
        lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        writer.write(
            f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\n{lines}\r\n".encode() + (body or b"")
        )
        status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        got = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        self.cookie = got.get("set-cookie", self.cookie).partition(";")[0]
        data = await reader.readexactly(int(got.get("content-length", 0)))
        if got.get("connection") == "close":
            self.close()
        return int(status.split()[1]), got, data

    async def post(self, path: str, **fields: str) -> int:
        token = re.search(rb'name="csrf_token" value="([^"]+)"', (await self.ask("/signin"))[2])[1].decode()
        body = "&".join(f"{name}={value}" for name, value in (fields | {"csrf_token": token}).items())
        return (await self.ask(path, body.encode(), Content_Type="application/x-www-form-urlencoded"))[0]

    async def upload(self, token: str, text: str, is_practice: bool = False) -> tuple[int, dict]:
        head = 'Content-Disposition: form-data; name="file"; filename="bot.js"'
        practice = f'--edge\r\nContent-Disposition: form-data; name="practice"\r\n\r\n{is_practice:d}\r\n'
        body = f"{practice}--edge\r\n{head}\r\n\r\n{text}\r\n--edge--\r\n"
        headers = {"Authorization": f"Bearer {token}", "Content_Type": "multipart/form-data; boundary=edge"}
        status, _, data = await self.ask("/api/v1/contests/big/submissions", body.encode(), **headers)
        return status, json.loads(data)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
            self._streams = None


@dataclass
class Hall:
    db: Database
    port: int
    pid: int
    tokens: list[str]
    bot: str  # a predictor's source
    show: str  # the slug of a contest whose finals are ready
    temporary: Path  # the server's TMPDIR

    def count(self, rows: str) -> int:
        return self.db.value(f"SELECT count() FROM {rows}")

    def bot_faults(self) -> int:
        return self.count("seats WHERE verdict != 'ok'") + self.count(
            "submissions WHERE has_warning OR status = 'rejected'"
        )

    async def signed_in(self, name: str) -> Client:
        client = Client(self.port)
        assert await client.post("/signin", email=f"{name}@example.org", password=PASSWORD) == 302
        return client


async def _show_wall(hall: Hall, waits: list[float]) -> None:
    """Asks as wall.js does: for its view every two seconds, and now and then for a replay."""
    client = Client(hall.port)
    for turn in count():
        asked = time.monotonic()
        status, _, view = await client.ask("/api/v1/contests/big/wall")
        waits.append(time.monotonic() - asked)
        assert status == 200
        if turn % 15 == 0 and (matches := json.loads(view)["matches"]):
            await client.ask(f"/contests/big/wall/{matches[0]['key']}.json")
        await asyncio.sleep(2)


async def _work_in_studio(hall: Hall, number: int, client: Client, waits: list[float]) -> None:
    """Runs a new draft again and again, and asks for what studio.js does."""
    await asyncio.sleep(BETWEEN_RUNS_S * number / STUDIOS)
    for turn in count():
        client.close()  # the server drops a connection that has been idle
        asked = time.monotonic()
        pause_s = 0.04
        _, sent = await client.upload(hall.tokens[number], f"{hall.bot}// run {turn}", is_practice=True)
        while json.loads((await client.ask(f"/api/v1/submissions/{sent['id']}"))[2])["status"] != "accepted":
            await asyncio.sleep(pause_s := min(1.25 * pause_s, 1))
        for path in (f"/contests/big/submit?open={sent['id']}", f"/submissions/{sent['id']}/replay.json"):
            assert (await client.ask(path))[0] == 200
        waits.append(time.monotonic() - asked)
        await asyncio.sleep(BETWEEN_RUNS_S)


@asynccontextmanager
async def walls_and_studios(hall: Hall) -> AsyncIterator[None]:
    """Keeps both in use, and prints how long each had to wait."""
    clients = [await hall.signed_in(f"entrant{number}") for number in range(STUDIOS)]
    views = []
    runs = []
    tasks = [asyncio.create_task(_show_wall(hall, views)) for _ in range(WALLS)]
    tasks += (asyncio.create_task(_work_in_studio(hall, *each, runs)) for each in enumerate(clients))
    yield
    for task in tasks:
        if not task.cancel():
            task.result()  # it has failed
    for title, waits in ((f"{WALLS} walls", views), (f"{STUDIOS} studios", runs)):
        print(
            f"{title}: {len(waits)} times, median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s"
        )


def _fill(db: Database, bots: list[Path]) -> list[str]:
    """A league of hours, and a marathon beside it. Returns the entrants' tokens."""
    values = {"slug": "big", "game": "duragonball", "publish": "live", "replays": "public"}
    league = creating.create(db, read_config(values), "")
    stages = [{"format": "marathon", "examples": 0, "provisional": 5000}]
    marathon = creating.create(
        db, read_config({"slug": "tight", "game": "snake", "settings": {"case_s": 1}, "stages": stages}), ""
    )
    activate(
        db, marathon, joining.add_entrant(db, marathon.id, None, "ranked", "tight"), "bot.py", NEAR_THE_LIMIT
    )
    accounts.add(db, "organizer@example.org", "Organizer", PASSWORD, is_organizer=True)
    tokens = []
    for number, path in enumerate(bots):
        user = accounts.add(
            db, f"entrant{number}@example.org", f"Entrant {number}", PASSWORD if number < 50 else None
        )
        activate(db, league, joining.join(db, league, user), path.name, path.read_text())
        tokens.append(accounts.new_token(db, user))
    return tokens


@contextmanager
def busy_server(folder: Path) -> Iterator[Hall]:
    db = Database(folder / "data")
    bots = predictors(folder, ENTRANTS)
    with db.transaction():
        tokens = _fill(db, bots)
        cup = creating.create(db, read_config({"slug": "cup", "game": "duragonball"}), "")
        show = rehearsal.rehearse(db, cup, "")
    (temporary := folder / "tmp").mkdir()
    command = [*JUDGE, "serve", "--data", db.folder, "--port", "0"]
    env = {**os.environ, "TMPDIR": str(temporary), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            port = int(server.stdout.readline().rpartition(":")[2])
            hall = Hall(db, port, server.pid, tokens, bots[0].read_text(), show.slug, temporary)
            while show_control.why_not_ready(db, reloaded(db, show)) or hall.count("results") < 600:
                time.sleep(0.5)
            yield hall
        finally:
            server.terminate()
