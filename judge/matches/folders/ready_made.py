"""Referees made of a contest's own tools: a generator and a scorer, or a tester that starts the bots."""

import math
from typing import Any

import msgspec

from games import Fault, InvalidMove, Move, Outcome, Prompt, Referee, Reply, Table
from judge.errors import RefereeFault
from judge.matches.folders import drawings
from judge.matches.folders.manifest import ONLY_FOR_BOTS, CaseMaker, GameManifest, Visualiser
from judge.matches.folders.score_labels import LabelMask
from judge.matches.folders.scores import INVALID, ToolVerdict, no_score, read_verdict, shortened
from judge.matches.folders.tested_bot import TestedBot
from judge.matches.folders.testing import INPUT_FILE, TestedSeat, Tester, TesterPrompt
from judge.matches.folders.tools import MAX_OUTPUT_BYTES, Toolbox
from sandbox.process import whole_output

_MAX_ANSWER_BYTES = 8 << 20
_OUTPUT_FILE = "judge-output.txt"
_TESTER_OUTPUT_FILE = "judge-tester-output.txt"
_SEEDS_FILE = "judge-seeds.txt"


def referee(manifest: GameManifest, toolbox: Toolbox, table: Table[Any]) -> Referee:
    if manifest.is_part_for_bots:
        raise RefereeFault(ONLY_FOR_BOTS)
    values = {
        "seed": table.seed,
        "input": INPUT_FILE,
        "output": _OUTPUT_FILE,
        "tester_output": _TESTER_OUTPUT_FILE,
        **msgspec.to_builtins(table.settings),
    }
    case = _make_case(manifest.generator, toolbox, values) if manifest.generator else b""
    judging = _Judging(manifest, toolbox, values, case, table.seats)
    if case:
        table.show({"caption": "The case", "text": shortened(case)})
    answers = yield judging.prompts(getattr(table.settings, manifest.time_setting))
    if table.seats > 1:
        outcome = _outcome_of(answers, manifest.lower_is_better)
        caption = ", ".join(f"{{{seat}}} scored {score:,}" for seat, score in enumerate(outcome.scores)) + "."
    elif isinstance(answers[0], Fault):
        outcome = Outcome([INVALID])
        caption = f"It failed: {answers[0].verdict.replace('_', ' ')}."
    else:
        outcome = Outcome([answers[0] if manifest.tester else judging.verdict.scores[0]])
        caption = f"It scored {outcome.scores[0]:,}."
    *earlier, last = judging.frames() or [{}]
    for frame in earlier:
        table.show(frame)
    caption = f"{caption} {last.get('caption', '')}".strip()
    table.show({**last, "caption": caption, "text": judging.verdict.words or None})
    return outcome


def _outcome_of(answers: Any, lower_is_better: bool) -> Outcome:
    """The outcome for several seats. A seat has a fault in place of a score only if the tester gave none."""
    scores = [INVALID if isinstance(each, Fault) else each for each in answers]
    sign = -1 if lower_is_better else 1
    merits = [-math.inf if isinstance(each, Fault) else sign * each for each in answers]
    return Outcome(scores, [1 + sum(other > merit for other in merits) for merit in merits])


def _make_case(generator: CaseMaker, toolbox: Toolbox, values: dict[str, Any]) -> bytes:
    with toolbox.prepared("generator", generator) as run:
        seeds = f"{values['seed']}\n".encode()
        (run.folder / _SEEDS_FILE).write_bytes(seeds)
        case, status = run.to_the_end(
            {**values, "seeds": _SEEDS_FILE}, seeds if generator.reads_seed else b""
        )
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


class _Judging:
    """One case, and what the tester or the scorer made of the bots' answers."""

    def __init__(
        self, manifest: GameManifest, toolbox: Toolbox, values: dict[str, Any], case: bytes, seats: int
    ) -> None:
        self._manifest = manifest
        self._toolbox = toolbox
        self._values = values
        self._case = case
        self._seats = seats
        self._answer: bytes | None = None  # the first seat's, once a tool has judged it
        self.verdict = ToolVerdict()

    def prompts(self, limit_s: float) -> list[Prompt]:
        terms: dict[str, Any] = {"text": self._case, "limit_s": limit_s, "whole_run": True}
        if self._manifest.tester:
            return [
                TesterPrompt(**terms, seat=seat, test=self._test, parse=_as_text, check=self._check_score)
                for seat in range(self._seats)
            ]
        prompt = Prompt(
            **terms,
            seat=0,
            frame=whole_output,
            max_bytes=_MAX_ANSWER_BYTES,
            parse=_as_text,
            check=self._score_answer,
        )
        return [prompt]

    def _score_answer(self, answer: Move) -> None:
        scorer = self._manifest.scorer
        assert scorer
        if not isinstance(answer, str):
            raise InvalidMove("An answer is text.")
        with self._toolbox.prepared("scorer", scorer) as run:
            (run.folder / INPUT_FILE).write_bytes(self._case)
            shown = LabelMask(scorer.score).masked(answer.encode()) if scorer.score else answer.encode()
            (run.folder / _OUTPUT_FILE).write_bytes(shown)
            self.verdict = read_verdict(scorer, run, run.to_the_end(self._values)[0], seats=1)
            if not self.verdict.is_given and answer.strip():
                raise no_score(scorer, run, self.verdict)
        self._answer = answer.encode()
        if self.verdict.is_refusal:
            raise InvalidMove(self.verdict.reason)

    def _test(self, bots: list[TestedBot]) -> list[TestedSeat]:
        assert self._manifest.tester
        self.verdict, seats = Tester(self._manifest.tester, self._toolbox, self._values, self._case).test(
            bots
        )
        self._answer = bots[0].said
        return seats

    def _check_score(self, score: Move) -> None:
        """Checks a move in a tester's replay. It is only the score, since the bot would have to run again."""
        if type(score) not in (int, float) or not math.isfinite(score):
            raise InvalidMove("A score is a number.")
        if score < 0 and self._seats == 1:
            raise InvalidMove("A score is a number, from 0.")

    def frames(self) -> list[dict[str, Any]]:
        """What the tools have drawn."""
        visualiser = self._manifest.visualiser
        if not visualiser or self._answer is None:
            return self.verdict.frames
        try:
            return [*self.verdict.frames, *self._visualise(visualiser, self._answer)]
        except RefereeFault as fault:
            return [*self.verdict.frames, {"caption": str(fault)[:500]}]

    def _visualise(self, visualiser: Visualiser, answer: bytes) -> list[dict[str, Any]]:
        with self._toolbox.prepared("visualiser", visualiser) as run:
            (run.folder / INPUT_FILE).write_bytes(self._case)
            (run.folder / _OUTPUT_FILE).write_bytes(answer)
            (run.folder / _TESTER_OUTPUT_FILE).write_bytes(self.verdict.output)
            run.to_the_end(self._values)
            if frames := drawings.frames_of(run.folder, visualiser.draws):
                return frames
            raise run.fault(f"drew no {visualiser.draws}.")


def _as_text(raw: bytes) -> Reply:
    return Reply(raw.decode(errors="replace"))
