"""Carries bytes between a tester and a bot. Each has its own sandbox, so the tester starts a shell script
in the bot's place, which only copies to and from two named pipes."""

import os
import re
import select
import shlex
from contextlib import suppress
from pathlib import Path
from time import monotonic
from types import TracebackType
from typing import Self

from judge.errors import RefereeFault
from judge.matches.folders.scores import LabelMask
from judge.matches.folders.tested_bot import MAX_CARRIED_BYTES, TestedBot
from judge.matches.folders.tools import IDLE_S, MAX_OUTPUT_BYTES, ToolRun
from sandbox import Cause, Failure, Log, Process
from sandbox.child import CHUNK, PATROL_MS

_SCRIPT = """#!/bin/sh
exec 3<&0
cat <&3 >{to_bot} 2>/dev/null &
exec cat {from_bot}
"""
_PORTABLE_WAIT_S = 0.0005  # there, a program's output wakes nobody
_WINDOW_S = 0.2
_BUSY_SHARE = 0.1  # of the time in which both sleep between messages. That may be our own delay


class _Stall:
    """The time in which all of some programs slept. Each is sampled at its own moments, hence windows."""

    def __init__(self, *processes: Process | TestedBot) -> None:
        self._idle_s = {each: each.usage.idle_s for each in processes}
        self._since = monotonic()
        self._total_s = 0.0
        self._was_busy = False

    def seconds(self, is_busy: bool) -> float:
        self._was_busy |= is_busy
        if monotonic() > self._since + _WINDOW_S:
            live = [each for each in self._idle_s if each.exit_status is None]
            slept_s = min(each.usage.idle_s - self._idle_s[each] for each in live)
            self._total_s += slept_s * (_BUSY_SHARE if self._was_busy else 1)
            self._idle_s = {each: each.usage.idle_s for each in live}
            self._since = monotonic()
            self._was_busy = False
        return self._total_s


class Relay:
    def __init__(self, folder: Path, mask: LabelMask) -> None:
        if not hasattr(os, "mkfifo"):
            raise RefereeFault("A tester that starts the bot needs named pipes. On Windows, use WSL2.")
        script, to_bot, self._from_bot = (folder / f"judge-{name}" for name in ("bot", "in", "out"))
        os.mkfifo(to_bot)
        os.mkfifo(self._from_bot)
        script.write_text(
            _SCRIPT.format(to_bot=shlex.quote(str(to_bot)), from_bot=shlex.quote(str(self._from_bot)))
        )
        script.chmod(0o755)
        # Testers split their command at spaces, or hand it to a shell.
        self.command = str(script) if re.fullmatch(r"[\w./+-]+", str(script)) else f"./{script.name}"
        self._mask = mask
        self._reading: int | None = os.open(to_bot, os.O_RDONLY | os.O_NONBLOCK)
        self._writing: int | None = None
        self._has_connected = self._has_ended_input = self._is_bot_over = False
        self._hung_up: tuple[float, float] | None = None  # the tester's idle and CPU seconds at that time
        self._unsent = bytearray()
        self._heard = 0
        self.said = Log()
        self.bots_end: Failure | None = None  # if it crashed, or ended without a word

    def join(self, run: ToolRun, tester: Process, case: bytes, tester_s: float, bot: TestedBot) -> bytes:
        """The tester's output, once it has ended. Raises `Failure` if the bot breaks a limit."""
        output = bytearray()
        stall = _Stall(tester, bot)
        tester.feed(case, last=True)
        while True:
            ready = self._wait([tester] if self._is_bot_over else [tester, bot])
            if not self._is_bot_over:
                self._to_bot(bot, ready)
                self._pass_on_the_end(tester, bot)
                self._from_the_bot(bot)
            else:
                self._to_bot(None, ready)
            self._flush(is_all=self._is_bot_over)
            try:
                output += tester.poll(tester_s, MAX_OUTPUT_BYTES - len(output))
            except Failure as failure:
                raise self.bots_end or run.fault(f"failed. {failure.detail}") from failure
            if tester.exit_status is not None:
                return bytes(output)
            if bot.is_pausing:  # both may sleep meanwhile
                stall = _Stall(tester, bot)
            if (stalled_s := stall.seconds(bool(ready))) > min(bot.limit_s, IDLE_S) + 1:
                if not self._is_bot_over and self._has_connected:
                    raise Failure(Cause.IDLE, f"It and the tester waited {stalled_s:.1f} s for each other.")
                raise self.bots_end or run.fault(
                    "waits for ever. It must start {bot} once, and end by itself."
                )

    def _wait(self, processes: list[Process | TestedBot]) -> list[int]:
        readers = [
            *filter(None, [self._reading]),
            *(each for one in processes for each in one.descriptors[0]),
        ]
        writers = [self._writing] if self._writing and self._unsent else []
        writers += [each for one in processes for each in one.descriptors[1]]
        wakes = self._has_connected and all(one.descriptors[0] for one in processes)
        readable, writable, _ = select.select(
            readers, writers, [], PATROL_MS / 1000 if wakes else _PORTABLE_WAIT_S
        )
        return readable + writable

    def _to_bot(self, bot: TestedBot | None, ready: list[int]) -> None:
        if self._reading is not None and self._reading in ready:
            with suppress(BlockingIOError):
                data = os.read(self._reading, CHUNK)
                self._heard += len(data)
                if self._heard > MAX_CARRIED_BYTES:
                    raise RefereeFault(f"The game's tester sent a bot over {MAX_CARRIED_BYTES >> 20} MB.")
                if not data:
                    os.close(self._reading)
                    self._reading = None
                elif bot:
                    bot.feed(data)

    def _pass_on_the_end(self, tester: Process, bot: TestedBot) -> None:
        """Closes the bot's input after the tester has hung up, but not until the tester waits.

        A tester that is crashing hangs up too, which would crash the bot first.
        """
        if self._reading is None and not self._has_ended_input and not self._is_script_gone():
            self._hung_up = self._hung_up or (tester.usage.idle_s, tester.usage.cpu_s)
            idle_s, cpu_s = self._hung_up
            if tester.usage.idle_s > idle_s + 2 * PATROL_MS / 1000 or tester.usage.cpu_s > cpu_s + 1:
                self._has_ended_input = True
                bot.end_input()

    def _is_script_gone(self) -> bool:
        """Whether the tester has killed what it takes for the bot, which another run may still need."""
        if self._writing is None:
            return False
        poller = select.poll()
        poller.register(self._writing, select.POLLERR)
        return bool(poller.poll(0))

    def _from_the_bot(self, bot: TestedBot) -> None:
        data = bot.poll()
        self._is_bot_over = bot.exit_status is not None
        self.said.write(data)
        self._unsent += self._mask.masked(data) if data else b""
        if self._is_bot_over:
            self.bots_end = bot.failure()

    def _flush(self, is_all: bool) -> None:
        if not self._has_connected:
            with suppress(OSError):  # until the script has opened its end
                self._writing = os.open(self._from_bot, os.O_WRONLY | os.O_NONBLOCK)
                self._has_connected = True
        if self._writing is None:
            return
        try:
            del self._unsent[: os.write(self._writing, self._unsent) if self._unsent else 0]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()
        if is_all and not self._unsent:
            os.close(self._writing)
            self._writing = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for descriptor in filter(None, (self._reading, self._writing)):
            os.close(descriptor)
