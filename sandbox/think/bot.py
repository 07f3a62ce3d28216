"""The supervisor's side of a `think` bot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import msgspec

from sandbox import runtimes
from sandbox.failures import Cause, Failure, SandboxError
from sandbox.logs import LOG_BYTES, Log
from sandbox.policy import Launch, Policy, Site
from sandbox.process import Process, whole_line

LANGUAGES = ("javascript", "python")
CALLS_PER_EXCHANGE = 48

_LOAD_S = 10.0
_FAST_EXCHANGE_S = 0.25
_FAST_CALL_S = 0.002  # above this mean, a new context per call costs little more
_FAST_TRIAL_CALLS = 200
_MAX_REPLY_BYTES = 2 << 20
_HOST_THREADS = 16
_CAUSES = {
    "threw": Cause.DIED,
    "memory": Cause.MEMORY,
    "denied": Cause.DENIED,
    "unloadable": Cause.UNLOADABLE,
    "unsendable": Cause.UNSENDABLE,
}

_Note = tuple[int, str, str | None, str, int | None]
_decode = msgspec.json.Decoder(tuple[list[Any], list[_Note]]).decode
_encode = msgspec.json.Encoder().encode


def host_launch(language: str, site: Site, memory_mb: int, fast: bool) -> Launch:
    here = Path(__file__).parent
    if language == "python":
        packages = [here / "pyhost", runtimes.package_folder("RestrictedPython")]
        return runtimes.python(site, ["-m", "pyhost"], packages)
    script = here / "jshost" / ("fast.js" if fast else "reference.js")
    return runtimes.javascript(["--no-npm", str(script)], memory_mb, [script.parent])


class Conversation:
    """One bot's side of one match."""

    __slots__ = (
        "cpu_s",
        "denied",
        "first_seed",
        "lengths",
        "log",
        "seed",
        "sent",
        "slot",
        "slowest_s",
        "starved_s",
        "wall_s",
    )

    def __init__(self, slot: int, seed: int, log_bytes: int = LOG_BYTES) -> None:
        self.slot = slot  # no two open conversations of one bot may share it
        self.seed = seed  # of the next call
        self.first_seed = seed
        self.log = Log(log_bytes)
        self.denied: set[str] = set()  # what it tried to do and was refused, in words
        self.cpu_s = self.wall_s = self.starved_s = self.slowest_s = 0.0
        self.sent: Sequence[list[Any]] = ()  # the histories that the fast host has, and how much of each
        self.lengths: Sequence[int] = ()

    def note(self, text: str, seed: int) -> None:
        """Logs what was printed in the call with this seed."""
        self.log.move = seed - self.first_seed + 1
        self.log.write(text.encode())


class ThinkCall(Protocol):
    @property
    def limit_s(self) -> float: ...
    @property
    def args(self) -> tuple[Any, ...]: ...
    @property
    def histories(self) -> tuple[list[Any], ...]: ...


