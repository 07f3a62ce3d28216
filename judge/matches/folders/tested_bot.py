"""A bot whose talk with a tester is recorded, so that the tester alone can be run again.

A tester may have a limit on wall time, which a bot that waits for a core can pass through no fault of its
own. The next run of the tester gets each recorded answer after the CPU time that the bot took for it, as on
a free machine. Where the record ends, the same process goes on.
"""

import math
import re
import select
from time import monotonic
from typing import NamedTuple

from sandbox import Failure, Process, Usage
from sandbox.child import PATROL_MS

MAX_CARRIED_BYTES = 64 << 20  # each way
_KILLED = -9
_IS_WAITING_S = 0.05  # a bot that has slept for this long has nothing more to say
_ELAPSED_TIME = re.compile(rb"[\d.]+\s*\n")  # Topcoder's testers send such a line at every turn


class OtherInput(Exception):
    """The tester did not repeat itself, so the record is of no use."""


class _Answer(NamedTuple):
    data: bytes
    cpu_s: float  # the CPU time that the bot had used by then
    heard: int  # the bytes that it had been sent by then


class TestedBot:
    def __init__(self, process: Process, limit_s: float) -> None:
        self.limit_s = limit_s
        self.broken_limit: Failure | None = None  # for which it was ended
        self._process = process
        self._heard = bytearray()
        self._has_heard_the_end = False
        self._answers: list[_Answer] = []
        self._said_bytes = self._said_before_the_end = 0
        # The rest is of the tester's present run.
        self._incoming = bytearray()  # from the tester, and not yet compared with the record
        self._heard_again = self._answered_again = 0
        self._last_question = -1  # where in the input the last question with a recorded answer starts
        self._rewound_at = -math.inf

    def rewind(self) -> None:
        """Readies the bot for another run of the tester."""
        self._incoming.clear()
        self._heard_again = self._answered_again = 0
        counts = sorted({0, *(answer.heard for answer in self._answers)})
        self._last_question = counts[-2] if len(counts) > 1 else -1
        self._rewound_at = monotonic()

    @property
    def progress(self) -> tuple[int, int, bool]:
        """A value that changes whenever the bot's process itself reads or writes something."""
        return len(self._heard), self._said_bytes, self._has_heard_the_end

    @property
    def was_asked_all_again(self) -> bool:
        return self._heard_again > self._last_question

    @property
    def is_pausing(self) -> bool:
        """Whether an answer is being kept back for the time that it once took."""
        waiting = self._answers[self._answered_again : self._answered_again + 1]
        return any(monotonic() < self._rewound_at + answer.cpu_s for answer in waiting)

    @property
    def owes_an_answer(self) -> bool:
        return not self._answers or self._answers[-1].heard < len(self._heard)

    @property
    def usage(self) -> Usage:
        return self._process.usage

    @property
    def exit_status(self) -> int | None:
        if self._answered_again < len(self._answers):
            return None
        return _KILLED if self.broken_limit else self._process.exit_status

    @property
    def _is_running(self) -> bool:
        return not self.broken_limit and self._process.exit_status is None

    @property
    def heard(self) -> bytes:
        return bytes(self._heard)

    @property
    def said(self) -> bytes:
        return b"".join(answer.data for answer in self._answers)

    @property
    def descriptors(self) -> tuple[list[int], list[int]]:
        return self._process.descriptors if self._is_running else ([], [])

    def failure(self) -> Failure | None:
        """The bot's failure, if any, once it has ended.

        If it had answered and then met the end of its input, any ending is fine.
        """
        if self.broken_limit:
            return self.broken_limit
        has_done_its_part = self._process.exit_status == 0 or self._said_bytes == self._said_before_the_end
        return None if self._said_bytes and has_done_its_part else self._process.why_ended()

    def feed(self, data: bytes) -> None:
        """Passes on what the process has not heard in an earlier run."""
        self._incoming += data
        while self._heard_again < len(self._heard):
            if not self._skip_known_line():
                return
        if not self._incoming:
            return
        if self._has_heard_the_end:
            raise OtherInput
        self._heard += self._incoming
        self._heard_again = len(self._heard)
        if self._is_running:
            self._process.feed(bytes(self._incoming))
        self._incoming.clear()

    def _skip_known_line(self) -> bool:
        """Skips a line that the bot has read in an earlier run. Returns False if too little has come yet."""
        end = self._heard.find(b"\n", self._heard_again) + 1 or len(self._heard)
        known = line = self._heard[self._heard_again : end]
        if not self._incoming.startswith(known):
            line = self._incoming[: self._incoming.find(b"\n") + 1]
            if not line:
                return False
            if not (_ELAPSED_TIME.fullmatch(known) and _ELAPSED_TIME.fullmatch(line)):
                raise OtherInput
        del self._incoming[: len(line)]
        self._heard_again = end
        return True

    def end_input(self) -> None:
        if not self._has_heard_the_end and self._is_running:
            self._process.feed(b"", last=True)
            self._said_before_the_end = self._said_bytes
        self._has_heard_the_end = True

    def end(self, broken_limit: Failure) -> None:
        self.broken_limit = broken_limit
        self._process.close()

    def poll(self) -> bytes:
        """What the bot writes next, without waiting. A bot that breaks a limit is ended."""
        self._listen()
        due = []
        while self._answered_again < len(self._answers) and not self.is_pausing:
            answer = self._answers[self._answered_again]
            # Only the last answer waits for its question, which shows that the tester has come that far.
            if answer.heard > self._last_question and not self.was_asked_all_again:
                break
            due.append(answer.data)
            self._answered_again += 1
        return b"".join(due)

    def _listen(self) -> None:
        if not self._is_running:
            return
        try:
            data = self._process.poll(self.limit_s, MAX_CARRIED_BYTES - self._said_bytes)
        except Failure as failure:
            self.end(failure)
            return
        if data:
            self._said_bytes += len(data)
            self._answers.append(_Answer(data, self.usage.cpu_s, len(self._heard)))

    def finish_thinking(self) -> None:
        """Lets the bot complete the answer that the tester did not wait for."""
        until_idle_s = self.usage.idle_s + _IS_WAITING_S
        while self._is_running and self.usage.idle_s < until_idle_s:
            select.select(*self.descriptors, [], PATROL_MS / 1000)
            self._listen()
