"""Settles which program of a project is the bot, before any match at home, as a server's trial does."""

import logging
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from games import Game
from judge.errors import InputError
from judge.matches.arena import Arena
from judge.matches.bots.admitting import Bot, house_bot
from judge.matches.folders.game import FolderGame, allow_kept
from judge.matches.trials import TRIAL_CPU_S
from judge.matches.trials.choosing import ChosenProgram, NoChoice, choose_program
from judge.matches.values import AT_HOME, Match
from judge.work.executor import Executor
from judge.work.factory import open_executor
from judge.work.runner import run_one
from judge.work.tasks import Check, Checked, HostFault
from judge.work.worker import Setup
from sandbox import SandboxError
from submissions import Source, Workshop
from submissions.sources import may_be_undecided

_SEED = 1  # so that every command makes the same choice

log = logging.getLogger(__name__)


def with_programs_chosen(
    game: Game[Any], settings: dict[str, Any], bots: Iterable[Bot], setup: Setup, redis: str | None
) -> list[Bot]:
    """The bots, each with one program. The user is told of every choice."""
    if redis:
        return [_chosen_elsewhere(game, settings, bot, setup, redis) for bot in bots]
    workshop = setup.workshop()
    return [chosen_here(game, settings, bot, workshop) for bot in bots]


def chosen_here(game: Game[Any], settings: dict[str, Any], bot: Bot, workshop: Workshop) -> Bot:
    if not may_be_undecided(bot.source):
        return bot
    match, sources = _trial_match(game, settings, bot)
    for source in sources.values():
        workshop.keep(source)
    if match.referee:
        allow_kept(workshop, match.referee)
    try:
        with Arena(workshop) as arena:
            return _with_choice(bot, choose_program(arena, match, AT_HOME, TRIAL_CPU_S))
    except NoChoice as problem:
        raise InputError(f"{bot.argument}: {problem}") from problem


def _chosen_elsewhere(game: Game[Any], settings: dict[str, Any], bot: Bot, setup: Setup, redis: str) -> Bot:
    """Has a worker play the bot's trial, since this machine may lack its language or a sandbox."""
    if not may_be_undecided(bot.source):
        return bot
    match, sources = _trial_match(game, settings, bot)
    task = Check(match, AT_HOME)
    executor: Executor[None] = open_executor(setup, None, redis)
    with closing(executor):
        outcome = run_one(executor, task, sources)
    if isinstance(outcome, HostFault):
        raise SandboxError(outcome.reason)
    assert isinstance(outcome, Checked)
    trial = outcome.trial
    if trial.is_undecided:
        raise InputError(f"{bot.argument}: {trial.message}")
    if not trial.chosen:
        return bot
    return _with_choice(bot, ChosenProgram(bot.source.started(trial.chosen), trial.message))


def _trial_match(game: Game[Any], settings: dict[str, Any], bot: Bot) -> tuple[Match, dict[str, Source]]:
    """The match that a server would try the bot in, and all that it needs by digest."""
    rival = house_bot(game, game.sparring_partner) if game.house_bots() else bot.source
    seated = [bot.source, *[rival] * (game.usual_seats - 1)]
    sources = {each.digest(): each for each in seated}
    if isinstance(game, FolderGame):
        sources[game.digest] = game.rules
    match = Match.of(game, game.for_trial(settings), [each.digest() for each in seated], _SEED)
    return match.with_params([bot.params]), sources


def _with_choice(bot: Bot, choice: ChosenProgram | None) -> Bot:
    if not choice:
        return bot
    log.warning("%s: %s", bot.argument, choice.note)
    return bot._replace(source=choice.source)
