"""The functions of `botjudge`. Every match is played by a worker, so any thread may call them."""

import operator
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from botjudge.results import MatchReplay, MatchResult, TournamentResult, match_result, tournament_result
from games import UnknownGame
from judge.errors import InputError
from judge.formats import read_format, usual_format
from judge.matches import replays
from judge.work.tournament import Tournament
from judge.work.worker import Setup
from judge.workbench.comparison import read_measure
from judge.workbench.evidence import Finding, Measure
from judge.workbench.exporting import exporting, occasions_in
from judge.workbench.lineup import Lineup, local_setup, make_lineup, servers_libraries, setup_for_bots
from judge.workbench.option_check import check_options
from judge.workbench.running import LocalComparison, check_field, play_match
from submissions.languages import add_languages

Argument: TypeAlias = str | os.PathLike[str]


def _listed(bots: Iterable[Argument]) -> list[str]:
    if isinstance(bots, str | os.PathLike):
        raise InputError(f"Give the bots as a list, such as [{os.fspath(bots)!r}].")
    return [os.fspath(each) for each in bots]


def setup_from_environment() -> tuple[Setup, str | None]:
    """Where bots are run, and perhaps the address of a Redis, by the variables that the commands read."""
    if libraries := os.environ.get("JUDGE_LIBRARIES") or servers_libraries():
        add_languages(Path(libraries := str(Path(libraries).resolve())))
    redis = os.environ.get("JUDGE_REDIS")
    is_confined = os.environ.get("JUDGE_NO_SANDBOX", "").lower() not in ("1", "true", "yes", "on")
    return local_setup() if redis else setup_for_bots(is_confined, libraries), redis


def _lineup(
    game: Argument,
    bots: Iterable[Argument],
    seed: int | None,
    settings: Mapping[str, Any] | None,
    jobs: int | None,
) -> Lineup:
    if not (arguments := _listed(bots)) or (jobs is not None and jobs < 1):
        raise InputError("Name at least one bot." if not arguments else "It takes at least one job.")
    setup, redis = setup_from_environment()
    chosen = None if seed is None else operator.index(seed)  # numpy's integers too
    changes = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in (settings or {}).items()
    }
    try:
        lineup = make_lineup(os.fspath(game), arguments, chosen, changes, setup, jobs, redis)
    except UnknownGame as error:
        raise InputError(str(error)) from None
    check_options(lineup, lineup.bots)
    return lineup


def play(
    game: Argument,
    bots: Iterable[Argument],
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> MatchResult:
    """Plays one match, with the bots in seat order, as `judge play` does.

    A game is a name or a folder. A bot is a path, `house:NAME` or `cmd:COMMAND`, perhaps with `@KEY=VALUE`.
    """
    lineup = _lineup(game, bots, seed, settings, 1)
    return match_result(lineup, play_match(lineup, is_own_process=False))


def tournament(
    game: Argument,
    bots: Iterable[Argument],
    format: str | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    export: Argument | None = None,
) -> TournamentResult:
    """Plays a format with its options, as `judge tournament` does. Left out, it is the game's usual one.

    `export` is a file for all matches, in a format of the game, such as games.pgn for chess.
    """
    lineup = _lineup(game, bots, seed, settings, jobs)
    chosen = read_format(format or usual_format(lineup.game.usual_seats), options or {}, lineup.game.seats)
    check_field(lineup, chosen)
    played = Tournament(lineup.game, lineup.settings, lineup.bots, chosen, lineup.seed, lineup.book)
    path = Path(export) if export else None
    with (
        exporting(
            lineup, path, played.seating.bots, occasions_in(lineup.game.title, chosen)
        ) as add_to_export,
        lineup.executor() as executor,
    ):
        for fixture, result in played.play(executor):
            add_to_export(fixture, result)
    return tournament_result(played)


def compare(
    game: Argument,
    new: Argument,
    old: Argument,
    *,
    against: Iterable[Argument] = (),
    by: Measure = "outcome",
    max_games: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    export: Argument | None = None,
) -> Finding:
    """Finds out whether `new` is better than `old`, as `judge compare` does."""
    lineup = _lineup(game, [new, old], seed, settings, jobs)
    run = LocalComparison.of(lineup, _listed(against), read_measure(by), max_games)
    path = Path(export) if export else None
    with (
        exporting(lineup, path, run.seating.bots, run.occasion_of) as add_to_export,
        lineup.executor() as executor,
    ):
        for fixture, result in run.play(executor):
            add_to_export(fixture, result)
    return run.finding


def read_replay(path: Argument) -> MatchReplay:
    """Reads a replay file, from a command or from a site."""
    return MatchReplay(replays.unpack(replays.read_packed(Path(path))))
