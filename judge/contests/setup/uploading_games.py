"""The games that a server has: the installed ones, and the folders that organizers have uploaded."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from games import Game
from games.registry import is_known
from judge.contests import lifecycle
from judge.contests.contest import Contest, listed, reloaded
from judge.contests.contest_file import read_config
from judge.contests.setup import rejudging
from judge.errors import InputError
from judge.matches.bots import admitting
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import FolderGame, game_of, is_game_path
from judge.store import Database, audit, contests, results, uploads
from judge.store.audit import Act
from judge.text.validation import installed_game
from submissions import Source

_FIXED = ("seats", "style")  # contests have been laid out by these


def find_game(db: Database, name: str) -> Game[Any]:
    return uploads.find_game(db, name) or installed_game(name)


def find_or_add_game(db: Database, folder: Path, actor: str, name: str) -> Game[Any]:
    """The game that a contest file on this machine names.

    A game that is named by its path is stored if it is new.
    """
    if not is_game_path(name, folder) or (name == Path(name).stem and uploads.game_versions(db, name)):
        return find_game(db, name)
    bundle = read_path(folder / name)
    known = uploads.find_game(db, game_of(bundle).name)
    # Unchanged files are not offered again to a contest that has discarded them.
    return known if known and known.bundle == bundle else add(db, bundle, actor)[0]


def add(db: Database, bundle: Source, actor: str) -> tuple[FolderGame, str]:
    """Stores a game, or a new version of one. Returns the game, and a message on what has changed."""
    game = game_of(bundle, db.folder / "cache")
    _check(game)
    with db.transaction():
        before = uploads.find_game(db, game.name)
        own = [each for each in listed(db) if each.config.game == game.name]
        is_stored = before is not None and before.bundle == bundle
        if is_stored and all(each.newest_game.digest == game.digest for each in own):
            return game, f"{game.title} is here already, in this very version."
        if not before and (is_known(game.name) or own):
            raise InputError(f"An installed game is called {game.name}. Give this one another name.")
        playing = [each for each in own if not each.is_over]
        for what in _FIXED:
            if before and playing and getattr(before, what) != getattr(game, what):
                raise InputError(
                    f"{playing[0].config.title} is being played, so the game's {what} cannot change."
                    " Upload this as a new game, under another name."
                )
        if not is_stored:
            uploads.add_game_version(db, game)
        for each in own:
            contests.change(db, each.id, offered_referee=game.digest)
        audit.record(db, actor, "", Act.UPLOADED_GAME, game=game.name, referee=game.digest[:7])
        news = [_follow(db, reloaded(db, each), game, actor) for each in playing]
    if "rules.md" not in bundle.files:
        news.append("It has no rules.md, so entrants will not be told how it is played.")
    return game, " ".join([f"{game.title} is {'updated' if before else 'uploaded'}.", *filter(None, news)])


def _check(game: FolderGame) -> None:
    read_config({"slug": "check", "game": game.name}, game=game)
    for name in game.house_bots():
        admitting.read_argument(game, f"house:{name}")


def _follow(db: Database, contest: Contest, game: FolderGame, actor: str) -> str:
    title = contest.config.title
    stage = contest.stage
    wanted = contests.epoch(db, stage.rejudge_epoch) if stage.rejudge_epoch else contest.epoch
    if wanted.referee == game.digest:
        return ""
    if stage.is_public:
        return f"{title} plays its later stages by it."
    if results.any_in(db, stage.epoch, stage.number):
        rejudging.start(db, contest, actor)
        return f"{title} is being rejudged. Nothing changes there until you apply that at its desk."
    settings = rejudging.wanted_settings(db, contest)
    contests.change(db, contest.id, config=replace(contest.config, settings=settings))
    lifecycle.change_epoch(db, contest, contests.add_epoch(db, contest.id, game, settings))
    audit.record(db, actor, contest.slug, Act.CHANGED_GAME)
    return f"{title} plays by it from now on."
