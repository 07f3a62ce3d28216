"""How soon `judge demo` shows its first page, and has every board full, from an empty data folder."""

import re
import subprocess
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.tools import JUDGE
from judge.store import Database, uploads


def is_full(site: httpx.Client, slug: str) -> bool:
    """A closed contest's boards are daily ones, so those show whole or not at all."""
    board = site.get(f"/api/v1/contests/{slug}/standings").json()
    page = site.get(f"/contests/{slug}/leaderboard").text
    return board["complete"] and len(board["standings"]) >= 3 and "is late" not in page


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        command = [*JUDGE, "demo", "--data", folder, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(found for line in server.stdout if (found := re.search(r"http\S+", line)))
                with httpx.Client(base_url=address[0], trust_env=False, timeout=60) as site:
                    site.get("/").raise_for_status()
                    print(f"first page {time.monotonic() - started:.1f} s")
                    slugs = [each["slug"] for each in site.get("/api/v1/contests").json()["contests"]]
                    db = Database(Path(folder))
                    while uploads.waiting(db) or not all(is_full(site, slug) for slug in slugs):
                        time.sleep(1)
                    print(f"{len(slugs)} contests full {time.monotonic() - started:.0f} s")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