class ThinkBot:
    def __init__(
        self,
        language: str,
        source: str,
        site: Site,
        memory_mb: int,
        fast: bool = True,
        params: Mapping[str, Any] = {},
    ) -> None:
        self.fast = fast  # stays true for as long as the fast host suits this bot
        self._language = language
        self._source = source
        self._params = params
        self._policy = Policy(site=site, memory_mb=memory_mb, threads=_HOST_THREADS)
        self._fast_host: Process | None = None
        self._reference_host: Process | None = None
        self._unloadable: Failure | None = None
        self._fast_calls = self._passed_on = 0
        self._fast_cpu_s = 0.0
        self.peak_mb = 0.0  # the most that its hosts have held at once

    @staticmethod
    def unloadable(reason: str, site: Site) -> "ThinkBot":
        """Stands in for a file that did not build."""
        bot = ThinkBot("", "", site, 0, fast=False)
        bot._unloadable = Failure(Cause.UNLOADABLE, reason)
        return bot

    def ask(self, conversations: Sequence[Conversation], questions: Sequence[ThinkCall]) -> list[Any]:
        """Answers the first few questions, at least one: each with a JSON value or a `Failure`."""
        answers = None
        if self.fast:
            try:
                answers = self._ask_fast(conversations[:CALLS_PER_EXCHANGE], questions[:CALLS_PER_EXCHANGE])
            except Failure:
                self._retire_fast_host()
        answers = answers or [self._ask_reference(conversations[0], questions[0])]
        fast = self._fast_host
        reference = self._reference_host
        held_mb = (fast.usage.peak_mb if fast else 0.0) + (reference.usage.peak_mb if reference else 0.0)
        if held_mb > self.peak_mb:
            self.peak_mb = held_mb
        return answers

    def _ask_fast(self, conversations: Sequence[Conversation], questions: Sequence[ThinkCall]) -> list[Any]:
        host = self._fast_host = self._fast_host or self._start(fast=True)
        calls = []
        limit_s = _FAST_EXCHANGE_S
        for conversation, question in zip(conversations, questions, strict=True):
            histories = question.histories
            sent = conversation.sent
            news: list[Any] = []
            lengths = []
            for index, history in enumerate(histories):
                start = conversation.lengths[index] if index < len(sent) and sent[index] is history else 0
                news += start, history[start:]
                lengths.append(len(history))
            conversation.sent = histories
            conversation.lengths = lengths
            calls.append((conversation.slot, conversation.seed, question.args, news))
            if question.limit_s < limit_s:
                limit_s = question.limit_s
        cpu_before_s = host.usage.cpu_s
        wall_before_s = host.usage.wall_s
        # If all the calls together fit one call's limit, then each of them did.
        values, notes = _exchange(host, calls, len(calls), limit_s)
        cpu_s = host.usage.cpu_s - cpu_before_s
        wall_s = host.usage.wall_s - wall_before_s

        if host.denied:  # the bot got past the host's own rules; the reference host keeps the record
            raise Failure(Cause.DENIED, host.denied[-1])
        passed_on = {}
        for index, log, problem, _, _ in notes:
            if problem:
                passed_on[index] = conversations[index]
            else:
                conversations[index].note(log, conversations[index].seed)
        for index, conversation in passed_on.items():
            values[index] = self._ask_reference(conversation, questions[index])
            conversation.seed -= 1  # the seed moves on with all the others
        cpu_each_s = cpu_s / len(calls)
        wall_each_s = wall_s / len(calls)
        for conversation in conversations:
            conversation.seed += 1
            conversation.cpu_s += cpu_each_s
            conversation.wall_s += wall_each_s
        self._review_fast_host(len(calls), len(passed_on), cpu_s)
        return values

    def _review_fast_host(self, calls: int, passed_on: int, cpu_s: float) -> None:
        self._fast_calls += calls
        self._passed_on += passed_on
        self._fast_cpu_s += cpu_s
        weight = max(self._fast_calls, _FAST_TRIAL_CALLS)
        if self._fast_cpu_s > weight * _FAST_CALL_S or self._passed_on > weight / 4:
            self._retire_fast_host()

    def _retire_fast_host(self) -> None:
        self.fast = False
        if self._fast_host:
            self._fast_host.close()
            self._fast_host = None

    def _ask_reference(self, conversation: Conversation, question: ThinkCall) -> Any:
        whole = [part for history in question.histories for part in (0, history)]
        call = (0, conversation.seed, question.args, whole)
        conversation.seed += 1
        used_before = self._reference_host is not None
        answer = self._call_reference(conversation, call, question.limit_s)
        # Garbage from earlier calls may have filled the host, which is not this call's fault.
        if used_before and self._reference_host is None and answer.cause in (Cause.MEMORY, Cause.DIED):
            answer = self._call_reference(conversation, call, question.limit_s)
        return answer

    def _call_reference(self, conversation: Conversation, call: tuple[Any, ...], limit_s: float) -> Any:
        if self._unloadable:
            return self._unloadable
        try:
            host = self._reference_host = self._reference_host or self._start(fast=False)
        except Failure as failure:
            self._unloadable = failure
            return failure
        before = host.usage.cpu_s, host.usage.wall_s, host.usage.starved_s
        try:
            (value,), notes = _exchange(host, [call], 1, limit_s)
        except Failure as failure:
            self._reference_host = None
            return failure
        finally:
            conversation.cpu_s += host.usage.cpu_s - before[0]
            conversation.slowest_s = max(conversation.slowest_s, host.usage.cpu_s - before[0])
            conversation.wall_s += host.usage.wall_s - before[1]
            conversation.starved_s += host.usage.starved_s - before[2]
            conversation.denied.update(host.denied)
        host.stop()
        for note in notes[:1]:
            conversation.note(note[1], call[1])
            if note[2]:
                return self._failure(note)
        return value

    def _start(self, fast: bool) -> Process:
        launch = host_launch(self._language, self._policy.site, self._policy.memory_mb, fast)
        host = Process(launch, self._policy, stops=False)
        try:
            # No bot's code has run before the greeting, so a host that fails this early is our fault.
            host.exchange(b"", whole_line, _LOAD_S, _LOAD_S, 100)
        except Failure as failure:
            raise SandboxError(f"The {self._language} host did not start. {failure.detail}") from failure
        _, notes = _exchange(host, (self._source, self._params), 1, _LOAD_S)
        if notes:
            host.close()
            raise self._failure(notes[0])
        return host

    def _failure(self, note: _Note) -> Failure:
        _, _, problem, message, line = note
        lines = self._source.split("\n")
        if line and 0 < line <= len(lines):
            message = f"Line {line}: {message[:1000]}\n    {lines[line - 1].strip()[:200]}"
        return Failure(_CAUSES.get(problem or "", Cause.DIED), message[:1300])

    def rest(self) -> None:
        """Freezes the hosts while none of this bot's matches is being played."""
        if self._fast_host:
            self._fast_host.stop()

    def close(self) -> None:
        for host in filter(None, (self._fast_host, self._reference_host)):
            host.close()
        self._fast_host = self._reference_host = None


def _exchange(host: Process, request: object, count: int, limit_s: float) -> tuple[list[Any], list[_Note]]:
    reply = host.exchange(_encode(request) + b"\n", whole_line, limit_s, limit_s + 1, _MAX_REPLY_BYTES)
    try:
        values, notes = _decode(reply)
        if len(values) == count and all(0 <= note[0] < count for note in notes):
            return values, notes
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass
    host.close()
    raise Failure(Cause.UNSENDABLE, "Its answer could not be read as a JSON value.")
