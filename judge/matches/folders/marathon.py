"""Referees made of a marathon's own tools: a generator and a scorer, or a tester that starts the bot."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from games import Fault, InvalidMove, Move, Outcome, Prompt, Referee, Reply, Table
from judge.errors import RefereeFault
from judge.matches.folders.manifest import CaseMaker, GameManifest, Scorer
from judge.matches.folders.relay import Relay
from judge.matches.folders.scores import LabelMask, score_in
from judge.matches.folders.tested_bot import OtherInput, TestedBot
from judge.matches.folders.tools import MAX_OUTPUT_BYTES, Toolbox, ToolRun
from sandbox import Failure, Log, Process, SandboxError
from sandbox.process import is_starved, whole_output

INVALID = -1
_MAX_ANSWER_BYTES = 8 << 20
_SHOWN_BYTES = 30_000
_MOST_TESTS = 10  # runs of the tester for one case
_NOTICEABLE_WAIT_S = 0.02
_TOO_BUSY = (
    "The bot had to wait for a core, and the game's tester then rejected it, perhaps for its own time limit."
    " That does not count against the bot. Free the machine, or turn off the tester's limit."
)
_INPUT = "judge-input.txt"
_OUTPUT = "judge-output.txt"
_SEEDS = "judge-seeds.txt"


class TesterPrompt(Prompt, kw_only=True):
    """In place of one exchange, the seat's program is handed to `run`, which gives its raw answer."""

    run: Callable[[Process, float], bytes]


def referee(manifest: GameManifest, toolbox: Toolbox, table: Table[Any]) -> Referee:
    values = {**msgspec.to_builtins(table.settings), "seed": table.seed, "input": _INPUT, "output": _OUTPUT}
    case = _make_case(manifest.generator, toolbox, values) if manifest.generator else b""
    judging = _Judging(manifest, toolbox, values, case)
    terms: dict[str, Any] = {"seat": 0, "text": case, "limit_s": table.settings.case_s, "whole_run": True}
    if manifest.tester:
        prompt: Prompt = TesterPrompt(
            **terms, run=judging.test, parse=judging.verdict, check=judging.take_score
        )
    else:
        prompt = Prompt(
            **terms,
            frame=whole_output,
            max_bytes=_MAX_ANSWER_BYTES,
            parse=lambda raw: Reply(raw.decode(errors="replace")),
            check=judging.score_answer,
        )
    if case:
        table.show({"caption": "The case", "text": _shortened(case)})
    (answer,) = yield [prompt]
    has_failed = isinstance(answer, Fault)
    caption = (
        f"It failed: {answer.verdict.replace('_', ' ')}." if has_failed else f"It scored {judging.score:,}."
    )
    table.show({"caption": caption, "text": judging.remarks or None})
    return Outcome([INVALID if has_failed else judging.score])


def _make_case(generator: CaseMaker, toolbox: Toolbox, values: dict[str, Any]) -> bytes:
    with toolbox.prepared("generator", generator) as run:
        (run.folder / _SEEDS).write_text(f"{values['seed']}\n")
        case, status = run.to_the_end({**values, "seeds": _SEEDS})
        if status:
            raise run.fault(f"ended with status {status}.")
        if generator.output:
            path = (run.folder / generator.output).resolve()
            if (
                not (path.is_relative_to(run.folder) and path.is_file())
                or path.stat().st_size > MAX_OUTPUT_BYTES
            ):
                raise run.fault(f"left no {generator.output}, or one of over {MAX_OUTPUT_BYTES >> 20} MB.")
            case = path.read_bytes()
        if not case:
            raise run.fault("wrote no case. If it writes a file, name that as its output.")
        return case


class _TestRun(NamedTuple):
    said: bytes
    score: float
    remarks: str
    is_invalid: bool
    error: Failure | RefereeFault | None
    is_rejected: bool
    is_in_doubt: bool  # the run might have ended better if nothing had waited for a core


