"""A home ladder's store, and the versions that it keeps."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from games import Game
from games.registry import is_known
from judge.contests import joining
from judge.contests.boards.fields import current_field
from judge.contests.contest import Contest, find, listed
from judge.contests.setup import creating
from judge.contests.uploads.entries import clean_note
from judge.errors import InputError
from judge.formats import Field
from judge.formats.ladder import RatingLadder
from judge.formats.marathon import Marathon
from judge.matches import books
from judge.matches.bots.admitting import Bot
from judge.matches.folders.game import FolderGame, is_game_path
from judge.store import Database, entrants, practice, uploads
from judge.store.entrants import Event
from judge.store.practice import HomeVersion
from judge.store.results import Pool
from judge.text.names import MAX_NAME, clean_line, name_key
from judge.text.validation import game_settings, unknown
from judge.text.words import one_of, plural
from judge.workbench.lineup import open_game

FOLDER = "ladders"  # in a data folder. A server that uses the same data folder never sees them
_ACTOR = "the command line"
_ANOTHER = "To begin another ladder beside it, add --ladder NAME."


@dataclass(frozen=True)
class HomeLadder:
    db: Database
    contest: Contest

    @property
    def game(self) -> Game[Any]:
        return self.contest.game

    @property
    def is_solo(self) -> bool:
        return self.contest.seats == 1

    @property
    def pool(self) -> Pool:
        return Pool(self.contest.epoch.id, 0, False)

    def versions(self) -> list[HomeVersion]:
        """All versions, the oldest first, with those that were removed from play."""
        return practice.home_versions(self.db, self.contest.id)

    def version(self, name: str) -> HomeVersion:
        versions = self.versions()
        found = next((each for each in versions if name_key(each.name) == name_key(name)), None)
        if not found:
            raise unknown("version", name, [each.name for each in versions])
        return found

    def names(self) -> dict[int, str]:
        """The name of each player, with the house bots that fill empty seats."""
        by_entrant = entrants.names(self.db, self.contest.id)
        return {player: by_entrant[entrant] for player, entrant in self.field().entrants.items()}

    def field(self) -> Field:
        """The versions in play. Its `entrants` has the removed ones too."""
        field = current_field(self.db, self.contest)
        return replace(
            field, entrants={each.player: each.entrant for each in self.versions()} | field.entrants
        )

    def same_version(self, bot: Bot, name: str | None) -> HomeVersion | None:
        """The version that has this very code and these parameters, and this name if one is given."""
        program = bot.source.digest()
        versions = self.versions()
        same = [each for each in versions if (each.program, each.params) == (program, bot.params)]
        if name is None:
            return same[0] if same else None
        named = next((each for each in versions if name_key(each.name) == name_key(name)), None)
        if named and named not in same:
            raise InputError(
                f"The ladder has other code under the name {named.name}. Give this another --name."
            )
        return named

    def add(self, bot: Bot, name: str | None, note: str | None, seeds: Sequence[int]) -> HomeVersion:
        """Keeps a version and puts it in play. One that is kept already gets the note and the seeds."""
        db = self.db
        with db.transaction():
            version = self.same_version(bot, name) or self._new_version(bot, name)
            all_seeds = list(dict.fromkeys([*version.seeds, *seeds]))
            note = version.note if note is None else clean_note(note)
            practice.change_home_version(db, version.player, note=note, seeds=all_seeds)
            if version.player not in self.field().players:
                entrants.add_event(
                    db, Event(version.entrant, self._next_instant(), "activate", None, version.player, "")
                )
        return self.version(version.name)

    def remove(self, name: str) -> None:
        """Takes a version out of play. Its results stay, and still count for its opponents."""
        event = Event(self.version(name).entrant, self._next_instant(), "withdraw", None, None, "")
        entrants.add_event(self.db, event)

    def _next_instant(self) -> float:
        """The time, which is after all earlier events even if the clock has been set back."""
        return max(self.db.now(), entrants.latest_event_at(self.db, self.contest.id) + 0.001)

    def _new_version(self, bot: Bot, name: str | None) -> HomeVersion:
        db = self.db
        name = self._free_name(bot.title) if name is None else clean_line(name, "version's name")
        entrant = joining.add_entrant(db, self.contest.id, None, "ranked", name)
        player = entrants.player_for(db, entrant.id, uploads.keep_source(db, bot.source))
        practice.add_home_version(db, player, bot.params)
        return self.version(entrant.name)

    def _free_name(self, wish: str) -> str:
        wish = wish[: MAX_NAME - 6].strip() or "bot"
        names = (f"{wish}-{number}" if number > 1 else wish for number in count(1))
        return next(
            name for name in names if not entrants.by_name_key(self.db, self.contest.id, name_key(name))
        )


def _slug_of(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-_")[:60]


def _store_in(data: Path) -> Database | None:
    return Database(data / FOLDER) if (data / FOLDER).is_dir() else None


def _game_name(argument: str, db: Database | None) -> tuple[str, Game[Any] | None]:
    """A game's name, and the game if it had to be read. A ladder has its own copy of a game folder."""
    if db and not is_game_path(argument) and any(each.config.game == argument for each in listed(db)):
        return argument, None
    game = open_game(argument)
    return game.name, game


