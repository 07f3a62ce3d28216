"""The check of an uploaded game, as a worker runs it.

A game is refused only if it cannot be played: a program does not build, or its first match fails. All that
`judge check-game` finds besides is a warning. Those checks share a time limit, so that a slow game is not
held up by advice.
"""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from time import monotonic

import msgspec

from judge.errors import InputError, RefereeFault
from judge.matches import replays
from judge.matches.arena import Arena
from judge.matches.bots import admitting
from judge.matches.folders.game import FolderGame, game_of
from judge.matches.live_match import LiveMatch
from judge.matches.trials import TRIAL_CPU_S
from judge.matches.values import Match, SeatReport
from judge.matches.verdicts import CUT_SHORT
from judge.plugins import conformance
from judge.text.validation import game_settings
from judge.work.tasks import CheckGame, Computed, GameCheck, GameFinding
from submissions import Source

_SLICE_S = 5.0
_SEED = 5
_MOST_WORDS = 8000  # characters of one problem
_BUILDS = "Its programs build."
_PLAYS = "It plays a match."
_HAS_RULES = "It has a rule page."
# About how many matches a check plays or replays.
_USUAL_MATCHES = 4
_MATCHES: dict[Callable[[conformance.SamplePlayer], None], int] = {
    conformance.is_declared_in_full: 0,
    conformance.has_bounded_and_described_settings: 0,
    conformance.has_no_syntax_error_in_its_viewer: 0,
    conformance.has_all_that_its_viewers_page_needs: 0,
    conformance.replays_in_another_process: 0,
    conformance.refuses_forged_moves: 20,
    conformance.ends_whenever_all_bots_fail: 10,
}


def go_on(task: CheckGame, arena: Arena) -> Computed:
    """Runs the next checks for a few seconds. Raises for a fault of the machine, which is tried again."""
    workshop = arena.workshop
    game = game_of(workshop.source(task.bundle), workshop.site.root)
    checker = _Checker(game, arena, task)
    total = len(checker.steps)
    until = monotonic() + _SLICE_S
    while True:
        check = checker.run_next()
        if check.refusal or len(check.findings) == total:
            return Computed(msgspec.to_builtins(check))
        if monotonic() > until:
            return Computed(msgspec.to_builtins(check), len(check.findings) / total)


def _match_of(game: FolderGame, program: str) -> Match:
    return Match.of(game, game.for_trial(game_settings(game, {})), [program] * game.usual_seats, _SEED)


class _Checker:
    def __init__(self, game: FolderGame, arena: Arena, task: CheckGame) -> None:
        so_far = task.so_far
        self._advice_s = task.advice_s
        self._game = game
        self._arena = arena
        self._workshop = arena.workshop
        # The starters that judge writes all play alike, and building one in every language takes minutes.
        self._player = conformance.SamplePlayer(game, arena, languages=["python"])
        self._findings = list(so_far.findings)
        self._match_s = so_far.match_s
        self._spent_s = so_far.spent_s
        self.steps: list[Callable[[], GameFinding]] = [self._build, self._play, self._find_rule_page]
        self.steps += [partial(self._advise, check) for check in conformance.CHECKS]

    def run_next(self) -> GameCheck:
        started = monotonic()
        finding = self.steps[len(self._findings)]()
        if self._match_s and finding.check != _PLAYS:
            self._spent_s += monotonic() - started
        self._findings.append(GameFinding(finding.check, finding.outcome, finding.problem[:_MOST_WORDS]))
        return GameCheck(self._findings, self._match_s, self._spent_s)

    def _build(self) -> GameFinding:
        try:
            self._game.build_programs(self._workshop)
        except (InputError, RefereeFault) as error:
            return GameFinding(_BUILDS, "refused", str(error))
        return GameFinding(_BUILDS, "ok")

    def _play(self) -> GameFinding:
        game = self._game
        try:
            self._begin_without_bots()
        except (InputError, RefereeFault) as error:
            return GameFinding(_PLAYS, "refused", str(error))
        try:
            partner = admitting.house_bot(game, game.sparring_partner)
            report = self._play_as_in_a_trial(partner)
        except (InputError, RefereeFault) as error:
            if game.house_bots() or (game.question and game.question.choices):
                return GameFinding(_PLAYS, "refused", str(error))
            advice = "It has no house bot, so it was tried with bots that fail, as an entrant's may."
            return GameFinding(_PLAYS, "warning", f"{advice} {error}")
        has_driver = partner.language in game.provisions and game.provisions[partner.language].driver
        if has_driver and game.house_bots() and report.faults and not report.legal_moves:
            complaint = f"With the game's driver, house:{game.sparring_partner} made no legal move."
            return GameFinding(_PLAYS, "refused", f"{complaint}\n{report.faults[0].detail}")
        return GameFinding(_PLAYS, "ok")

    def _begin_without_bots(self) -> None:
        """Runs the game up to its first question, so that a failure cannot come of a bot's answer."""
        game = self._game.allow(self._workshop)
        with closing(LiveMatch(_match_of(game, ""), lambda seat: 0.0, None)) as live:
            live.advance()

    def _play_as_in_a_trial(self, partner: Source) -> SeatReport:
        """Plays the partner against itself. A slow one is cut short, so that no worker is held for long."""
        match = _match_of(self._game, self._workshop.keep(partner))
        started = monotonic()
        result = self._arena.play_one(match, cut_short_s=TRIAL_CPU_S)
        self._match_s = monotonic() - started
        if CUT_SHORT in replays.unpack(result.replay).faults.values():
            self._match_s += self._advice_s  # a whole match may take any time
        return result.seats[0]

    def _find_rule_page(self) -> GameFinding:
        if "rules.md" in self._game.bundle.files:
            return GameFinding(_HAS_RULES, "ok")
        problem = "It has no rules.md, so entrants will not be told how it is played."
        return GameFinding(_HAS_RULES, "warning", problem)

    def _advise(self, check: Callable[[conformance.SamplePlayer], None]) -> GameFinding:
        title = conformance.title_of(check)
        matches = _MATCHES.get(check, _USUAL_MATCHES)
        if matches and not self._match_s:
            return GameFinding(title, "skipped", "It needs a match that ends.")
        if matches and self._spent_s + matches * self._match_s > self._advice_s:
            return GameFinding(title, "skipped", "It would take too long here. `judge check-game` runs it.")
        problem = conformance.problem_in(check, self._player)
        return GameFinding(title, "warning", problem) if problem else GameFinding(title, "ok")
