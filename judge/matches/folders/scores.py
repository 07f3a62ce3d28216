"""What a tester or a scorer says of a match: the scores, its remarks and its drawings."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from judge.errors import RefereeFault
from judge.matches.folders import drawings
from judge.matches.folders.manifest import Scorer
from judge.matches.folders.tools import ToolRun
from sandbox import Log

INVALID = -1
_SHOWN_BYTES = 30_000
_QUOTED_CHARS = 1000
_LONE_WORD = r"\A\s*(\S+)\s*\Z"
# The lines of a stack trace in Java or C#, in Python and in Rust. The error's own words are not among them.
_STACK_LINES = re.compile(
    r"^[ \t]+(at [\w$./<>@-]+\(.*|\.\.\. \d+ more)$\n?"
    r"|^Traceback \(most recent call last\):\n(  .*\n)*"
    r"|^note: run with `RUST_BACKTRACE.*\n?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class ToolVerdict:
    scores: list[float] = field(default_factory=list)  # for all seats, or for none
    is_marked_invalid: bool = False
    remarks: str = ""
    output: bytes = b""
    frames: list[dict[str, Any]] = field(default_factory=list)

    @property
    def is_given(self) -> bool:
        return bool(self.scores) or self.is_marked_invalid

    @property
    def is_refusal(self) -> bool:
        """For one seat: whether its answer is not valid."""
        return not self.scores or self.scores[0] < 0 or self.is_marked_invalid

    @property
    def words(self) -> str:
        """The remarks for entrants, to whom the tool's stack traces say nothing."""
        return _STACK_LINES.sub("", self.remarks).strip()

    @property
    def reason(self) -> str:
        return _quoted(self.words) or "Its answer was empty."


def _quoted(text: str) -> str:
    """A long text's start and end, in whole lines unless one is too long itself."""
    if len(text) <= 2 * _QUOTED_CHARS:
        return text
    start = text[:_QUOTED_CHARS]
    end = text[-_QUOTED_CHARS:]
    return "\n".join([start.rpartition("\n")[0] or start, "…", end.partition("\n")[2] or end])


def read_verdict(tool: Scorer, run: ToolRun, output: bytes, seats: int) -> ToolVerdict:
    texts = [output.decode(errors="replace"), run.log.text()]
    remarks = "\n".join(text.strip() for text in texts if text.strip())
    has_mark = bool(tool.invalid) and any(re.search(tool.invalid, text, re.MULTILINE) for text in texts)
    if tool.prints_only_score:
        scores = _scores_in(_LONE_WORD, texts[:1], seats)
    else:
        scores = _scores_in(tool.score, texts, seats)
    return ToolVerdict(
        scores=scores,
        is_marked_invalid=has_mark and seats == 1,
        remarks=run.without_paths(shortened(remarks.encode())),
        output=output,
        frames=drawings.frames_of(run.folder, tool.draws),
    )


def _scores_in(pattern: str, outputs: list[str], seats: int) -> list[float]:
    """The last scores in the first output that has any. None at all, unless each seat has a number."""
    for output in outputs:
        if found := re.findall(pattern, output, re.MULTILINE)[-seats:]:
            try:
                scores = [float(each.replace(",", "")) for each in found]
            except ValueError:
                return []
            if len(scores) < seats or not all(map(math.isfinite, scores)):
                return []
            return [int(score) if score.is_integer() else score for score in scores]
    return []


def no_score(tool: Scorer, run: ToolRun, verdict: ToolVerdict) -> RefereeFault:
    lack = f"no score that fits {tool.score}, or too few" if tool.score else "no number as all of its output"
    return run.fault(
        f"gave {lack}. If that is how it refuses an answer, give it a pattern called invalid.",
        _quoted(verdict.remarks),
    )


def shortened(text: bytes) -> str:
    kept = Log(_SHOWN_BYTES)
    kept.write(text)
    return kept.text()
