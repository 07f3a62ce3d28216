"""The functions of `botjudge`. Bots are run by workers, so any thread may call them."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from botjudge.results import MatchReplay, MatchResult, TournamentResult, match_result, tournament_result
from botjudge.training.stepping import Env, EnvTerms
from games import Game, Move, UnknownGame
from games.openspiel.catalogue import PREFIX
from judge.errors import InputError
from judge.formats import format_for, usual_format
from judge.matches import replays
from judge.work.tournament import Tournament
from judge.work.worker import Setup
from judge.workbench.comparison import read_measure
from judge.workbench.evidence import Finding, Measure
from judge.workbench.exporting import exporting, occasions_in
from judge.workbench.lineup import (
    Lineup,
    allow_referee,
    game_to_play,
    local_setup,
    make_lineup,
    open_game,
    servers_libraries,
    setup_for_bots,
)
from judge.workbench.option_check import check_options
from judge.workbench.running import LocalComparison, check_field, play_match
from submissions.languages import add_languages

if TYPE_CHECKING:
    from botjudge.training.zoo import ZooEnv

Argument: TypeAlias = str | os.PathLike[str]
_USUAL_TERMS: dict[tuple[str, int | None], EnvTerms] = {}  # by game and seats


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
    return local_setup(libraries) if redis else setup_for_bots(is_confined, libraries), redis


def allow_referee_here(game: Game[Any]) -> None:
    """Lets this process run a game folder's referee. An installed game needs no sandbox."""
    if game.digest:
        allow_referee(game, setup_from_environment()[0])


def _changes(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    return {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in (settings or {}).items()
    }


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
    try:
        lineup = make_lineup(os.fspath(game), arguments, chosen, _changes(settings), setup, jobs, redis)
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

    `export` is a file for all matches, in a format of the game, such as games.pgn for chess, or for their
    decisions, if its name ends in .jsonl.
    """
    lineup = _lineup(game, bots, seed, settings, jobs)
    chosen = format_for(lineup.game, format or usual_format(lineup.game.usual_seats), options or {})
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


def read_replay(path: Argument, game: Argument | None = None) -> MatchReplay:
    """Reads a replay file, from a command or from a site.

    `game` is the folder or zip of the game that played, if the replay's `decisions` need its referee.
    """
    replay = replays.unpack(replays.read_packed(Path(path)))
    if game is None:
        return MatchReplay(replay)
    try:
        return MatchReplay(replay, partial(allow_referee_here, open_game(os.fspath(game))))
    except UnknownGame as error:
        raise InputError(str(error)) from None


def env(
    game: Argument,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    seats: int | None = None,
) -> Env:
    """Begins a match in this process, in which the caller answers for every seat.

    It is the match that `play` plays with this seed and these settings. `seats` is how many play.
    """
    name = os.fspath(game)
    count = None if seats is None else operator.index(seats)
    terms = None if settings else _USUAL_TERMS.get((name, count))
    if not terms:
        terms = _terms(name, _changes(settings), count)
        if not settings and not terms.game.digest:  # so no file was read, which could change
            _USUAL_TERMS[name, count] = terms
    return Env(terms, seed)


def _terms(name: str, changes: Mapping[str, Any], seats: int | None) -> EnvTerms:
    try:
        game, settings, book = game_to_play(name, changes)
    except UnknownGame as error:
        raise InputError(str(error)) from None
    allow_referee_here(game)
    return EnvTerms(game, settings, book, game.usual_seats if seats is None else seats)


def pettingzoo_env(
    game: Argument,
    settings: Mapping[str, Any] | None = None,
    seats: int | None = None,
    *,
    observe: Callable[..., Any] | None = None,
    moves: Iterable[Move] | None = None,
) -> "ZooEnv":
    """A game as a PettingZoo AEC environment with an action mask. It needs PettingZoo.

    `observe` takes a bot's input, as `think` does, and returns numbers of a fixed shape. `moves` lists every
    move of the game, and an action is an index into that list. OpenSpiel's games need neither.
    """
    if not find_spec("pettingzoo"):
        raise InputError("This needs PettingZoo. Install it beside judge: pip install pettingzoo")
    from botjudge.training.zoo import ZooEnv

    if os.fspath(game).startswith(PREFIX):  # a reward after each game teaches more than one after many
        settings = {"games": 1, **(settings or {})}
    return ZooEnv(env(game, 0, settings, seats), observe, moves)
