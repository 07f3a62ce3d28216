"""A program at a seat. It is stopped between its answers."""

import math
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import msgspec

from games import Fault, Game, InvalidMove, Prompt
from judge.matches.bots.params import paths_in, typed_params
from judge.matches.folders.game import FolderGame
from judge.matches.live_match import LiveMatch
from judge.matches.verdicts import NO_MEMORY_TO_START, NO_TIME_TO_START
from sandbox import Cause, Failure, Log, Policy, Process, Usage
from submissions import BuildFailure, Source, Wiring, Workshop
from submissions.sources import COMMAND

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
    provisions = dict(game.provisions) if isinstance(game, FolderGame) else {}
    return Wiring(sample, game.stateful, tuple(game.python_packages), provisions=provisions)


def _as_logged(output: bytes) -> str:
    log = Log()
    log.write(output)
    return log.text()


def judged_output(live: LiveMatch, prompt: Prompt, raw: bytes, tidy: Callable[[str], str] = str) -> Any:
    """What the referee gets for a seat's raw answer: the move, or a `Fault`.

    `tidy` is applied to the program's own account of a failed answer.
    """
    seat = prompt.seat
    report = live.reports[prompt.seat]
    if prompt.whole_run:
        report.output = _as_logged(raw)
    try:
        reply = prompt.parse(raw)
        prompt.check(reply.move)
    except InvalidMove as error:
        return live.fault(seat, report.moves, "invalid_move", str(error))
    except SurvivedFault as fault:
        verdict, detail = fault.args
        return live.fault(seat, report.moves, verdict, tidy(detail))
    if reply.is_move:
        report.legal_moves += 1
    if reply.complaint:
        live.fault(seat, report.moves, "invalid_move", reply.complaint)
    elif not reply.is_move:
        report.acknowledgements += 1
    if reply.note and len(report.notes) < _MAX_NOTES:
        report.notes[report.moves] = reply.note[:_MAX_NOTE_CHARS].encode(errors="replace").decode()
    return reply.move


def _out_of_time(prompt: Prompt) -> str:
    limit = f"It used more than the {prompt.limit_s - prompt.bank_s:.3g} s of CPU time for a whole answer"
    return f"{limit}, and the {prompt.bank_s:.3g} s left of its extra time." if prompt.bank_s else f"{limit}."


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
        self._is_starting = False  # its latest question was its first, and it had time for starting
        self._answer_s = 0.0  # charged for its latest answer, which may be read in parts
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
        except (BuildFailure, Failure) as failure:
            return self.fail(failure)
        return judged_output(live, ask, raw, self._without_paths)

    def fail(self, failure: BuildFailure | Failure) -> Fault:
        """Records the failure that has ended the program."""
        move = self._report.moves
        if isinstance(failure, BuildFailure):
            self.gone = self._live.fault(self._index, move, "build_failed", str(failure))
        else:
            if failure.cause is Cause.MEMORY:
                failure.detail = self._out_of_memory(failure)
            failure.detail = self._without_paths(failure.detail)
            self.gone = self._live.failure(self._index, move, failure)
        return self.gone

    def _out_of_memory(self, failure: Failure) -> str:
        """Names the limit, also where the runtime met it first and has a complaint of its own."""
        memory_mb = self._live.settings.memory_mb
        complaint = failure.detail.partition("\n")[2]
        if self._is_starting:
            limit = NO_MEMORY_TO_START.format(memory_mb=memory_mb)
        else:
            limit = f"It needed more than its {memory_mb} MB of memory, which is the setting memory_mb."
        return f"{limit}\n{complaint}".strip()

    def hand_over(self, prompt: Prompt) -> Process | None:
        """Starts the program for a tester, which talks to it directly. None means that it does not build."""
        self._report.moves += 1
        self._log.move = self._report.moves
        self._is_tested = True
        try:
            self._process = self._start(prompt)
        except BuildFailure as failure:
            self.fail(failure)
        return self._process

    def take_back(self, output: bytes) -> None:
        """Completes the account of a program that a tester has talked to."""
        self._report.output = _as_logged(output)
        self._charge(self.usage.cpu_s, self.usage.wall_s, allowance_s=0.0)

    def _exchange(self, prompt: Prompt) -> bytes:
        start_s = self._live.settings.start_s
        self._is_starting = not self._process and not prompt.whole_run
        allowance_s = start_s if self._is_starting else 0.0
        process = self._process = self._process or self._start(prompt)
        usage = process.usage
        told = self._live.told
        budget_s = min(prompt.budget_s or math.inf, self._live.settings.match_s or math.inf)
        if not prompt.continues:
            self._answer_s = 0.0
        limit_s = min(prompt.limit_s - self._answer_s, budget_s - self.charged_s) + allowance_s
        # The budget bounds its sleep too, or a bot could nap through every turn for free.
        idle_s = (
            min(prompt.limit_s + allowance_s, budget_s + start_s - usage.idle_s, MAX_IDLE_S) + IDLE_GRACE_S
        )
        request = told[self._index] + prompt.text
        told[self._index] = b""
        if self._live.match.referee:
            self._report.input_checksum = zlib.crc32(request, self._report.input_checksum)
        self._log.move = self._report.moves
        cpu_before_s = usage.cpu_s
        wall_before_s = usage.wall_s
        try:
            return process.exchange(
                request, prompt.frame, limit_s, idle_s, prompt.max_bytes, prompt.whole_run
            )
        except Failure as failure:
            is_past_budget = budget_s - self.charged_s < prompt.limit_s - self._answer_s
            if failure.cause is Cause.CPU and self._is_starting:
                failure.detail = NO_TIME_TO_START.format(start_s=start_s, answer_s=limit_s - start_s)
            elif failure.cause is Cause.CPU and (prompt.continues or prompt.bank_s) and not is_past_budget:
                failure.detail = _out_of_time(prompt)
            raise
        finally:
            self._charge(usage.cpu_s - cpu_before_s, usage.wall_s - wall_before_s, allowance_s)

    def _charge(self, cpu_s: float, wall_s: float, allowance_s: float) -> None:
        charged_s = max(cpu_s - allowance_s, 0.0)
        self.charged_s += charged_s
        self._answer_s += charged_s
        report = self._report
        report.startup_s += cpu_s - charged_s
        report.slowest_s = max(report.slowest_s, self._answer_s)
        if len(report.times_ms) < _MAX_TIMES:
            report.times_ms.append((int(cpu_s * 1e5) / 100, int(wall_s * 1e5) / 100))

    def _start(self, prompt: Prompt) -> Process:
        match = self._live.match
        memory_mb = self._live.settings.memory_mb
        launch = self._workshop.build(self._source, memory_mb, wiring_of(self._live.game)).launch
        if params := match.params_of(self._index):
            typed = msgspec.json.encode(typed_params(params)).decode()
            launch = replace(launch, env={**params, **launch.env, "JUDGE_PARAMS": typed})
            if self._live.game.option_trial and self._source.language == COMMAND:
                launch = replace(launch, readable=(*launch.readable, *paths_in(params)))
        launch = launch.with_env(
            JUDGE_SEED=str(match.bot_seed(self._index)), JUDGE_LIMIT_S=f"{prompt.limit_s - prompt.bank_s:g}"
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
        parts = [(move, self._without_paths(text)) for move, text in self._log.parts()]
        self._report.keep_log(parts, self._log.data_lines)
