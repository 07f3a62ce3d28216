"""A program at a seat. It is stopped between its answers."""

import math
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import msgspec

from games import Fault, Game, InvalidMove, Prompt
from judge.matches.bots.params import typed_params
from judge.matches.folders.marathon import TesterPrompt
from judge.matches.live_match import LiveMatch
from judge.matches.values import STARTUP_S
from sandbox import Failure, Log, Policy, Process, Usage
from submissions import BuildFailure, Source, Wiring, Workshop

MAX_IDLE_S = 10.0
IDLE_GRACE_S = 1.0
_MAX_NOTES = 3000
_MAX_NOTE_CHARS = 400
_MAX_TIMES = 10_000


class SurvivedFault(Exception):
    """A verdict and its detail, for an answer after which the program can be asked again."""


def wiring_of(game: Game[Any]) -> Wiring:
    example = game.question.example if game.question else ()
    sample = msgspec.json.encode(example) + b"\n" if example else game.sample_input.encode()
    return Wiring(sample, game.stateful, tuple(game.python_packages))


def judged_output(live: LiveMatch, prompt: Prompt, raw: bytes) -> Any:
    """What the referee gets for a seat's raw answer: the move, or a `Fault`."""
    seat = prompt.seat
    report = live.reports[prompt.seat]
    if prompt.whole_run:
        output = Log()
        output.write(raw)
        report.output = output.text()
    try:
        reply = prompt.parse(raw)
        prompt.check(reply.move)
    except InvalidMove as error:
        return live.fault(seat, report.moves, "invalid_move", str(error))
    except SurvivedFault as fault:
        return live.fault(seat, report.moves, *fault.args)
    if reply.is_move:
        report.legal_moves += 1
    if reply.complaint:
        live.fault(seat, report.moves, "invalid_move", reply.complaint)
    elif not reply.is_move:
        report.acknowledgements += 1
    if reply.note and len(report.notes) < _MAX_NOTES:
        report.notes[report.moves] = reply.note[:_MAX_NOTE_CHARS].encode(errors="replace").decode()
    return reply.move


class ProgramSeat:
    def __init__(
        self, live: LiveMatch, index: int, source: Source, workshop: Workshop, stack: ExitStack
    ) -> None:
        self._live = live
        self._index = index
        self._workshop = workshop
        self._source = source
        self._stack = stack
        self._report = live.reports[index]
        self._log = Log(live.log_bytes)
        self._process: Process | None = None
        self._is_tested = False
        self.gone: Fault | None = None  # what ended it
        self.charged_s = 0.0

    @property
    def usage(self) -> Usage:
        return self._process.usage if self._process else Usage()

    def answer(self, ask: Any) -> Any:
        live = self._live
        report = self._report
        if self.gone:
            return self.gone
        report.moves += 1
        try:
            if self.charged_s > live.cpu_cap_s:
                self.gone = live.out_of_cpu(self._index, report.moves)
                return self.gone
            raw = self._exchange(ask)
        except BuildFailure as failure:
            self.gone = live.fault(self._index, report.moves, "build_failed", str(failure))
            return self.gone
        except Failure as failure:
            failure.detail = self._without_paths(failure.detail)
            self.gone = live.failure(self._index, report.moves, failure)
            return self.gone
        return judged_output(live, ask, raw)

    def _exchange(self, prompt: Prompt) -> bytes:
        allowance_s = 0.0 if self._process or prompt.whole_run else STARTUP_S
        process = self._process = self._process or self._start(prompt)
        usage = process.usage
        told = self._live.told
        budget_s = min(prompt.budget_s or math.inf, self._live.settings.match_s or math.inf)
        limit_s = min(prompt.limit_s, budget_s - self.charged_s) + allowance_s
        # The budget bounds its sleep too, or a bot could nap through every turn for free.
        idle_s = (
            min(prompt.limit_s + allowance_s, budget_s + STARTUP_S - usage.idle_s, MAX_IDLE_S) + IDLE_GRACE_S
        )
        request = told[self._index] + prompt.text
        told[self._index] = b""
        self._log.move = self._report.moves
        cpu_before_s = usage.cpu_s
        wall_before_s = usage.wall_s
        try:
            if isinstance(prompt, TesterPrompt):
                self._is_tested = True
                return prompt.run(process, limit_s)
            return process.exchange(
                request, prompt.frame, limit_s, idle_s, prompt.max_bytes, prompt.whole_run
            )
        finally:
            cpu_s = usage.cpu_s - cpu_before_s
            charged_s = max(cpu_s - allowance_s, 0.0)
            self.charged_s += charged_s
            report = self._report
            report.startup_s += cpu_s - charged_s
            report.slowest_s = max(report.slowest_s, charged_s)
            if len(report.times_ms) < _MAX_TIMES:
                report.times_ms.append(
                    (int(cpu_s * 1e5) / 100, int((usage.wall_s - wall_before_s) * 1e5) / 100)
                )

    def _start(self, prompt: Prompt) -> Process:
        match = self._live.match
        memory_mb = self._live.settings.memory_mb
        launch = self._workshop.build(self._source, memory_mb, wiring_of(self._live.game)).launch
        if params := match.params_of(self._index):
            typed = msgspec.json.encode(typed_params(params)).decode()
            launch = replace(launch, env={**params, **launch.env, "JUDGE_PARAMS": typed})
        launch = launch.with_env(
            JUDGE_SEED=str(match.bot_seed(self._index)), JUDGE_LIMIT_S=f"{prompt.limit_s:g}"
        )
        policy = Policy(site=self._workshop.site, memory_mb=memory_mb)
        return self._stack.enter_context(Process(launch, policy, self._log))

    def _without_paths(self, text: str) -> str:
        return self._process.without_paths(text) if self._process else text

    def finish(self) -> float:
        report = self._report
        report.cpu_s = self.usage.cpu_s
        report.wall_s = self.usage.wall_s
        if self._process:
            if (farewell := self._live.told[self._index]) or (report.output and not self._is_tested):
                self._process.take_leave(farewell)
            self._process.close()
            report.denied = self._process.denied
        self._keep_log()
        return self.usage.starved_s

    def _keep_log(self) -> None:
        self._report.keep_log((move, self._without_paths(text)) for move, text in self._log.parts())
