"""From a click on Run to the start of the replay, in Chromium, which shares the server's cores."""

import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.crowd import PASSWORD, busy_server
from benchmarks.tools import JUDGE
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.people import accounts
from judge.store import Database

RUNS = 20
# Timed in the page, since the driver looks only now and then.
_CLICK = """() => new Promise((resolve) => {
  const old = document.querySelector(".player-controls"), started = performance.now();
  new MutationObserver((_, observer) => {
    if ([old, null].includes(document.querySelector(".player-controls"))) return;
    observer.disconnect();
    requestAnimationFrame(() => resolve((performance.now() - started) / 1000));
  }).observe(document.body, { childList: true, subtree: true });
  document.querySelector("[name=practice]").click();
})"""


def measure(browser: Browser, port: int, title: str) -> None:
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{port}/signin?next=/contests/big/submit%3Fopen=0")
    page.get_by_label("E-mail address").fill("entrant0@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    for language in ("javascript", "python"):
        page.goto(f"http://127.0.0.1:{port}/contests/big/submit?open=0")
        page.get_by_label("Language").select_option(language)
        seconds = []
        for number in range(RUNS):
            time.sleep(2)
            page.locator(".ace_editor").click()
            page.keyboard.press("Control+End")
            page.keyboard.type(f"\n{number};")  # a new program each time
            seconds.append(page.evaluate(_CLICK))
        print(
            f"{title}, {language}: first {seconds[0]:.2f} s,",
            f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s",
        )
    page.close()


def when_idle(browser: Browser, folder: Path) -> None:
    db = Database(folder / "idle")
    creating.create(db, read_config({"slug": "big", "game": "duragonball"}), "")
    accounts.add(db, "entrant0@example.org", "Entrant", PASSWORD)
    with subprocess.Popen(
        [*JUDGE, "serve", "--data", db.folder, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            port = int(server.stdout.readline().rpartition(":")[2])
            time.sleep(30)  # it proves its languages first
            measure(browser, port, "idle")
        finally:
            server.terminate()


if __name__ == "__main__":
    if not (program := shutil.which("chromium")):
        raise SystemExit("This needs the full browser: install the Debian package chromium.")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        when_idle(chromium, Path(name))
        with busy_server(Path(name)) as hall:
            before = hall.count("results")
            measure(chromium, hall.port, "during a league")
            print(f"{hall.count('results') - before:,} matches were judged meanwhile")