def open_ladder(data: Path, game_argument: str, name: str | None) -> HomeLadder:
    db = _store_in(data)
    contest = db and find(db, _slug_of(name or _game_name(game_argument, db)[0]))
    if not db or not contest:
        known = ", ".join(each.slug for each in listed(db)) if db else ""
        raise InputError(
            f"{data} has no ladder called {name or game_argument}{f', only {known}' if known else ''}."
            f" Begin one with `judge ladder add {game_argument} BOT{f' --ladder {name}' if name else ''}`."
        )
    if name and contest.config.game != _game_name(game_argument, db)[0]:
        raise InputError(f"The ladder {contest.slug} is of the game {contest.config.game}.")
    return HomeLadder(db, contest)


def ladder_called(data: Path, name: str) -> HomeLadder:
    """A ladder by its own name, or else by its game."""
    db = _store_in(data)
    if db and (contest := find(db, _slug_of(name))):
        return HomeLadder(db, contest)
    if is_game_path(name) or is_known(name):
        return open_ladder(data, name, None)
    raise unknown("ladder", name, [each.slug for each in listed(db)] if db else [])


def ladder_to_play(
    data: Path, game_argument: str, name: str | None, changes: Mapping[str, Any], seats: int | None = None
) -> HomeLadder:
    """A ladder whose game and settings are these. It is made if there is none, or if that has no version."""
    db = _store_in(data)
    game_name, given = _game_name(game_argument, db)
    slug = _slug_of(name or game_name)
    if not slug or (name and slug != name.lower()):
        raise InputError("A ladder's name has only Latin letters, digits, hyphens and underscores.")
    if db and (contest := find(db, slug)):
        try:
            _check_fit(contest, game_name, given, changes, seats)
        except InputError:
            if HomeLadder(db, contest).versions():
                raise
            creating.delete(db, contest, _ACTOR)
        else:
            return HomeLadder(db, contest)
    game = given or (db and uploads.find_game(db, game_name)) or open_game(game_argument)
    game_settings(game, changes, Path())  # before anything is written
    if seats and seats not in game.seats:
        raise InputError(f"A match of {game.title} seats {one_of(game.seats)}, not {seats}.")
    db = db or Database(data / FOLDER)
    with db.transaction():  # another command may be making it too
        return HomeLadder(db, find(db, slug) or _create(db, slug, game, changes, seats))


def _create(
    db: Database, slug: str, game: Game[Any], changes: Mapping[str, Any], seats: int | None
) -> Contest:
    if isinstance(game, FolderGame):
        uploads.put_in_use(db, uploads.add_game_version(db, game, _ACTOR, None))
    stage: dict[str, Any] = {"format": RatingLadder.name, "seats": seats or 0}
    if (seats or game.usual_seats) == 1:
        stage = {"format": Marathon.name, **Marathon.usual_options(game.stages)}
    values = {
        "slug": slug,
        "title": game.title if slug == _slug_of(game.name) else f"{game.title}: {slug}",
        "game": game.name,
        "publish": "live",
        "settings": dict(changes),
        "stages": [stage],
    }
    return creating.create(db, creating.read_new(db, values, lambda name: game, Path()), _ACTOR, game=game)


def _check_fit(
    contest: Contest, game_name: str, given: Game[Any] | None, changes: Mapping[str, Any], seats: int | None
) -> None:
    """Refuses to mix results that do not belong together."""
    ladder = f"The ladder {contest.slug}"
    if contest.config.game != game_name:
        raise InputError(f"{ladder} is of the game {contest.config.game}. {_ANOTHER}")
    if contest.load_error:
        raise InputError(f"{ladder} cannot be played: {contest.load_error}")
    if contest.game_change or (given and given.digest != contest.epoch.referee):
        raise InputError(f"{ladder} was played by other rules than the game has now. {_ANOTHER}")
    if seats not in (None, contest.seats):
        raise InputError(f"{ladder} has matches of {plural(contest.seats, 'seat')}. {_ANOTHER}")
    kept = contest.epoch.settings
    wanted = game_settings(contest.game, {**kept, **changes}, Path())
    for key in changes:
        is_same_book = key == books.SETTING and str(kept[key]).startswith(Path(str(wanted[key])).name)
        if wanted[key] != kept[key] and not is_same_book:
            raise InputError(f"{ladder} has {key} = {kept[key]!r:.100}. {_ANOTHER}")
