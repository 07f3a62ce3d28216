"""Decides whether an upload may play, by a short game against a house bot."""

import math
from collections.abc import Collection
from functools import partial
from pathlib import PurePath
from typing import Any

import msgspec
from msgspec import Struct

from games import Call, Fault, Game
from judge.matches.arena import Arena
from judge.matches.asked import argument_names, questions_to
from judge.matches.folders.game import FolderGame, allow_kept
from judge.matches.live_match import PROGRESS
from judge.matches.replays import Replay, Replayer, unpack
from judge.matches.seats.programs import wiring_of
from judge.matches.trials.choosing import NoChoice, choose_program, with_program
from judge.matches.values import Audience, Match, Result, SeatReport
from judge.matches.verdicts import CUT_SHORT, VERDICTS, advice_on
from judge.text.words import duration
from sandbox.think import host_launch
from submissions import BuildFailure
from submissions.languages import LANGUAGES
from submissions.values import Start

TRIAL_CPU_S = 15.0
SLOW_S = 30.0
_BUILT_DIFFERENTLY = "Warning: it was not built exactly as its files ask, so it may behave differently here."


class Trial(Struct, kw_only=True):
    accepted: bool
    message: str
    warning: bool = False
    build_log: str = ""
    command: str = ""
    reference_only: bool = False  # the bot played differently on the fast path, so it must stay off it
    result: Result | None = None
    match_s: float = 0.0  # about how long it will take in one match of the contest
    chosen: Start | None = None  # which of several programs in the upload is the bot
    is_undecided: bool = False  # several of them played, or none did


def run_trial(
    arena: Arena,
    match: Match,
    audience: Audience,
    settings: dict[str, Any] | None = None,
    reference_only: Collection[str] = (),
    is_practice: bool = False,
) -> Trial:
    """The trial of the upload in the first seat. `settings` are the contest's own.

    A `think` entry plays on both hosts. Practice plays only as its matches would, since someone is waiting.
    """
    if match.referee:
        allow_kept(arena.workshop, match.referee)
    game = match.played_game()
    workshop = arena.workshop
    try:
        choice = choose_program(arena, match, audience, TRIAL_CPU_S)
    except NoChoice as problem:
        return Trial(accepted=False, message=str(problem), is_undecided=True)
    if choice:
        match = with_program(match, choice.source.digest())
    program = match.programs[0]
    source = workshop.source(program)
    memory_mb = match.settings["memory_mb"]
    build_log = build_warning = ""
    if game.is_stateless:
        launch = host_launch(LANGUAGES[source.language].think_host, workshop.site, memory_mb, fast=False)
    else:
        try:
            built = workshop.build(source, memory_mb, wiring_of(game))
        except BuildFailure as failure:
            return Trial(accepted=False, message=_explain("build_failed", str(failure)))
        launch = built.launch
        build_log = built.build_log
        if built.warning:
            build_warning = f"{_BUILT_DIFFERENTLY}\n{built.warning}"

    play = partial(arena.play_one, match, cut_short_s=TRIAL_CPU_S, audience=audience)
    result = play(reference_only if is_practice else [program, *reference_only])
    report = result.seats[0]
    replay = unpack(result.replay)
    was_cut_short = CUT_SHORT in replay.faults.values()
    differs = False
    if game.is_stateless and report.legal_moves and not (match.referee or is_practice):
        # A bot that thinks for long gains nothing from the fast path, so it is spared the second game.
        is_slow = report.cpu_s > TRIAL_CPU_S / 5
        differs = is_slow or unpack(play(reference_only).replay).moves != replay.moves
    if isinstance(game, FolderGame) and game.manifest.referee:  # a tester's cases are its own
        report.asked = questions_to(0, Replayer(replay, live=True).questions(), report.moves)
        report.argument_names = argument_names(game)
    for other in result.seats[1:]:  # the opponent may be a rival
        other.keep_log([])
    match_s, slowness = _pace(game, replay, report, settings or match.settings)
    warnings = list(filter(None, [slowness, build_warning, choice and choice.note]))
    return Trial(
        accepted=report.legal_moves > 0,
        message="\n".join([_summarize(report, was_cut_short), *warnings]).strip(),
        warning=report.legal_moves > 0 and bool(report.faults or warnings),
        chosen=choice.source.start if choice else None,
        match_s=match_s,
        build_log=build_log,
        command=" ".join(_without_folders(word) for word in launch.command),
        reference_only=differs,
        result=result,
    )


def _pace(game: Game[Any], replay: Replay, report: SeatReport, values: dict[str, Any]) -> tuple[float, str]:
    """The seconds that the bot will take in a match of the contest, and a warning if that is unusual."""
    if not report.legal_moves:
        return 0.0, ""
    settings = msgspec.convert(values, game.settings)
    asked = []
    for question in Replayer(replay).questions():
        PROGRESS.turns += 1
        if not question.ask.seat:
            asked.append(question)
    answer_s = report.charged_s / max(sum(each.answer != Fault(CUT_SHORT) for each in asked), 1)
    usual_s, most_s = game.seat_seconds(settings) if game.seat_seconds else (0.0, math.inf)
    longer = math.prod(
        values[key] / replay.match.settings[key]
        for key in game.trial_settings
        if replay.match.settings.get(key)
    )
    match_s = answer_s * len(asked) * longer
    if CUT_SHORT in replay.faults.values() and most_s < math.inf:  # the trial's length then says nothing
        match_s = most_s * answer_s / asked[0].ask.limit_s if isinstance(asked[0].ask, Call) else most_s
    match_s = min(match_s, most_s, settings.match_s or math.inf)
    if match_s < max(SLOW_S, 10 * usual_s):
        return match_s, ""
    # Only its own CPU time can make a bot slow, but one that goes by the clock also uses the time between.
    waiting = 1.0 if settings.match_s else max(report.wall_s / report.charged_s, 1.0)
    answer_s = answer_s * waiting
    match_s = min(match_s * waiting, most_s)
    return match_s, (
        f"Warning: it thinks for {answer_s:.2g} s a move, so a match can take {duration(match_s)}."
        " Those are played after the quick ones, and its results will come late."
    )


def _summarize(report: SeatReport, was_cut_short: bool) -> str:
    first = report.faults[0] if report.faults else None
    if not report.legal_moves:
        if first:
            return _explain(first.verdict, first.detail, first.move)
        return _explain(
            "invalid_move", f"It never made a legal move. {next(iter(report.notes.values()), '')}"
        )
    if first:
        count = "once" if len(report.faults) == 1 else f"{len(report.faults)} times"
        warning = f"Warning: it failed {count} in its trial game, first at {report.numbered_by} {first.move}."
        return f"{warning}\n{_explain(first.verdict, first.detail, first.move)}"
    if was_cut_short:
        return f"It had no fault when its trial game was stopped, after {TRIAL_CPU_S:g} s of thinking."
    return "It played its trial game without a fault."


def _explain(verdict: str, detail: str, move: int = 0) -> str:
    return f"{VERDICTS[verdict].title}. {detail.strip()}\n{advice_on(verdict, move, detail)}"


def _without_folders(word: str) -> str:
    """A word of a command, without the folders of its paths.

    Entrants may see the command, but not the server's layout.
    """
    return ":".join(PurePath(part).name if part.startswith("/") else part for part in word.split(":"))