class _Judging:
    """One case, and what the tester or the scorer made of the bot's answer."""

    def __init__(self, manifest: GameManifest, toolbox: Toolbox, values: dict[str, Any], case: bytes) -> None:
        tool = manifest.tester or manifest.scorer
        assert tool
        self._tool: Scorer = tool
        self._toolbox = toolbox
        self._values = values
        self._case = case
        self._is_invalid = False
        self.score: float = INVALID
        self.remarks = ""

    def score_answer(self, answer: Move) -> None:
        if not isinstance(answer, str):
            raise InvalidMove("An answer is text.")
        with self._toolbox.prepared("scorer", self._tool) as run:
            (run.folder / _INPUT).write_bytes(self._case)
            (run.folder / _OUTPUT).write_bytes(LabelMask(self._tool.score).masked(answer.encode()))
            if not self._read_score(run, run.to_the_end(self._values)[0]) and answer.strip():
                raise self._no_score(run)
        self.verdict(b"")

    def test(self, process: Process, limit_s: float) -> bytes:
        """Runs the tester against a bot, and returns what the bot wrote.

        Raises `Failure` if the bot is at fault.
        """
        bot = TestedBot(process, limit_s)
        runs = [self._test_once(bot)]
        try:
            while runs[-1].is_in_doubt and len(runs) < _MOST_TESTS:
                if runs[-1].is_rejected or bot.owes_an_answer:
                    bot.finish_thinking()
                again = self._test_once(bot, is_repeat=True)
                if not bot.was_asked_all_again:  # the tester was itself held up, and stopped sooner
                    break
                runs.append(again)
        except OtherInput:
            pass
        except Failure:
            if all(run.is_rejected for run in runs):
                raise
        kept = next((run for run in reversed(runs) if not run.is_rejected), runs[-1])
        if kept.is_rejected and kept.is_in_doubt and is_starved(bot.usage.starved_s, bot.usage.cpu_s):
            raise SandboxError(_TOO_BUSY)
        self.score = kept.score
        self.remarks = kept.remarks
        self._is_invalid = kept.is_invalid
        if kept.error:
            raise kept.error
        return kept.said

    def _test_once(self, bot: TestedBot, is_repeat: bool = False) -> _TestRun:
        progress = bot.progress
        before = replace(bot.usage)
        with self._toolbox.prepared("tester", self._tool) as run:
            (run.folder / _INPUT).write_bytes(self._case)
            with Relay(run.folder, LabelMask(self._tool.score)) as relay:
                with run.start({**self._values, "bot": relay.command}) as tester:
                    if is_repeat:
                        bot.rewind()
                    output = relay.join(run, tester, self._case, self._tool.cpu_s, bot)
                has_score = self._read_score(run, output)
            error = relay.bots_end or (None if has_score else self._no_score(run))
        waited_s = bot.usage.starved_s - before.starved_s
        is_rejected = not has_score or self.score <= 0 or self._is_invalid
        if is_rejected:
            has_waited = waited_s + tester.usage.starved_s > _NOTICEABLE_WAIT_S
        else:  # a tester that runs out of time may give part of the score
            has_waited = is_starved(waited_s, bot.usage.cpu_s - before.cpu_s)
        is_from_record = is_repeat and bot.progress == progress
        return _TestRun(
            said=relay.said.text().encode(),
            score=self.score,
            remarks=self.remarks,
            is_invalid=self._is_invalid,
            # A tester that has what it wants may hang up on a bot, which then ends as it likes.
            error=error if is_rejected else None,
            is_rejected=is_rejected,
            is_in_doubt=has_waited and not is_from_record,
        )

    def verdict(self, raw: bytes) -> Reply:
        if self._is_invalid or self.score < 0:
            raise InvalidMove(self.remarks[-1000:] or "Its answer was empty.")
        return Reply(self.score)

    def take_score(self, score: Move) -> None:
        """Takes the score from a replay.

        A tester's replay holds only the score, since the bot would have to run again to test it.
        """
        if type(score) not in (int, float) or score < 0:
            raise InvalidMove("A score is a number, from 0.")
        self.score = score

    def _read_score(self, run: ToolRun, output: bytes) -> bool:
        texts = output.decode(errors="replace"), run.log.text()
        self.remarks = run.without_paths(_shortened("\n".join(filter(None, map(str.strip, texts))).encode()))
        pattern = self._tool.invalid
        self._is_invalid = bool(pattern and any(re.search(pattern, text, re.MULTILINE) for text in texts))
        score = score_in(self._tool.score, *texts)
        self.score = INVALID if score is None else score
        return score is not None or self._is_invalid

    def _no_score(self, run: ToolRun) -> RefereeFault:
        return run.fault(
            f"gave no score that fits {self._tool.score}. If that is how it refuses an answer, give it a"
            " pattern called invalid.",
            self.remarks[-1000:],
        )


def _shortened(text: bytes) -> str:
    (kept := Log(_SHOWN_BYTES)).write(text)
    return kept.text()
