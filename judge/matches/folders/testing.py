"""Runs a ready-made tester against the bots of one match.

A tester may have a limit on wall time. If a bot waited for a core, the tester is run again on the record of
its answers (see tested_bot.py), so that the wait costs the bot nothing.
"""

import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from games import Prompt
from judge.errors import RefereeFault
from judge.matches.folders.manifest import BotStarter
from judge.matches.folders.relay import BotPipes, carry
from judge.matches.folders.score_labels import LabelMask
from judge.matches.folders.scores import ToolVerdict, no_score, read_verdict
from judge.matches.folders.tested_bot import OtherInput, TestedBot
from judge.matches.folders.tools import Toolbox
from judge.matches.verdicts import ENDED_EARLY
from sandbox import Failure, SandboxError
from sandbox.process import is_starved

INPUT_FILE = "judge-input.txt"
_MOST_RUNS = 10
_NOTICEABLE_WAIT_S = 0.02
_TOO_BUSY = (
    "The bot had to wait for a core, and the game's tester then rejected it, perhaps for its own time limit."
    " That does not count against the bot. Free the machine, or turn off the tester's limit."
)
# How testers say that they wrote to a program that had ended, or read past the end of its output.
_CLOSED_PIPE = re.compile(r"(?i)stream closed|broken ?pipe|\bEOF|NullPointerException|NoSuchElementException")


class TestedSeat(NamedTuple):
    """How a test ended for one seat. Among several seats, one may have both a score and a failure."""

    score: float | None = None
    failure: Failure | None = None
    refusal: str = ""  # the tester's words on an invalid answer


class TesterPrompt(Prompt, kw_only=True):
    """In place of one exchange each, the programs of all seats are handed to `test` together."""

    test: Callable[[list[TestedBot]], list[TestedSeat]]


class _TesterRun(NamedTuple):
    verdict: ToolVerdict
    failures: list[Failure | None]  # by seat
    testers_fault: RefereeFault | None
    may_be_unfair: bool  # a tester's own time limit could have led to this result
    is_in_doubt: bool  # the run might have ended better if nothing had waited for a core
    has_ended_early: bool  # the first bot ended while the tester wanted more of it


class Tester:
    def __init__(self, tool: BotStarter, toolbox: Toolbox, values: dict[str, Any], case: bytes) -> None:
        self._tool = tool
        self._toolbox = toolbox
        self._values = values
        self._case = case

    def test(self, bots: list[TestedBot]) -> tuple[ToolVerdict, list[TestedSeat]]:
        runs = [self._run_once(bots)]
        with suppress(OtherInput):
            while runs[-1].is_in_doubt and len(runs) < _MOST_RUNS:
                for bot in bots:
                    if runs[-1].may_be_unfair or bot.owes_an_answer:
                        bot.finish_thinking()
                again = self._run_once(bots, is_repeat=True)
                if not all(bot.was_asked_all_again or bot.broken_limit for bot in bots):
                    break  # the tester was itself held up, and stopped sooner
                runs.append(again)
        kept = next((run for run in reversed(runs) if not run.may_be_unfair), runs[-1])
        has_starved = any(is_starved(bot.usage.starved_s, bot.usage.cpu_s) for bot in bots)
        if kept.may_be_unfair and kept.is_in_doubt and has_starved:
            raise SandboxError(_TOO_BUSY)
        if kept.testers_fault:
            raise kept.testers_fault
        return kept.verdict, _one_seat(kept) if len(bots) == 1 else _several_seats(kept)

    def _run_once(self, bots: list[TestedBot], is_repeat: bool = False) -> _TesterRun:
        progress = [bot.progress for bot in bots]
        before = [replace(bot.usage) for bot in bots]
        with self._toolbox.prepared("tester", self._tool) as run, ExitStack() as stack:
            (run.folder / INPUT_FILE).write_bytes(self._case)
            pipes = [
                stack.enter_context(BotPipes(run.folder, seat, bot, LabelMask(self._tool.score)))
                for seat, bot in enumerate(bots)
            ]
            with run.start(
                self._values, self._tool.arguments_for([each.command for each in pipes])
            ) as tester:
                if is_repeat:
                    for bot in bots:
                        bot.rewind()
                output = carry(run, tester, self._case, self._tool.cpu_s, pipes)
            verdict = ToolVerdict() if output is None else read_verdict(self._tool, run, output, len(bots))
            failures = [each.failure for each in pipes]
            is_explained = verdict.is_given or any(failures)
            testers_fault = None if is_explained else no_score(self._tool, run, verdict)
        waited_s = sum(bot.usage.starved_s - usage.starved_s for bot, usage in zip(bots, before, strict=True))
        may_be_unfair = len(bots) > 1 or verdict.is_refusal or verdict.scores[0] == 0
        if may_be_unfair:
            has_waited = waited_s + tester.usage.starved_s > _NOTICEABLE_WAIT_S
        else:  # a tester that runs out of time may give part of the score
            has_waited = is_starved(waited_s, bots[0].usage.cpu_s - before[0].cpu_s)
        is_from_record = is_repeat and progress == [bot.progress for bot in bots]
        is_in_doubt = has_waited and not is_from_record and not all(bot.broken_limit for bot in bots)
        wanted_more = pipes[0].has_left_a_question or bool(_CLOSED_PIPE.search(verdict.remarks))
        has_ended_early = pipes[0].is_over and wanted_more
        return _TesterRun(verdict, failures, testers_fault, may_be_unfair, is_in_doubt, has_ended_early)


def _one_seat(run: _TesterRun) -> list[TestedSeat]:
    # A tester that has what it wants may hang up on a bot, which then ends as it likes.
    if run.may_be_unfair and run.failures[0]:
        return [TestedSeat(failure=run.failures[0])]
    if run.verdict.is_refusal and run.has_ended_early:
        return [TestedSeat(refusal=f"{ENDED_EARLY} The tester said:\n{run.verdict.reason}")]
    if run.verdict.is_refusal:
        return [TestedSeat(refusal=run.verdict.reason)]
    return [TestedSeat(run.verdict.scores[0])]


def _several_seats(run: _TesterRun) -> list[TestedSeat]:
    """The tester's scores stand, since it saw each failed bot end. Without them, the failed bots lose."""
    if run.verdict.scores:
        return [TestedSeat(*each) for each in zip(run.verdict.scores, run.failures, strict=True)]
    return [TestedSeat(failure=failure) if failure else TestedSeat(0) for failure in run.failures]
