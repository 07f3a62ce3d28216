"""Carries bytes between a tester and its bots. Each has its own sandbox, so the tester starts a shell script
in a bot's place, which only copies to and from two named pipes."""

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
from judge.matches.folders.score_labels import LabelMask
from judge.matches.folders.tested_bot import MAX_CARRIED_BYTES, TestedBot
from judge.matches.folders.tools import IDLE_S, MAX_OUTPUT_BYTES, ToolRun
from sandbox import Cause, Failure, Process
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


def carry(
    run: ToolRun, tester: Process, case: bytes, tester_s: float, pipes: list["BotPipes"]
) -> bytes | None:
    """The tester's output, once it has ended. None means that failures of the bots kept it from its end."""
    bots = [each.bot for each in pipes]
    output = bytearray()
    stall = _Stall(tester, *bots)
    tester.feed(case, last=True)
    while True:
        ready = _wait(tester, pipes)
        for each in pipes:
            each.serve(tester, ready)
        if all(each.is_over and each.bot.broken_limit for each in pipes):
            return None
        has_a_bot_failed = any(each.failure for each in pipes)
        try:
            output += tester.poll(tester_s, MAX_OUTPUT_BYTES - len(output))
        except Failure as failure:
            if has_a_bot_failed:
                return None
            raise run.fault(f"failed. {failure.detail}") from failure
        if tester.exit_status is not None:
            return bytes(output)
        if any(bot.is_pausing for bot in bots):  # all may sleep meanwhile
            stall = _Stall(tester, *bots)
        stalled_s = stall.seconds(bool(ready))
        if stalled_s > min(bots[0].limit_s, IDLE_S) + 1:
            if awaited := _awaited_bot(pipes):
                awaited.end(
                    Failure(Cause.IDLE, f"It and the tester waited {stalled_s:.1f} s for each other.")
                )
                stall = _Stall(tester, *bots)
            elif has_a_bot_failed:
                return None
            else:
                raise run.fault("waits for ever. It must start {bot} once, and end by itself.")


def _awaited_bot(pipes: list["BotPipes"]) -> TestedBot | None:
    """The bot that a sleeping tester waits for: of those that owe an answer, the one that was asked last."""
    running = [each for each in pipes if each.has_connected and not each.is_over]
    found = max(running, key=lambda each: (each.bot.owes_an_answer, each.asked_at), default=None)
    return found.bot if found else None


def _wait(tester: Process, pipes: list["BotPipes"]) -> list[int]:
    programs: list[Process | TestedBot] = [tester, *(each.bot for each in pipes if not each.is_over)]
    parts = [each.descriptors for each in programs] + [each.descriptors for each in pipes]
    readers = [descriptor for part in parts for descriptor in part[0]]
    writers = [descriptor for part in parts for descriptor in part[1]]
    wakes = all(each.has_connected for each in pipes) and all(each.descriptors[0] for each in programs)
    readable, writable, _ = select.select(
        readers, writers, [], PATROL_MS / 1000 if wakes else _PORTABLE_WAIT_S
    )
    return readable + writable


class BotPipes:
    """The way between one run of a tester and one bot."""

    def __init__(self, folder: Path, seat: int, bot: TestedBot, mask: LabelMask) -> None:
        if not hasattr(os, "mkfifo"):
            raise RefereeFault("A tester that starts the bot needs named pipes. On Windows, use WSL2.")
        script = folder / f"judge-bot{seat + 1}"
        to_bot = script.with_suffix(".in")
        self._from_bot = script.with_suffix(".out")
        os.mkfifo(to_bot)
        os.mkfifo(self._from_bot)
        script.write_text(
            _SCRIPT.format(to_bot=shlex.quote(str(to_bot)), from_bot=shlex.quote(str(self._from_bot)))
        )
        script.chmod(0o755)
        # Testers split their command at spaces, or hand it to a shell.
        self.command = str(script) if re.fullmatch(r"[\w./+-]+", str(script)) else f"./{script.name}"
        self.bot = bot
        self.has_connected = False
        self.is_over = False  # the bot has ended, and all that it wrote is on its way
        self.asked_at = 0.0
        self.failure: Failure | None = None  # if the bot broke a limit, crashed, or ended without a word
        self._mask = mask
        self._reading: int | None = os.open(to_bot, os.O_RDONLY | os.O_NONBLOCK)
        self._writing: int | None = None
        self._has_ended_input = False
        self._hung_up: tuple[float, float] | None = None  # the tester's idle and CPU seconds at that time
        self._unsent = bytearray()
        self._heard = 0
        self._heard_when_answered = 0

    @property
    def has_left_a_question(self) -> bool:
        """Whether the bot's last words came before all that the tester sent, or before any of it."""
        return not self._heard or self._heard > self._heard_when_answered

    @property
    def descriptors(self) -> tuple[list[int], list[int]]:
        """The descriptors to read and to write that show when `serve` has something to do."""
        readers = [self._reading] if self._reading else []
        writers = [self._writing] if self._writing and self._unsent else []
        return readers, writers

    def serve(self, tester: Process, ready: list[int]) -> None:
        """Carries what there is to carry, in both directions, without waiting."""
        self._to_the_bot(ready)
        if not self.is_over:
            self._pass_on_the_end(tester)
            self._from_the_bot()
        self._flush()

    def _to_the_bot(self, ready: list[int]) -> None:
        if self._reading is not None and self._reading in ready:
            with suppress(BlockingIOError):
                data = os.read(self._reading, CHUNK)
                self._heard += len(data)
                if self._heard > MAX_CARRIED_BYTES:
                    raise RefereeFault(f"The game's tester sent a bot over {MAX_CARRIED_BYTES >> 20} MB.")
                if not data:
                    os.close(self._reading)
                    self._reading = None
                elif not self.is_over:
                    self.asked_at = monotonic()
                    self.bot.feed(data)

    def _pass_on_the_end(self, tester: Process) -> None:
        """Closes the bot's input after the tester has hung up, but not until the tester waits.

        A tester that is crashing hangs up too, which would crash the bot first.
        """
        if self._reading is None and not self._has_ended_input and not self._is_script_gone():
            self._hung_up = self._hung_up or (tester.usage.idle_s, tester.usage.cpu_s)
            idle_s, cpu_s = self._hung_up
            if tester.usage.idle_s > idle_s + 2 * PATROL_MS / 1000 or tester.usage.cpu_s > cpu_s + 1:
                self._has_ended_input = True
                self.bot.end_input()

    def _is_script_gone(self) -> bool:
        """Whether the tester has killed what it takes for the bot, which another run may still need."""
        if self._writing is None:
            return False
        poller = select.poll()
        poller.register(self._writing, select.POLLERR)
        return bool(poller.poll(0))

    def _from_the_bot(self) -> None:
        if data := self.bot.poll():
            self._unsent += self._mask.masked(data)
            self._heard_when_answered = self._heard
        self.is_over = self.bot.exit_status is not None
        if self.is_over:
            self.failure = self.bot.failure()

    def _flush(self) -> None:
        if not self.has_connected:
            with suppress(OSError):  # until the script has opened its end
                self._writing = os.open(self._from_bot, os.O_WRONLY | os.O_NONBLOCK)
                self.has_connected = True
        if self._writing is None:
            return
        try:
            del self._unsent[: os.write(self._writing, self._unsent) if self._unsent else 0]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()
        if self.is_over and not self._unsent:
            os.close(self._writing)
            self._writing = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for descriptor in filter(None, (self._reading, self._writing)):
            os.close(descriptor)
