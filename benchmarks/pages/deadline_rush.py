"""The site under a crowd, while a 300-bot league is judged. Server, workers and clients share the cores."""

import asyncio
import statistics
import tempfile
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from benchmarks.crowd import ENTRANTS, Client, Hall, busy_server, walls_and_studios
from judge.contests import changes
from judge.contests.boards.plan import Plan
from judge.contests.contest import find
from judge.contests.setup import editing

READERS, READING_S = 50, 15
UPLOADERS, LAST_S = 200, 10
SPECTATORS, STEPS = 300, 8


def percentile_99(seconds: list[float]) -> str:
    return f"{1000 * statistics.quantiles(seconds, n=100)[-1]:.0f} ms"


async def read_the_leaderboard(hall: Hall, who: str, clients: list[Client]) -> None:
    waits, played, started = [], hall.count("results"), time.monotonic()

    async def read(client: Client) -> None:
        while (asked := time.monotonic()) < started + READING_S:
            status, _, page = await client.ask("/contests/big/leaderboard")
            assert status == 200 and b"Page 1 of 3" in page
            waits.append(time.monotonic() - asked)

    await asyncio.gather(*map(read, clients))
    print(
        f"leaderboard, {READERS} {who}: {len(waits) / (time.monotonic() - started):.0f} requests/s,",
        f"99th percentile {percentile_99(waits)}; {hall.count('results') - played} matches meanwhile",
    )


async def follow_the_show(hall: Hall) -> None:
    """Each spectator asks a second after its last answer, as show.js does."""
    organizer, seen_at = await hall.signed_in("organizer"), [[] for _ in range(SPECTATORS)]

    async def watch(number: int) -> None:
        await asyncio.sleep(number / SPECTATORS)
        client, tag = Client(hall.port), ""
        while len(seen_at[number]) <= STEPS:
            status, headers, _ = await client.ask(f"/api/v1/contests/{hall.show}/show", If_None_Match=tag)
            if status == 200:
                tag = headers["etag"]
                seen_at[number].append(time.monotonic())
            await asyncio.sleep(1)
        client.close()

    watchers, lags = asyncio.gather(*map(watch, range(SPECTATORS))), []
    await asyncio.sleep(3)
    for step in range(1, STEPS + 1):
        pressed = time.monotonic()
        assert await organizer.post(f"/contests/{hall.show}/show/remote", move="next") == 200
        while any(len(each) <= step for each in seen_at):
            await asyncio.sleep(0.1)
        lags += [each[step] - pressed for each in seen_at]
    await watchers
    print(
        f"show, {SPECTATORS} spectators, {STEPS} steps:",
        f"median {statistics.median(lags):.2f} s, worst {max(lags):.2f} s",
    )


async def upload_at_the_deadline(hall: Hall) -> None:
    db, closes, waits = hall.db, time.time() + LAST_S + 1, []
    contest = find(db, "big")
    config = replace(contest.config, closes=datetime.fromtimestamp(closes, UTC))
    changes.make_at_once(db, contest, "", partial(editing.save, config=config))

    async def upload(number: int) -> int:
        # Thicker and thicker towards the end, as in life. The last leaves a fifth of a second to spare.
        await asyncio.sleep(closes - 0.2 - (LAST_S - 0.2) * (number / UPLOADERS) ** 2 - time.time())
        asked = time.monotonic()
        status, answer = await Client(hall.port).upload(hall.tokens[number], f"{hall.bot}// {number}")
        waits.append(time.monotonic() - asked)
        return answer["id"] if status == 201 else 0

    acknowledged = set(await asyncio.gather(*map(upload, range(UPLOADERS)))) - {0}
    stored = hall.count("submissions WHERE NOT is_practice")
    while not find(db, "big").stage.is_drawn:
        await asyncio.sleep(0.5)
    players = {
        player
        for (player,) in db.rows(
            "SELECT player FROM submissions WHERE status = 'accepted' AND NOT is_practice"
        )
    }
    plan = Plan(db, find(db, "big"))
    assert len(plan.current.field.players) == ENTRANTS
    print(
        f"uploads in the last {LAST_S} s: {len(acknowledged)} of {UPLOADERS} acknowledged (99th percentile",
        f"{percentile_99(waits)}), {stored} stored,",
        f"{len(players & set(plan.current.field.players))} judged and",
        f"in the final field {time.time() - closes:.0f} s after the deadline",
    )


async def rush(hall: Hall) -> None:
    entrants = [await hall.signed_in(f"entrant{number}") for number in range(READERS)]
    async with walls_and_studios(hall):
        await read_the_leaderboard(hall, "visitors", [Client(hall.port) for _ in range(READERS)])
        await read_the_leaderboard(hall, "signed-in entrants", entrants)
        await follow_the_show(hall)
        await upload_at_the_deadline(hall)
    tight = hall.count("results WHERE label LIKE 'Provisional%'")
    print(
        f"bots' faults: {hall.bot_faults()} in {hall.count('results'):,} matches,",
        f"{tight} of them at 90% of the limit",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, busy_server(Path(name)) as hall:
        asyncio.run(rush(hall))
