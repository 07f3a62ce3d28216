"""What confinement adds to starting a program, and to an exchange with it, side by side with a bare one."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.tools import use_one_core
from games.referee import one_line
from sandbox import Launch, Policy, Process, Site
from submissions import Workshop, read_upload
from submissions.languages import LANGUAGES

LINE = b"hello\n"
STARTS = 41
ROUNDS = 9
EXCHANGES = 2000


class Bare:
    def __init__(self, launch: Launch) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.child = subprocess.Popen(launch.command, env=launch.env, cwd=launch.home, **pipes)
        self.stdin = self.child.stdin.fileno()
        self.stdout = self.child.stdout.fileno()

    def echo(self) -> None:
        os.write(self.stdin, LINE)
        while not os.read(self.stdout, 100).endswith(b"\n"):
            pass

    def close(self) -> None:
        self.child.kill()
        self.child.communicate()


class Confined:
    def __init__(self, launch: Launch, site: Site) -> None:
        self.process = Process(launch, Policy(site=site, memory_mb=256))
        self.close = self.process.close

    def echo(self) -> None:
        self.process.exchange(LINE, one_line, 5, 5, 100)


def first_answer_s(start: Callable[[], Bare | Confined]) -> float:
    started = time.perf_counter()
    program = start()
    program.echo()
    took = time.perf_counter() - started
    program.close()
    return took


def exchange_s(program: Bare | Confined) -> float:
    started = time.perf_counter()
    for _ in range(EXCHANGES):
        program.echo()
    return (time.perf_counter() - started) / EXCHANGES


def measure(title: str, launch: Launch, site: Site) -> None:
    kinds = (lambda: Bare(launch), lambda: Confined(launch, site))
    starts = zip(*([first_answer_s(kind) for kind in kinds] for _ in range(STARTS)), strict=True)
    bare_ms, confined_ms = (1e3 * statistics.median(times) for times in starts)
    programs = [kind() for kind in kinds]
    exchanges = zip(*([exchange_s(program) for program in programs] for _ in range(ROUNDS)), strict=True)
    bare_us, confined_us = (1e6 * statistics.median(times) for times in exchanges)
    for program in programs:
        program.close()
    print(
        f"{title:11} start {bare_ms:6.1f} ms bare, {confined_ms - bare_ms:+5.1f} ms confined;"
        f"  exchange {bare_us:5.1f} us bare, {confined_us - bare_us:+6.1f} us confined"
    )


def main() -> None:
    use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(Site(Path(folder)))
        for language in LANGUAGES.values():
            if language.version():
                source = read_upload(f"echo{language.suffixes[0]}", language.echo.encode(), LANGUAGES, False)
                measure(language.title, workshop.build(source, 256).launch, workshop.site)


if __name__ == "__main__":
    main()
