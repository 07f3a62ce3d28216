"""Finds the bot among several programs of one upload, by letting each of them play.

The choice is a source of its own, as if its judge.toml had named that program. So it is made once, and
whoever stores or sends that source has recorded it.
"""

import re
from typing import NamedTuple

from msgspec.structs import replace

from judge.errors import InputError
from judge.matches.arena import Arena
from judge.matches.replays import unpack
from judge.matches.seats.programs import wiring_of
from judge.matches.values import Audience, BotFault, Match
from judge.matches.verdicts import CUT_SHORT, VERDICTS
from submissions import BuildFailure, Refusal, Source, Undecided
from submissions.sources import MOST_CANDIDATES, as_candidate
from submissions.values import Candidates

_GLANCE_S = 1.0  # of CPU time, within which most bots have made a move
_FIRST_LINES = 14
_LAST_LINES = 6
_LINE_CHARS = 300


class ChosenProgram(NamedTuple):
    source: Source
    note: str  # for the bot's owner


class NoChoice(InputError):
    """Several of the programs play, or none does."""


def choose_program(arena: Arena, match: Match, audience: Audience, most_s: float) -> ChosenProgram | None:
    """The one candidate of the first seat's upload that makes a legal move within `most_s` of CPU time.

    None means that there is nothing to choose.
    """
    workshop = arena.workshop
    upload = workshop.source(match.programs[0])
    if not (candidates := _candidates_of(arena, match, upload)):
        return None
    if len(candidates.names) > MOST_CANDIDATES:
        raise NoChoice(candidates.question())
    try:
        sources = {name: as_candidate(upload, candidates, name) for name in candidates.names}
    except Refusal as refusal:
        raise NoChoice(candidates.question()) from refusal
    programs = {name: workshop.keep(source) for name, source in sources.items()}
    faults = {
        name: fault
        for name, program in programs.items()
        if (fault := _why_it_cannot_play(arena, with_program(match, program), audience, most_s))
    }
    playing = tuple(name for name in programs if name not in faults)
    unchosen = faults if len(playing) == 1 else programs
    workshop.forget_with(match.programs[0], [programs[name] for name in unchosen])
    if not playing:
        reasons = [_in_full(name, fault) for name, fault in faults.items()]
        raise NoChoice("\n".join([candidates.question(), "Each was tried, and none played.", *reasons]))
    if len(playing) > 1:
        raise NoChoice(
            f"{replace(candidates, names=playing).question()}\nEach of those was tried, and played."
        )
    (chosen,) = playing
    note = (
        f"Warning: several programs could be the bot. {chosen} was chosen, since only it played."
        f" To choose for yourself, add a file judge.toml with a line such as {candidates.line_for(chosen)}."
    )
    return ChosenProgram(sources[chosen], "\n".join([note, *(_in_short(*each) for each in faults.items())]))


def with_program(match: Match, program: str) -> Match:
    """The match with another program in the first seat, and wherever else the first seat's program plays."""
    programs = tuple(program if each == match.programs[0] else each for each in match.programs)
    return replace(match, programs=programs)


def _candidates_of(arena: Arena, match: Match, source: Source) -> Candidates | None:
    if not (source.plan.rivals or source.plan.is_guess):
        return None
    try:
        arena.workshop.build(source, match.settings["memory_mb"], wiring_of(match.played_game()))
    except Undecided as undecided:
        return undecided.candidates
    except BuildFailure:  # which its match will report
        return None
    return None


def _why_it_cannot_play(arena: Arena, match: Match, audience: Audience, most_s: float) -> BotFault | None:
    result = arena.play_one(match, cut_short_s=_GLANCE_S, audience=audience)
    if not result.seats[0].legal_moves and CUT_SHORT in unpack(result.replay).faults.values():
        result = arena.play_one(match, cut_short_s=most_s, audience=audience)
    report = result.seats[0]
    if report.legal_moves:
        return None
    return report.faults[0] if report.faults else BotFault(0, "invalid_move", "It never made a legal move.")


def _in_full(name: str, fault: BotFault) -> str:
    lines = [line[:_LINE_CHARS] for line in fault.detail.strip().splitlines()]
    # A compiler's first error is near the start, and a traceback's error is at the end.
    if len(lines) > _FIRST_LINES + _LAST_LINES + 1:
        lines = [*lines[:_FIRST_LINES], "...", *lines[-_LAST_LINES:]]
    return "\n".join([f"{name}: {VERDICTS[fault.verdict].title}.", *(f"  {line}" for line in lines)])


def _in_short(name: str, fault: BotFault) -> str:
    lines = fault.detail.strip().splitlines() or [""]
    telling = next((line for line in lines if re.search(r"(?i)error\b.{0,20}:", line)), lines[0])
    return f"{name}: {VERDICTS[fault.verdict].title}. {telling.strip()[:_LINE_CHARS]}"
