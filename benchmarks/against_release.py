"""A 100-bot league through a server, its export and `verify`: the first release, and then this checkout.

Both are driven from outside, by the same commands and routes. An argument gives another number of bots.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.tools import CHECKOUT, JUDGE, predictors, release_in

CONTEST = 'slug = "big"\ngame = "duragonball"\n[[stages]]\nformat = "league"'


class Version:
    def __init__(self, code: Path, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._env = {**os.environ, "PYTHONPATH": str(code), "JUDGE_DATA": str(folder / "data")}

    def _start(self, *arguments: str) -> subprocess.Popen:
        with (self._folder / f"{arguments[0]}.log").open("w") as log:
            return subprocess.Popen(
                [*JUDGE, *arguments], env=self._env, cwd=self._folder, stdout=log, stderr=log
            )

    def _output(self, command: str) -> str:
        return (self._folder / f"{command}.log").read_text()

    def timed(self, *arguments: str) -> float:
        started = time.perf_counter()
        _, status, usage = os.wait4(self._start(*arguments).pid, 0)
        assert not status, self._output(arguments[0])
        self.peak_mb, self.cpu_s = usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime
        return time.perf_counter() - started

    def _add_user(self, name: str, *options: str) -> dict:
        self.timed("user", "add", f"{name}@example.org", "--name", name, "--json", *options)
        return json.loads(self._output("user"))

    def league(self, bots: list[Path]) -> float:
        """The seconds from the first upload until the final board can be revealed."""
        (self._folder / "big.toml").write_text(CONTEST)
        self.timed("contest", "add", "big.toml")
        boss, users = self._add_user("boss", "--organizer"), [self._add_user(bot.stem) for bot in bots]
        with self._start("serve", "--port", "0") as server:
            try:
                while not (address := re.search(r"http://127.0.0.1:\d+", self._output("serve"))):
                    assert server.poll() is None, self._output("serve")
                    time.sleep(0.2)
                with httpx.Client(base_url=address[0], trust_env=False, timeout=60) as site:
                    return _play(site, boss, dict(zip(bots, users, strict=True)))
            finally:
                server.terminate()


def _play(site: httpx.Client, boss: dict, entrants: dict[Path, dict]) -> float:
    def send(path: str, **fields: str) -> httpx.Response:
        token = re.search(
            r'name="csrf_token" value="([^"]+)"', site.get("/signin", follow_redirects=True).text
        )
        return site.post(path, data={**fields, "csrf_token": token[1]})

    def as_user(user: dict) -> dict:
        return {"Authorization": f"Bearer {user['token']}"}

    started = time.perf_counter()
    for bot, user in entrants.items():
        files = {"file": (bot.name, bot.read_bytes())}
        site.post("/api/v1/contests/big/submissions", files=files, headers=as_user(user)).raise_for_status()
    send("/signin", email=boss["email"], password=boss["password"])
    send("/contests/big/desk/close")
    while '"1-final"' not in site.get("/api/v1/contests/big/desk", headers=as_user(boss)).text:
        time.sleep(1)
    took = time.perf_counter() - started
    send("/contests/big/desk/stages/0/reveal")
    return took


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bots, times = predictors(folder, count), []
        for title, code in (("release", release_in(folder)), ("now", CHECKOUT)):
            version = Version(code, folder / f"by-{title}")
            took = {"league": version.league(bots)}
            print(f"{title:8} league {took['league']:6.1f} s", flush=True)
            for command in (("export", "big"), ("verify", "big.zip")):
                took[command[0]] = seconds = version.timed(*command)
                usage = f"{version.cpu_s:.1f} CPU-seconds, {version.peak_mb:.0f} MB in the largest process"
                print(f"{title:8} {command[0]} {seconds:6.1f} s, {usage}", flush=True)
            times.append(took)
        print(
            "Of the release's time:", ", ".join(f"{key} {times[1][key] / times[0][key]:.2f}" for key in took)
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
