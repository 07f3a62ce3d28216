"""Decides whether an upload may play, by a short game against a house bot."""

from pathlib import PurePath

from msgspec import Struct

from games import load_game
from judge.matches.arena import Arena
from judge.matches.replays import unpack
from judge.matches.values import Match, Result, SeatReport
from judge.matches.verdicts import CUT_SHORT, VERDICTS
from sandbox.think import host_launch
from submissions import BuildFailure

TRIAL_CPU_S = 15.0


class Trial(Struct, kw_only=True):
    accepted: bool
    message: str
    warning: bool = False
    build_log: str = ""
    command: str = ""
    reference_only: bool = False  # it played differently on the fast path, so it must stay off it
    result: Result | None = None


def run_trial(arena: Arena, match: Match) -> Trial:
    """The upload has the first seat."""
    game, workshop, program = load_game(match.game), arena.workshop, match.programs[0]
    source, memory_mb = workshop.source(program), match.settings["memory_mb"]
    build_log = ""
    if game.style == "function":
        launch = host_launch(source.language, workshop.site, memory_mb, fast=False)
    else:
        try:
            built = workshop.build(source, memory_mb, game.sample_input.encode())
        except BuildFailure as failure:
            return Trial(accepted=False, message=_explain("build_failed", str(failure)))
        launch, build_log = built.launch, built.build_log

    result = arena.play_one(match, [program], TRIAL_CPU_S)
    report, replay = result.seats[0], unpack(result.replay)
    was_cut_short = CUT_SHORT in replay.faults.values()
    differs = False
    if game.style == "function" and report.legal_moves:
        # A bot that thinks for long gains nothing from the fast path, so it is spared the second game.
        is_slow = report.cpu_s > TRIAL_CPU_S / 5
        differs = is_slow or unpack(arena.play_one(match, (), TRIAL_CPU_S).replay).moves != replay.moves
    return Trial(
        accepted=report.legal_moves > 0,
        message=_summarize(report, was_cut_short),
        warning=report.legal_moves > 0 and bool(report.faults),
        build_log=build_log,
        command=" ".join(_without_folders(word) for word in launch.command),
        reference_only=differs,
        result=result,
    )


def _summarize(report: SeatReport, was_cut_short: bool) -> str:
    first = report.faults[0] if report.faults else None
    if not report.legal_moves:
        if first:
            return _explain(first.verdict, first.detail)
        return _explain(
            "invalid_move", f"It never made a legal move. {next(iter(report.notes.values()), '')}"
        )
    if first:
        count = "once" if len(report.faults) == 1 else f"{len(report.faults)} times"
        warning = f"Warning: it failed {count} in its trial game, first at move {first.move}."
        return f"{warning}\n{_explain(first.verdict, first.detail)}"
    if was_cut_short:
        return f"It had no fault when its trial game was stopped, after {TRIAL_CPU_S:g} s of thinking."
    return "It played its trial game without a fault."


def _explain(verdict: str, detail: str) -> str:
    return f"{VERDICTS[verdict].title}. {detail.strip()}\n{VERDICTS[verdict].advice}"


def _without_folders(word: str) -> str:
    """Entrants may see the command, but have no business with the server's layout."""
    return ":".join(PurePath(part).name if part.startswith("/") else part for part in word.split(":"))
