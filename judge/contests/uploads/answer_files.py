"""Uploads to an output-only marathon. Each is merged with the entrant's best answers so far."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TypeAlias

from games import InvalidMove
from judge.contests.contest import Contest
from judge.errors import InputError
from judge.matches.isolation import RefereeEnded
from judge.matches.seats.answers import ANSWERS, score_answer
from judge.matches.trials import Trial
from submissions import Refusal, Source, archives, limits

UNGRADED = Source(ANSWERS, "", {})
_MAX_REMARKS = 200
_MAX_FAILURES = 3  # of the referee in one upload, since each may take many seconds
# As in "3 (1)", "3 copy 2" and "case2_v3".
_COPY_OR_VERSION = re.compile(r"(?i)\([0-9]+\)|(?<![a-z])(?:v|ver|version|rev|try|attempt|copy)[ _.-]?[0-9]+")
_LABELLED_NUMBER = re.compile(r"(?i)(?<![a-z])(?:case|testcase|seed)[ _-]?([0-9]+)")

Graded: TypeAlias = tuple[dict[int, tuple[float, bytes]], list[str]]


def case_count(contest: Contest) -> int:
    """The number of cases to answer: 0 unless the current stage is output-only."""
    return len(_seeds_to_answer(contest))


def _seeds_to_answer(contest: Contest) -> range:
    seeds = contest.format.example_seeds
    return seeds if seeds and contest.format.takes_answers else range(0)


def files_in(name: str, data: bytes) -> dict[str, bytes]:
    try:
        # Only the digits in their names count, and those are the same in every encoding.
        if archives.is_archive(name, data[: archives.HEAD_BYTES]):
            return archives.read_archive(data, tell=lambda note: None)
        return {name: data}
    except Refusal as refusal:
        raise InputError(str(refusal)) from refusal


def case_of(path: str, seeds: range) -> int:
    """The case that a file's name stands for. Raises `InputError` if the name leaves any doubt."""
    stem = _COPY_OR_VERSION.sub(" ", PurePosixPath(path).stem[-100:])
    numbers = {int(each) for each in _LABELLED_NUMBER.findall(stem) or re.findall(r"[0-9]+", stem)}
    if len(numbers) > 1:
        choices = " or ".join(map(str, sorted(numbers)))
        raise InputError(f"is it for case {choices}? Name it by the number of its case alone, as in 1.out.")
    if not numbers or min(numbers) not in seeds:
        span = f"from {seeds.start} to {seeds.stop - 1}"
        raise InputError(f"its name must have the number of its case, {span}, as in {seeds.start}.out.")
    return min(numbers)


def grade(contest: Contest, name: str, data: bytes) -> Graded:
    """The best valid answer and its score for each case in the upload, and what was wrong with the rest."""
    seeds = _seeds_to_answer(contest)
    files = files_in(name, data)
    answers: dict[int, tuple[float, bytes]] = {}
    problems: list[str] = []
    failures: list[RefereeEnded] = []
    named = 0
    for path, answer in files.items():
        if path.endswith(".in") and len(files) > 1:  # the cases themselves, zipped along
            continue
        try:
            seed = case_of(path, seeds)
        except InputError as error:
            problems.append(f"{path[-100:]}: {error}")
            continue
        named += 1
        try:
            score = score_answer(contest.game, contest.config.settings, seed, answer)
        except InvalidMove as error:
            problems.append(f"{path[-100:]}, for case {seed}: {error}")
        except RefereeEnded as error:
            problems.append(f"{path[-100:]}, for case {seed}, was not scored. {error} Tell the organizer.")
            failures.append(error)
            if len(failures) == _MAX_FAILURES:
                raise
        else:
            if seed not in answers or _is_better(contest, score, answers[seed][0]):
                answers[seed] = score, answer
    if not named:
        raise InputError(problems[0] if problems else "There are only cases in it, and no answers.")
    if len(failures) == named:
        raise failures[0]
    return answers, problems


def _is_better(contest: Contest, score: float, other: float) -> bool:
    return score < other if contest.game.lower_is_better else score > other


def _score_now(contest: Contest, seed: int, answer: bytes | None) -> float | None:
    """An earlier answer's score, which a rejudge may have changed. None if there is no valid one."""
    with suppress(InvalidMove):
        return None if answer is None else score_answer(contest.game, contest.config.settings, seed, answer)
    return None


def merge(
    contest: Contest,
    earlier: Source | None,
    answers: dict[int, tuple[float, bytes]],
    problems: list[str],
    is_practice: bool,
) -> tuple[Source, Trial]:
    """The best answers so far as a source, whose `entry` lists the scores that they came with."""
    is_kept = earlier and earlier.language == ANSWERS
    files = dict(earlier.files) if earlier and is_kept else {}
    scores = dict(zip(files, map(float, earlier.entry.split()), strict=True)) if earlier and is_kept else {}
    remarks = []
    for seed, (score, answer) in sorted(answers.items()):
        before = _score_now(contest, seed, files.get(str(seed)))
        if before is None or _is_better(contest, score, before):
            files[str(seed)] = answer
            scores[str(seed)] = score
            praise = "which would be your best if you submitted it" if is_practice else "your best so far"
            remarks.append(f"Case {seed}: {score:,.10g}, {praise}.")
        else:
            remarks.append(f"Case {seed}: {score:,.10g}. Your earlier {before:,.10g} stands.")
    if sum(map(len, files.values())) > limits.UNPACKED_MB * limits.MB:
        raise InputError(f"Your answers together are too large: the limit is {limits.UNPACKED_MB} MB.")
    names = sorted(files, key=int)
    source = Source(
        ANSWERS, " ".join(repr(float(scores[name])) for name in names), {name: files[name] for name in names}
    )
    if is_practice:
        remarks.append("Practice is not kept.")
    message = "\n".join([*problems[:_MAX_REMARKS], *remarks])
    return source, Trial(accepted=bool(answers), warning=bool(answers and problems), message=message)
