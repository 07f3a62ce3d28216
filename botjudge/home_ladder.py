"""`botjudge.Ladder`: what `judge ladder` does, from Python."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from botjudge.library import Argument, allow_referee_here, setup_from_environment
from botjudge.results import MatchReplay
from games import UnknownGame
from judge.errors import InputError
from judge.formats.marathon import MAX_CASES
from judge.home_ladder import playing
from judge.home_ladder.keeping import ladder_to_play
from judge.home_ladder.tables import LadderTables
from judge.workbench.lineup import data_folder


def _conditions(where: Mapping[str, object] | None) -> list[str]:
    return [f"{key}={value}" for key, value in (where or {}).items()]


class Ladder:
    """A game's ladder in a data folder, which is made on first use. Results are as the commands' JSON."""

    def __init__(
        self,
        game: Argument,
        name: str | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        seats: int | None = None,
        data: Argument | None = None,
        jobs: int | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError("It takes at least one job.")
        self._jobs = jobs
        folder = data_folder() if data is None else Path(data)
        try:
            self._ladder = ladder_to_play(folder, os.fspath(game), name, settings or {}, seats)
        except UnknownGame as error:
            raise InputError(str(error)) from None

    def _workers(self) -> playing.Workers:
        setup, redis = setup_from_environment()
        return playing.Workers(setup, self._jobs, redis)

    def add(
        self,
        bot: Argument,
        name: str | None = None,
        note: str | None = None,
        *,
        games: int | None = None,
        against: Iterable[str] = (),
        seeds: Iterable[int] | None = None,
    ) -> list[dict[str, Any]]:
        """Keeps a version, plays its matches, and returns the standings."""
        chosen = (
            None
            if seeds is None
            else [int(seed) for seed, _ in zip(seeds, range(MAX_CASES + 1), strict=False)]
        )
        if len(chosen or ()) > MAX_CASES:
            raise InputError(f"There are too many seeds: the limit is {MAX_CASES:,}.")
        added = playing.add_version(self._ladder, self._workers(), os.fspath(bot), name, note, chosen)
        focus = playing.focus_on(
            self._ladder, added, [against] if isinstance(against, str) else list(against)
        )
        for _ in playing.play(self._ladder, self._workers(), games, focus):
            pass
        return self.standings()

    def play(self, games: int | None = None) -> list[dict[str, Any]]:
        """Plays so many matches, or until each new version is rated. Returns the standings."""
        for _ in playing.play(self._ladder, self._workers(), games):
            pass
        return self.standings()

    def remove(self, name: str) -> None:
        self._ladder.remove(name)

    def standings(self, where: Mapping[str, object] | None = None) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = LadderTables(self._ladder).show(None, _conditions(where))["standings"]
        return rows

    def groups(self, by: str, where: Mapping[str, object] | None = None) -> list[dict[str, Any]]:
        groups: list[dict[str, Any]] = LadderTables(self._ladder).show(by, _conditions(where))["groups"]
        return groups

    def head_to_head(self) -> list[dict[str, Any]]:
        return LadderTables(self._ladder).head_to_head()

    def matches(
        self, bot: str | None = None, where: Mapping[str, object] | None = None
    ) -> list[dict[str, Any]]:
        tables = LadderTables(self._ladder)
        return list(map(tables.as_json, tables.chosen_matches(bot, _conditions(where))))

    def replay(self, id: str) -> MatchReplay:
        """The replay of a match, by the `id` that `matches` gives it."""
        tables = LadderTables(self._ladder)
        match = next((each for each in tables.matches if str(each.key) == str(id)), None)
        if not match:
            raise InputError(f"The ladder has no match {id!r:.50}.")
        return MatchReplay(tables.replay_of(match), partial(allow_referee_here, self._ladder.game))
